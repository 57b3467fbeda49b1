"""What Turnmark recorded in a REFI-QDA document, which another program may have saved since."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import Any

import orjson

from annotator.formats.coded.documents import Document, Span, Turn
from annotator.formats.coded.refi_writer import CODINGS_VARIABLE, DETAILS
from annotator.formats.errors import Invalid
from annotator.formats.jsonl import MESSAGE, from_outline
from modelsvc.corpus import ROLES, Message


def marked_turns(
    text: str, speakers: Sequence[tuple[tuple[str, ...], Span]], skips: Sequence[Span]
) -> list[Turn]:
    """Empty unless the speakers' codes still cover all of the text."""
    skipped = sorted((span.start, span.end) for span in skips)
    turns, position = [], 0
    for path, span in sorted(speakers, key=lambda pair: pair[1].start):
        if not position <= span.start < span.end <= len(text) or text[position : span.start].strip():
            return []
        speaker, role = path[-1], next((name for name in path[1:-1] if name in ROLES), None)
        # A speaker's name can hold a colon, and its code can have been renamed.
        colon = span.start + len(speaker)
        colon = colon if text.startswith(": ", colon, span.end) else text.find(": ", span.start, span.end)
        if colon < 0:
            return []
        offset, position = colon + len(": "), span.end
        own = skipped[bisect_left(skipped, (offset,)) : bisect_left(skipped, (position,))]
        skip = tuple((start - offset, min(end, position) - offset) for start, end in own)
        turns.append(
            Turn(offset, Message(speaker, text[offset:position], role, skip=skip, **_details(span.note)))
        )
    return [] if text[position:].strip() else turns


def restore_outlines(document: Document, recorded: str) -> None:
    """Give each coder's work its ratings, and say how it was made."""
    try:
        outlines = list(map(from_outline, orjson.loads(recorded)))
    except (orjson.JSONDecodeError, Invalid, TypeError):
        raise Invalid(f"The variable “{CODINGS_VARIABLE}” was changed. Put it back, or delete it.") from None
    for outline in outlines:
        if work := document.work.get((outline.coder, outline.kind)):
            work.assisted, work.ratings = outline.assisted, dict(outline.ratings)
            work.given_boundaries, work.independent = outline.given_boundaries, outline.independent


def _details(note: str) -> dict[str, Any]:
    try:
        fields = MESSAGE.fields(orjson.loads(note) | {"speaker": "", "text": ""})
    except (orjson.JSONDecodeError, Invalid, TypeError):
        return {}
    return {name: fields[name] for name in DETAILS if name in fields}

"""The JSON of Whisper, WhisperX, whisper.cpp and the transformers pipeline."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import orjson

from annotator.formats import limits
from annotator.formats.errors import Invalid, located
from annotator.formats.source import Found, Source
from annotator.formats.transcripts.markup import is_sound
from annotator.formats.transcripts.speech import aside, spoken, time_value, transcript, turns
from annotator.formats.values.times import IN_MILLISECONDS, are_milliseconds
from modelsvc.corpus import CodeRoles, Message

LISTS = ("speakers", "segments", "transcription", "chunks", "words")
# Fields of other JSON formats, whose files may be too large to parse just to find that out.
FOREIGN = re.compile(r'"(messages|data|annotations|labels?|entities|cats)"\s*:')
TIME_FIELDS = {"start", "offsets", "timestamp"}
LOOP = re.compile(r"\b(\w.{2,60}?)\1{11}")
LOOPING = "a phrase repeats a dozen times or more, as when recognition fails. Check it against the recording."


def recognises(source: Source) -> bool:
    head = source.opening
    return bool(re.match(r'(\[\s*)?\{\s*"', head)) and not FOREIGN.search(head) and bool(_document(source))


def _document(source: Source) -> dict[str, Any]:
    """The parsed file with its timed pieces under “segments”, or nothing if it is of another kind."""
    with suppress(orjson.JSONDecodeError):
        value = orjson.loads(source.text)
        document = value if isinstance(value, dict) else {"segments": value}
        lists = [document[key] for key in LISTS if isinstance(document.get(key), list)]
        for items in filter(None, lists):
            first = items[0]
            if isinstance(first, dict) and first.keys() & TIME_FIELDS and first.keys() & {"text", "word"}:
                return document | {"segments": items}
        if lists and not any(lists) and "id" not in document:
            return document | {"segments": []}
    return {}


def read(source: Source, codes: CodeRoles) -> Iterator[Found]:
    document = _document(source)
    if len(document["segments"]) > limits.MESSAGES:
        raise source.error(f"The file has over {limits.MESSAGES:,} segments. Split it into shorter ones.")
    with located(source.name, None):
        pieces = [_piece(number, item) for number, item in enumerate(document["segments"], 1)]
    notices = []
    if are_milliseconds((p.start, p.end, p.text) for p in pieces if p.text and p.start is not None and p.end):
        pieces = [replace(p, start=p.start and p.start / 1000, end=p.end and p.end / 1000) for p in pieces]
        notices.append(IN_MILLISECONDS)
    messages = list(turns(pieces))
    if any(LOOP.search(turn.text[:5000]) for turn in messages):
        notices.append(LOOPING)
    language = document.get("language")
    meta = {"language": language} if isinstance(language, str) else {}
    yield transcript(source, messages, meta, notices)


def _piece(number: int, item: Any) -> Message:
    match item:
        case {"text": str(text)} | {"word": str(text)}:
            speaker = item.get("speaker", item.get("speaker_id"))
            named = f"Speaker {speaker}" if str(speaker).isdecimal() else str(speaker or "")
            piece = spoken(named, re.sub(r"<\|[^|]{1,30}\|>", "", text), *_times(item))
            only_noise = re.fullmatch(r"\[[^\[\]]+\]|[(*][^()*]+[)*]", piece.text)
            return aside(piece) if only_noise and (piece.text[0] == "[" or is_sound(piece.text)) else piece
    raise Invalid(f"Segment {number} has no “text”. Correct it, or transcribe the recording again.")


def _times(item: dict[str, Any]) -> list[float | None]:
    match item:
        case {"offsets": {"from": start, "to": end}}:
            return [time_value(start) / 1000, time_value(end) / 1000]
        case {"timestamp": [start, end]}:
            pass
        case _:
            start, end = item.get("start"), item.get("end")
    return [None if time is None else time_value(time) for time in (start, end)]

"""CoNLL: a token on each line, with its tag last, and an empty line after each stretch of text."""

import re
from collections.abc import Iterable, Iterator

from annotator.formats.context import Context, coder_title
from modelsvc.corpus import Coding, Segment, Session, codable_spans
from modelsvc.tokens import split_words

ABSENT = "_"
SPACE = re.compile(r"\s")


def write(sessions: Iterable[Session], context: Context) -> Iterator[bytes]:
    for session in sessions:
        for coding in session.codings or [None]:
            yield "".join(_lines(session, coding)).encode()


def _lines(session: Session, coding: Coding | None) -> Iterator[str]:
    # Every line says whose it is, since readers drop comments and a proposal must stay marked.
    owner = f"{_field(session.id)}\t{_field(coder_title(coding.coder, coding.kind)) if coding else ABSENT}"
    for segment, is_last in _segments(session, coding):
        message = session.messages[segment.message]
        place = f"{owner}\t{segment.message}\t{_field(message.speaker)}"
        code = "" if segment.code is None else f"-{_field(segment.code)}"
        text = message.text[segment.start : segment.end]
        position = 0
        for number, word in enumerate(split_words(text)):
            position = text.index(word, position) + len(word)
            end = segment.start + position
            tag = ("I" if number else "B") + code if coding else ABSENT
            yield f"{_field(word)}\t{place}\t{end - len(word)}\t{end}\t{tag}\n"
        if is_last:
            yield "\n"


def _segments(session: Session, coding: Coding | None) -> Iterator[tuple[Segment, bool]]:
    """Each segment, and whether the message's text ends or is skipped after it."""
    stretches = [
        Segment(number, *span)
        for number, message in enumerate(session.messages)
        for span in codable_spans(message.text, message.skip)
    ]
    ends = {(stretch.message, stretch.end) for stretch in stretches}
    for segment in coding.segments if coding else stretches:
        yield segment, (segment.message, segment.end) in ends


def _field(text: str) -> str:
    """Readers split a line at any white space."""
    return text if text.isalnum() else SPACE.sub("_", text)

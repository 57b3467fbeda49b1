"""The rules that every session meets before it leaves a reader, whatever its format."""

import math
import re
from collections.abc import Sequence
from datetime import datetime

from annotator.formats import limits
from annotator.formats.errors import Invalid, quoted
from modelsvc.corpus import (
    CODING_KINDS,
    ORIGINS,
    ROLES,
    SESSION_KINDS,
    Coding,
    Message,
    Segment,
    Session,
    by_message,
    codable_spans,
    spans_from_starts,
)

UNSTORABLE = re.compile("[\0\ud800-\udfff]")
LARGEST_RATING = 1000


def check_session(session: Session) -> None:
    """Raises Invalid, saying which message or coding is at fault."""
    check_name("The session id", session.id, limits.ID_CHARACTERS)
    where = f"Session {quoted(session.id)}"
    try:
        _check_outline(session)
        for number, message in enumerate(session.messages):
            try:
                _check_message(message)
            except Invalid:
                where += f", message {number} (counting from 0)"
                raise
        if not any(codable_spans(message.text, message.skip) for message in session.messages):
            raise Invalid("It has no text to code. Add its messages, or remove it.")
        for coding in session.codings:
            try:
                _check_coding(coding, session.messages)
            except Invalid:
                where += f", coder {quoted(coding.coder)}"
                raise
    except Invalid as problem:
        raise Invalid(f"{where}: {problem}") from None


def check_name(what: str, name: str, most: int) -> None:
    if not name.strip():
        raise Invalid(f"{what} is empty. Fill it in.")
    if "\n" in name or "\r" in name:
        raise Invalid(f"{what} has a line break in it. Remove that.")
    check_text(what, name, most)


def check_text(what: str, text: str, most: int = limits.MESSAGE_CHARACTERS) -> None:
    if len(text) > most:
        raise Invalid(f"{what} has {len(text):,} characters, and the limit is {most:,}. Shorten it.")
    if "\0" in text or (not text.isascii() and UNSTORABLE.search(text)):
        raise Invalid(f"{what} holds a NUL or half a character, which cannot be stored. Remove it.")


def _check_choice(what: str, value: str, choices: Sequence[str]) -> None:
    if value not in choices:
        raise Invalid(f"{what} is {quoted(value)}. Use one of: {', '.join(choices)}.")


def _check_outline(session: Session) -> None:
    _check_choice("Its kind", session.kind, SESSION_KINDS)
    if len(session.messages) > limits.MESSAGES:
        raise Invalid(f"It has over {limits.MESSAGES:,} messages. Split it into shorter sessions.")
    for field, value in session.meta.items():
        check_name("The name of a meta field", field, limits.ID_CHARACTERS)
        check_text(f"The meta field {quoted(field)}", value)
    seen = set()
    for coding in session.codings:
        kind = "parse" if coding.kind == "coding" and not coding.has_codes else coding.kind
        if (coding.coder, kind) in seen:
            raise Invalid(f"Coder {quoted(coding.coder)} has more than one {kind}. Keep one.")
        seen.add((coding.coder, kind))
    if sum(coding.kind == "adjudication" for coding in session.codings) > 1:
        raise Invalid("It has more than one adjudication. Keep one.")


def _check_message(message: Message) -> None:
    check_name("The speaker", message.speaker, limits.NAME_CHARACTERS)
    check_text("The text", message.text)
    if message.role is not None:
        _check_choice("The role", message.role, ROLES)
    for time in (message.start, message.end):
        if time is not None and not (math.isfinite(time) and abs(time) < 2**53):
            raise Invalid(f"The time {quoted(time)} is impossible. Give it in seconds.")
    if message.subject is not None:
        check_text("The subject", message.subject)
    if message.sent is not None:
        check_text("The date", message.sent, 40)
        try:
            datetime.fromisoformat(message.sent)
        except ValueError:
            raise Invalid(
                f"The date {quoted(message.sent)} is not in ISO 8601. Write it like 2025-03-14T09:30."
            ) from None
    position = 0
    for start, end in message.skip:
        if not position <= start < end <= len(message.text):
            raise Invalid(
                f"The skip [{start}, {end}] is empty, out of order or outside the text. "
                f"List skips in order, without overlap, between 0 and {len(message.text)}."
            )
        position = end


def _check_coding(coding: Coding, messages: Sequence[Message]) -> None:
    check_name("The coder's name", coding.coder, limits.NAME_CHARACTERS)
    _check_choice("The coding's kind", coding.kind, CODING_KINDS)
    check_text("The memo", coding.memo)
    for scale, rating in coding.ratings.items():
        check_name("The name of a rating", scale, limits.CODE_CHARACTERS)
        if abs(rating) > LARGEST_RATING:
            raise Invalid(f"The rating {quoted(scale)} is {rating}. Use a value on its scale.")
    if coding.kind == "parse" and coding.has_codes:
        raise Invalid("A parse holds boundaries only, but this has codes. Make its kind “coding”.")
    for code in {segment.code for segment in coding.segments}:
        if code is not None:
            check_name("A code", code, limits.CODE_CHARACTERS)
    previous = 0
    for segment in coding.segments:
        if not previous <= segment.message < len(messages):
            raise Invalid(
                f"A segment of message {segment.message} is out of place. List segments in the "
                f"order of the messages, which are numbered 0 to {len(messages) - 1}."
            )
        previous = segment.message
        if segment.origin is not None:
            _check_choice("A segment's origin", segment.origin, ORIGINS)
        if segment.note:
            check_text("A note", segment.note)
        if segment.reply_to is not None:
            _check_reply(segment, segment.reply_to, messages)
    for number, segments in enumerate(by_message(coding.segments, len(messages))):
        _check_cover(number, messages[number], segments)


def _check_reply(segment: Segment, target: tuple[int, int], messages: Sequence[Message]) -> None:
    message, position = target
    earlier = message >= 0 and target < (segment.message, segment.start)
    if not (earlier and 0 <= position < len(messages[message].text)):
        raise Invalid(
            f"The segment at {segment.start} in message {segment.message} replies to "
            f"[{message}, {position}]. Give the message and position of an earlier segment."
        )


def _check_cover(number: int, message: Message, segments: Sequence[Segment]) -> None:
    try:
        spans = spans_from_starts(message.text, message.skip, [segment.start for segment in segments])
        for segment, (start, end) in zip(segments, spans, strict=True):
            if segment.end != end:
                raise ValueError(f"the segment at position {start} must end at {end}, not {segment.end}")
    except ValueError as problem:
        raise Invalid(
            f"In message {number} (counting from 0), {problem}. Segments must cover all the codable "
            "text, leave out the white space around them, and count Unicode code points."
        ) from None

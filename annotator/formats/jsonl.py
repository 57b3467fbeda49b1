"""Session JSON Lines, the native format: read and written without loss."""

import re
from collections.abc import Iterable, Iterator
from types import NoneType
from typing import Any

import orjson

from annotator.formats.containers.json_values import Shape, json_values, pair
from annotator.formats.context import Context
from annotator.formats.errors import Invalid, located, quoted
from annotator.formats.source import Found, Source
from modelsvc.corpus import CodeRoles, Coding, Message, Segment, Session

OPENING = re.compile(rb'\s*(\[\s*)?(\{\s*["}]|\]\s*$)')

SESSION = Shape(
    "session", {"id", "messages"}, id=(str,), kind=(str,), meta=(dict,), messages=(list,), codings=(list,)
)
MESSAGE = Shape(
    "message",
    {"speaker", "text"},
    speaker=(str,),
    role=(str,),
    subject=(str,),
    text=(str,),
    start=(float, int),
    end=(float, int),
    sent=(str,),
    skip=(list,),
)
CODING = Shape(
    "coding",
    {"coder", "segments"},
    coder=(str,),
    kind=(str,),
    assisted=(bool,),
    given_boundaries=(bool,),
    independent=(bool,),
    memo=(str,),
    ratings=(dict,),
    segments=(list,),
)
SEGMENT = Shape(
    "segment",
    {"message", "start", "end"},
    message=(int,),
    start=(int,),
    end=(int,),
    code=(str, NoneType),
    origin=(str,),
    note=(str,),
    flag=(bool,),
    reply_to=(list,),
)


def recognises(source: Source) -> bool:
    return source.extension in (".json", ".jsonl", ".ndjson") or bool(OPENING.match(source.head))


def read(source: Source, codes: CodeRoles) -> Iterator[Found]:
    for line, value in json_values(source):
        with located(source.name, line):
            session = _session(value)
        yield Found(session, source.name, line)


def _session(value: Any) -> Session:
    fields = SESSION.fields(value)
    messages = tuple([_message(item) for item in fields["messages"]])
    return Session(
        id=fields["id"],
        kind=fields.get("kind", "email" if any(message.subject for message in messages) else "transcript"),
        messages=messages,
        meta={name: _meta_text(name, item) for name, item in fields.get("meta", {}).items()},
        codings=tuple(_coding(item) for item in fields.get("codings", ())),
    )


def _meta_text(name: str, value: Any) -> str:
    if isinstance(value, dict | list):
        raise Invalid(f"The meta field {quoted(name)} holds a list or an object. Make it plain text.")
    return value if isinstance(value, str) else "" if value is None else orjson.dumps(value).decode()


def _message(value: Any) -> Message:
    fields = MESSAGE.fields(value)
    if "skip" in fields:
        fields["skip"] = tuple(pair("Each skip", item) for item in fields["skip"])
    return Message(**fields)


def _coding(value: Any) -> Coding:
    fields = CODING.fields(value)
    for scale, rating in fields.get("ratings", {}).items():
        if type(rating) is not int:
            raise Invalid(f"The rating {quoted(scale)} is {quoted(rating)}. It must be a whole number.")
    fields["segments"] = tuple([_segment(item) for item in fields["segments"]])
    return Coding(**fields)


def _segment(value: Any) -> Segment:
    fields = SEGMENT.fields(value)
    if "reply_to" in fields:
        fields["reply_to"] = pair("A reply_to", fields["reply_to"])
    return Segment(**fields)


def write(sessions: Iterable[Session], context: Context | None = None) -> Iterator[bytes]:
    for session in sessions:
        value = {
            "id": session.id,
            "kind": session.kind,
            "meta": dict(session.meta),
            "messages": [_message_json(message) for message in session.messages],
        }
        if session.codings:
            value["codings"] = [_coding_json(coding) for coding in session.codings]
        yield orjson.dumps(value, option=orjson.OPT_APPEND_NEWLINE)


def _message_json(message: Message) -> dict[str, Any]:
    # Field by field, here and for segments, since a loop over their names takes three times as long.
    value: dict[str, Any] = {"speaker": message.speaker}
    if message.role is not None:
        value["role"] = message.role
    if message.subject is not None:
        value["subject"] = message.subject
    value["text"] = message.text
    if message.start is not None:
        value["start"] = message.start
    if message.end is not None:
        value["end"] = message.end
    if message.sent is not None:
        value["sent"] = message.sent
    if message.skip:
        value["skip"] = message.skip
    return value


def _coding_json(coding: Coding) -> dict[str, Any]:
    return coding_outline(coding, coding.memo) | {"segments": list(map(_segment_json, coding.segments))}


def coding_outline(coding: Coding, memo: str = "") -> dict[str, Any]:
    """Whose it is and how it was made, which exports in other formats record in this form too."""
    optional = {
        "kind": coding.kind if coding.kind != "coding" else None,
        "assisted": coding.assisted,
        "given_boundaries": coding.given_boundaries,
        "memo": memo,
        "ratings": dict(coding.ratings),
    }
    return {
        "coder": coding.coder,
        **{name: item for name, item in optional.items() if item},
        **({} if coding.independent else {"independent": False}),
    }


def from_outline(value: Any) -> Coding:
    """A coding that has yet to be given its segments."""
    return _coding(value | {"segments": []} if isinstance(value, dict) else value)


def _segment_json(segment: Segment) -> dict[str, Any]:
    value: dict[str, Any] = {
        "message": segment.message,
        "start": segment.start,
        "end": segment.end,
        "code": segment.code,
    }
    if segment.origin:
        value["origin"] = segment.origin
    if segment.note:
        value["note"] = segment.note
    if segment.flag:
        value["flag"] = segment.flag
    if segment.reply_to:
        value["reply_to"] = segment.reply_to
    return value

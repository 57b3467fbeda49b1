"""A session as tiers for ELAN and Praat, with a record of what tiers cannot show."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, pairwise
from typing import Any

import orjson

from annotator.formats.containers.xml import xml_safe
from annotator.formats.containers.zipping import zipped
from annotator.formats.context import Context, coder_title
from annotator.formats.jsonl import coding_outline
from annotator.formats.transcripts.tiers import Interval, Tier
from modelsvc.corpus import Coding, Message, Segment, Session, Span

RECORD = "Turnmark record"
ABOUT_TIMES = "Turnmark times"
MS_PER_CHARACTER = 60
# ELAN counts milliseconds in 32 bits. A later time is a date, not a place in a recording.
LATEST_SECOND = 2_000_000
SEGMENT_TIMES = "A segment's times are estimated from its place in its turn."
NEXT_WORD = re.compile(r"\S")


@dataclass
class Layout:
    tiers: list[Tier] = field(default_factory=list)
    record: dict[str, Any] = field(default_factory=dict)
    end: float = 0
    names: set[str] = field(default_factory=lambda: {RECORD, ABOUT_TIMES})

    def add(self, name: str, participant: str, parent: Tier | None = None, labels_only: bool = False) -> Tier:
        name = unique = shown(name)
        copy = 1
        while unique in self.names:
            copy += 1
            unique = f"{name} {copy}"
        self.names.add(unique)
        self.tiers.append(Tier(unique, [], shown(participant), parent, labels_only))
        return self.tiers[-1]

    @property
    def record_text(self) -> str:
        # Praat's other readers look for “item [” and the like even inside a text.
        text = orjson.dumps(self.record).decode().replace(" ", r"\u0020")
        return re.sub("[\x7f-\x9f\u2028\u2029\ufffe\uffff]", lambda match: rf"\u{ord(match[0]):04x}", text)


def write_zip(
    sessions: Iterable[Session], context: Context, extension: str, file: Callable[[Layout], bytes]
) -> Iterator[bytes]:
    files = ((f"{session.id}.{extension}", file(lay_out(session))) for session in sessions)
    readme = [("README.txt", context.summary.encode())] if context.summary else []
    return zipped(chain(files, readme))


def flat(text: str) -> str:
    """The text on one line, as an annotation holds it, with every character in its place."""
    return text if text.isprintable() else re.sub(r"[^\S ]", " ", xml_safe(text))


def shown(text: str) -> str:
    return flat(text).strip()


def lay_out(session: Session) -> Layout:
    layout = Layout()
    spans = _spans(session.messages)
    layout.end = max(end for _, end in spans) / 1000
    speakers: dict[str, Tier] = {}
    for message, (start, end) in zip(session.messages, spans, strict=True):
        if message.speaker not in speakers:
            speakers[message.speaker] = layout.add(message.speaker, message.speaker)
        if text := shown(message.text):
            speakers[message.speaker].intervals.append(Interval(start / 1000, end / 1000, text))
    layout.record = {
        "id": session.id,
        "kind": session.kind,
        "meta": dict(session.meta),
        "speakers": {tier.name: speaker for speaker, tier in speakers.items()},
        "messages": [_message_record(*pair) for pair in zip(session.messages, spans, strict=True)],
        "codings": [_add_coding(layout, session, coding, speakers, spans) for coding in session.codings],
    }
    if statement := _statement(session, spans):
        layout.tiers.append(Tier(ABOUT_TIMES, [Interval(0, layout.end, statement)]))
    return layout


def _milliseconds(time: float | None) -> int | None:
    return round(time * 1000) if time is not None and 0 <= time < LATEST_SECOND else None


def _spans(messages: Sequence[Message]) -> list[Span]:
    """Each message's own times or, in their place, a share of the time up to the next that is known."""
    starts = [_milliseconds(message.start) for message in messages]
    known = sorted({0, *(index for index, start in enumerate(starts) if start is not None)})
    spans: list[Span] = []
    free: dict[str, int] = {}
    for first, limit in pairwise([*known, len(messages)]):
        clock, until = starts[first] or 0, starts[limit] if limit < len(messages) else None
        left = sum(len(message.text) + 1 for message in messages[first:limit])
        for message in messages[first:limit]:
            size = len(message.text) + 1
            # One speaker's turns cannot overlap on a tier, and each character needs a millisecond.
            start = max(clock, free.get(message.speaker, 0))
            share = (until - start) * size // left if until and until > start else size * MS_PER_CHARACTER
            end = max(_milliseconds(message.end) or start + share, start + size)
            spans.append((start, end))
            clock = free[message.speaker] = end
            left -= size
    return spans


def _statement(session: Session, spans: Sequence[Span]) -> str:
    pairs = list(zip(session.messages, spans, strict=True))
    starts = sum(_milliseconds(message.start) != start for message, (start, _) in pairs)
    ends = sum(_milliseconds(message.end) != end for message, (_, end) in pairs)
    sentences = []
    if starts == len(spans):
        sentences.append("All times are stand-ins, set by the length of the text. They match no recording.")
    elif starts or ends:
        sentences.append(f"Of {len(spans)} turns, {starts} have a stand-in start and {ends} a stand-in end.")
    return " ".join(sentences + [SEGMENT_TIMES] * bool(session.codings))


def _present(**fields: object) -> dict[str, object]:
    return {name: value for name, value in fields.items() if value is not None and value not in ("", (), [])}


def _message_record(message: Message, span: Span) -> dict[str, object]:
    """No words are recorded, so that any that are erased from a tier are gone from the file."""
    text, level = message.text, flat(message.text)
    return _present(
        speaker=message.speaker,
        span=span,
        margins=(len(level) - len(level.lstrip()), len(level.strip()), len(level)),
        hidden=[] if level == text else [(at, real) for at, real in enumerate(text) if real != level[at]],
        role=message.role,
        start=message.start,
        end=message.end,
        sent=message.sent,
        subject=message.subject,
        skip=message.skip,
    )


def _add_coding(
    layout: Layout, session: Session, coding: Coding, speakers: dict[str, Tier], spans: Sequence[Span]
) -> dict[str, object]:
    title = coder_title(coding.coder, coding.kind)
    tiers = {
        speaker: [
            layout.add(f"{speaker} segments: {title}", speaker, tier),
            layout.add(f"{speaker} codes: {title}", speaker, tier, labels_only=True),
        ]
        for speaker, tier in speakers.items()
    }
    for segment in coding.segments:
        message, (start, end) = session.messages[segment.message], spans[segment.message]
        first, last = _share(message, segment, end - start)
        texts = (message.text[segment.start : segment.end], segment.code or "")
        for tier, text in zip(tiers[message.speaker], texts, strict=True):
            if text:
                tier.intervals.append(Interval((start + first) / 1000, (start + last) / 1000, shown(text)))
    names = {speakers[speaker].name: [tier.name for tier in own] for speaker, own in tiers.items()}
    return coding_outline(coding) | {"tiers": names}


def _share(message: Message, segment: Segment, duration: int) -> Span:
    """The part of the turn's time that the segment takes, with the white space after it."""
    text = message.text
    end = after.start() if (after := NEXT_WORD.search(text, segment.end)) else len(text)
    return duration * segment.start // len(text), duration * end // len(text)

"""A session from the tiers that Turnmark wrote. What has been changed on a tier since then is taken."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import orjson

from annotator.formats import limits
from annotator.formats.containers.json_values import Shape, pair
from annotator.formats.errors import Invalid, located, quoted
from annotator.formats.jsonl import from_outline
from annotator.formats.source import Found, Source
from annotator.formats.transcripts.tier_export import ABOUT_TIMES, NEXT_WORD, RECORD, flat
from annotator.formats.transcripts.tiers import Interval, Tier, label_at
from modelsvc.corpus import Coding, Message, Segment, Session, codable_spans

TEXT, NUMBER, LIST, OBJECT = (str,), (float, int), (list,), (dict,)
SESSION = Shape(
    "record",
    {"id", "kind", "meta", "speakers", "messages", "codings"},
    id=TEXT,
    kind=TEXT,
    meta=OBJECT,
    speakers=OBJECT,
    messages=LIST,
    codings=LIST,
)
MESSAGE = Shape(
    "turn",
    {"speaker", "span", "margins"},
    speaker=TEXT,
    span=LIST,
    margins=LIST,
    hidden=LIST,
    role=TEXT,
    start=NUMBER,
    end=NUMBER,
    sent=TEXT,
    subject=TEXT,
    skip=LIST,
)
AS_RECORDED = ("speaker", "role", "start", "end", "sent", "subject")
DAMAGED = (
    f"The “{RECORD}” is damaged. Export the file again, or remove the record to import the speech alone."
)

# A message, with the name of its speaker's tier and its place there.
Turn = tuple[Message, str, Interval]


def from_record(source: Source, tiers: Sequence[Tier], record_text: str) -> Found:
    by_name = {tier.name: tier for tier in tiers}
    with located(source.name, None):
        try:
            record = SESSION.fields(orjson.loads(record_text))
            codings = record["codings"]
            if not all(
                type(text) is str for text in (*record["meta"].values(), *record["speakers"].values())
            ):
                raise TypeError
            turns = _turns(record, by_name)
            coded = tuple(_coding(coding, turns, by_name) for coding in codings)
            known = {name for coding in codings for names in coding["tiers"].values() for name in names}
        except (ValueError, TypeError, LookupError, OverflowError, AttributeError):
            raise Invalid(DAMAGED) from None
    known |= {RECORD, ABOUT_TIMES, *record["speakers"]}
    added = ", ".join(quoted(tier.name) for tier in tiers if tier.intervals and tier.name not in known)
    notices = (f"{source.name}: these tiers were added after the export, and were left out: {added}.",)
    session = Session(record["id"], record["kind"], tuple(turn[0] for turn in turns), record["meta"], coded)
    return Found(session, source.name, None, notices if added else ())


def _tier(tiers: Mapping[str, Tier], name: str) -> Tier:
    if name not in tiers:
        raise Invalid(f"The tier {quoted(name)} was renamed or removed after the export. Put it back.")
    return tiers[name]


def _milliseconds(interval: Interval) -> tuple[int, int]:
    return round(interval.start * 1000), round(interval.end * 1000)


def _turns(record: Mapping[str, Any], tiers: Mapping[str, Tier]) -> list[Turn]:
    tier_of = {speaker: name for name, speaker in record["speakers"].items()}
    unclaimed = {
        (name, _milliseconds(interval)): interval
        for name in record["speakers"]
        for interval in _tier(tiers, name).intervals
    }
    turns, roles = [], {}
    for fields in map(MESSAGE.fields, record["messages"]):
        name, (start, end) = tier_of[fields["speaker"]], pair("A span", fields["span"])
        roles[name] = fields.get("role")
        interval = unclaimed.pop((name, (start, end)), Interval(start / 1000, end / 1000, ""))
        if interval.text or not fields["margins"][1]:
            turns.append((_message(fields, interval.text), name, interval))
    # A turn that was added, or aligned with the recording, has the times that it was given.
    turns += [
        (Message(record["speakers"][name], turn.text, roles.get(name), turn.start, turn.end), name, turn)
        for (name, _), turn in unclaimed.items()
    ]
    return sorted(turns, key=lambda turn: turn[2].start) if unclaimed else turns


def _message(fields: Mapping[str, Any], text: str) -> Message:
    message = Message(text=text, **{name: fields[name] for name in AS_RECORDED if name in fields})
    before, length, whole = fields["margins"]
    if length != len(text):
        return message
    if not 0 <= before <= whole <= limits.MESSAGE_CHARACTERS or whole > 1000 + 1000 * length:
        raise ValueError
    characters = list((" " * before + text).ljust(whole))
    for at, real in fields.get("hidden", ()):
        if characters[at] == flat(real):
            characters[at] = real
    skip = tuple(pair("Each skip", span) for span in fields.get("skip", ()))
    return replace(message, text="".join(characters), skip=skip)


def _coding(fields: dict[str, Any], turns: Sequence[Turn], tiers: Mapping[str, Tier]) -> Coding:
    numbers = defaultdict(list)
    for number, (_, name, _) in enumerate(turns):
        numbers[name].append(number)
    segments = [
        segment
        for name, own in numbers.items()
        for segment in _segments(
            {number: turns[number][0] for number in own},
            *(_tier(tiers, tier) for tier in fields["tiers"][name]),
        )
    ]
    segments.sort(key=lambda segment: (segment.message, segment.start))
    outline = from_outline({name: value for name, value in fields.items() if name != "tiers"})
    return replace(outline, segments=tuple(segments))


def _segments(messages: Mapping[int, Message], words: Tier, codes: Tier) -> Iterator[Segment]:
    """One speaker's segments, found by their words, since their times are only estimates."""
    pieces = iter(words.intervals)
    for number, message in messages.items():
        text = flat(message.text)
        for start, limit in codable_spans(text, message.skip):
            while start < limit:
                piece = next(pieces, None)
                if piece is None or not text.startswith(piece.text, start, limit):
                    raise _mismatch(words, piece)
                end = start + len(piece.text)
                yield Segment(number, start, end, label_at(codes, piece) or None)
                start = word.start() if (word := NEXT_WORD.search(text, end, limit)) else limit
    if extra := next(pieces, None):
        raise _mismatch(words, extra)
    middles = [(piece.start + piece.end) / 2 for piece in words.intervals]
    for code in codes.intervals:
        if bisect_left(middles, code.start) == bisect_left(middles, code.end):
            raise Invalid(
                f"The code at {code.start:g} s on {quoted(codes.name)} has no segment of its own. "
                f"Divide the words on {quoted(words.name)} at the same place."
            )


def _mismatch(words: Tier, piece: Interval | None) -> Invalid:
    place = f"at {piece.start:g} s" if piece else "at its end"
    return Invalid(
        f"The tier {quoted(words.name)} differs from its speaker's words {place}. "
        "Make any change to the words on both tiers."
    )

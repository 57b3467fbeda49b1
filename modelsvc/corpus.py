"""Sessions, messages and codings as plain values. Positions count Unicode code points."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

Span = tuple[int, int]

SESSION_KINDS = ("email", "transcript")
ROLES = ("provider", "client")
CODING_KINDS = ("coding", "parse", "adjudication", "proposal", "practice")
ORIGINS = ("proposed", "confirmed", "changed")
GRAINS = ("clause", "act", "thought", "turn")

# Each code, with the one role that may use it, or None if any speaker may.
CodeRoles = Mapping[str, str | None]


@dataclass(frozen=True, slots=True)
class Message:
    """An email or a speaker's turn. Text inside `skip` is shown but never coded."""

    speaker: str
    text: str
    role: str | None = None
    start: float | None = None
    end: float | None = None
    sent: str | None = None
    subject: str | None = None
    skip: tuple[Span, ...] = ()


@dataclass(frozen=True, slots=True)
class Segment:
    message: int
    start: int
    end: int
    code: str | None = None
    origin: str | None = None
    note: str = ""
    flag: bool = False
    # (message, position): the link follows whichever segment holds that position.
    reply_to: tuple[int, int] | None = None


@dataclass(frozen=True, slots=True)
class Coding:
    coder: str
    segments: tuple[Segment, ...]
    kind: str = "coding"
    assisted: bool = False
    memo: str = ""
    ratings: Mapping[str, int] = field(default_factory=dict)
    # The coder was given a parse and could not change it, so the boundaries are not their own.
    given_boundaries: bool = False
    # False if the coder may have known another coding of the session. Agreement passes over it.
    independent: bool = True

    @property
    def has_codes(self) -> bool:
        """False for a parse, which holds boundaries only."""
        return any(segment.code is not None for segment in self.segments)


@dataclass(frozen=True, slots=True)
class Session:
    id: str
    kind: str
    messages: tuple[Message, ...]
    meta: Mapping[str, str] = field(default_factory=dict)
    codings: tuple[Coding, ...] = ()

    @property
    def characters(self) -> int:
        return sum(len(message.text) for message in self.messages)


def role_allows(code_role: str | None, speaker_role: str | None) -> bool:
    """A speaker whose role is unknown may take any code."""
    return not code_role or not speaker_role or code_role == speaker_role


def trim(text: str, start: int, end: int) -> Span:
    """The span without its surrounding white space; empty if it holds nothing else."""
    piece = text[start:end]
    start += len(piece) - len(piece.lstrip())
    return start, start + len(piece.strip())


def codable_spans(text: str, skip: Iterable[Sequence[int]] = ()) -> list[Span]:
    """The trimmed, non-empty stretches between skips. Each one starts a segment."""
    spans, position = [], 0
    for skip_start, skip_end in (*skip, (len(text), len(text))):
        start, end = trim(text, position, skip_start)
        if start < end:
            spans.append((start, end))
        position = skip_end
    return spans


def spans_from_starts(text: str, skip: Iterable[Sequence[int]], starts: Sequence[int]) -> list[Span]:
    """Give each start its end: the next start or skip, less white space.

    Raises ValueError unless the starts cut all the codable text, in order, and nothing else.
    """
    # The commonest message is one segment, and imports and exports go through millions.
    if len(starts) == 1 and not skip and starts[0] == 0 and text and not text[0].isspace():
        return [(0, len(text.rstrip()))]
    spans: list[Span] = []
    for first, last in codable_spans(text, skip):
        inside = starts[len(spans) : bisect_left(starts, last, len(spans))]
        if not inside or inside[0] != first:
            raise ValueError(f"a segment must start at position {first}")
        for start, limit in zip(inside, (*inside[1:], last), strict=True):
            if not start < limit <= last:
                raise ValueError("segments must be in order and must not overlap")
            if text[start].isspace():
                raise ValueError(f"the segment at position {start} starts with white space")
            spans.append((start, start + len(text[start:limit].rstrip())))
    if len(spans) != len(starts):
        raise ValueError(f"position {starts[len(spans)]} is outside the codable text")
    return spans


def by_message(segments: Iterable[Segment], count: int) -> list[list[Segment]]:
    """The segments of each of `count` messages."""
    grouped: list[list[Segment]] = [[] for _ in range(count)]
    for segment in segments:
        grouped[segment.message].append(segment)
    return grouped

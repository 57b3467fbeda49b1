"""A text with marked spans, as other tools hold coded work, and what is said when it does not fit."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from annotator.formats.errors import quoted
from modelsvc.corpus import Message


class Span(NamedTuple):
    start: int
    end: int
    code: str | None
    note: str = ""
    # How the file says that its words begin, which shows how positions were counted.
    quote: str = ""


class Turn(NamedTuple):
    # Where the message's text starts in the document.
    offset: int
    message: Message


@dataclass
class Work:
    """One person's, or one model's, marks on one document."""

    spans: list[Span] = field(default_factory=list)
    # Codes given to the document as a whole.
    labels: list[str] = field(default_factory=list)
    memos: list[str] = field(default_factory=list)
    ratings: dict[str, int] = field(default_factory=dict)
    assisted: bool = False
    given_boundaries: bool = False
    independent: bool = True


@dataclass
class Document:
    id: str
    text: str
    line: int | None
    turns: list[Turn] = field(default_factory=list)
    meta: dict[str, str] = field(default_factory=dict)
    # By coder and kind of coding.
    work: dict[tuple[str, str], Work] = field(default_factory=lambda: defaultdict(Work))
    kind: str = "transcript"
    # Whether spans with no code are segments, and not just passages that somebody highlighted.
    segmented: bool = False


class Notices:
    """One line for each thing that did not fit, however often it came up. None quotes the conversation."""

    def __init__(self, file: str) -> None:
        self.file = file
        self.counts: Counter[str] = Counter()
        self.first: dict[str, str] = {}

    def add(self, what: str, document: str, times: int = 1) -> None:
        if times:
            self.counts[what] += times
            self.first.setdefault(what, document)

    def sentences(self) -> list[str]:
        return [
            f"{what} ({'once,' if times == 1 else f'{times:,} times, first'} in {quoted(self.first[what])})."
            for what, times in self.counts.items()
        ]

    def lines(self) -> tuple[str, ...]:
        return tuple(f"{self.file}: {sentence}" for sentence in self.sentences())

"""Sessions as models read them: passages for segmenters, and dialogues for taggers.

Each object keeps what has been worked out from its text, so that folds and refits do that work once.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from modelsvc.corpus import Coding, Message, Segment, Session, by_message, codable_spans
from modelsvc.tokens import Tokens, fold, split_words, tokenize

# A tagger reads this many tokens from the start and the end of a long segment, which bounds its memory.
HEAD, TAIL = 96, 32


@dataclass(eq=False)
class Passage:
    """A stretch of one message between skips. Its last token always ends a segment."""

    text: str
    message: int = 0
    offset: int = 0
    # For each coding, the positions in `text` where it starts a segment, other than 0.
    cuts: tuple[frozenset[int], ...] = ()
    speaker: str = ""
    memo: dict[object, Any] = field(default_factory=dict, repr=False)

    def tokens(self, punctuation: bool) -> Tokens:
        if ("tokens", punctuation) not in self.memo:
            self.memo["tokens", punctuation] = tokenize(self.text, punctuation=punctuation)
        tokens: Tokens = self.memo["tokens", punctuation]
        return tokens

    @cached_property
    def cuttable(self) -> frozenset[int]:
        return frozenset(self.tokens(punctuation=True).cuts)


@dataclass(eq=False)
class Utterance:
    text: str
    speaker: str
    role: str | None = None
    code: str | None = None
    # Where it stands: the index of one of its dialogue's passages, and a position in that.
    passage: int = 0
    start: int = 0
    memo: dict[object, Any] = field(default_factory=dict, repr=False)

    @cached_property
    def words(self) -> list[str]:
        words = split_words(self.text)
        return [fold(word) for word in words[:HEAD] + words[HEAD:][-TAIL:]]


@dataclass(frozen=True, slots=True)
class Dialogue:
    """One coding's segments, in order."""

    utterances: Sequence[Utterance]
    passages: Sequence[Passage]
    weight: float = 1.0

    def recoded(self, change: Callable[[str | None], str | None]) -> "Dialogue":
        return replace(self, utterances=[replace(u, code=change(u.code)) for u in self.utterances])


def passages_of(session: Session, codings: Sequence[Coding] = ()) -> list[Passage]:
    grouped = [by_message(coding.segments, len(session.messages)) for coding in codings]
    return [
        Passage(
            message.text[start:end],
            index,
            start,
            tuple(frozenset(s.start - start for s in own[index] if start < s.start < end) for own in grouped),
            message.speaker,
        )
        for index, message in enumerate(session.messages)
        for start, end in codable_spans(message.text, message.skip)
    ]


def dialogue_of(
    session: Session, passages: Sequence[Passage], segments: Iterable[Segment], weight: float = 1.0
) -> Dialogue:
    places = [(passage.message, passage.offset) for passage in passages]
    utterances = []
    for segment in segments:
        message = session.messages[segment.message]
        text = message.text[segment.start : segment.end]
        index = bisect_right(places, (segment.message, segment.start)) - 1
        start = segment.start - passages[index].offset
        utterances.append(Utterance(text, message.speaker, message.role, segment.code, index, start))
    return Dialogue(utterances, passages, weight)


def dialogue_of_turns(turns: Sequence[tuple[Message, str | None]]) -> Dialogue:
    """Each message is one utterance, with its code if that is known."""
    passages = [Passage(m.text.strip(), index, speaker=m.speaker) for index, (m, _) in enumerate(turns)]
    utterances = [Utterance(m.text.strip(), m.speaker, m.role, code, i) for i, (m, code) in enumerate(turns)]
    return Dialogue(utterances, passages)


def is_own_work(coding: Coding) -> bool:
    """A coder who accepts proposals flatters the model that made them."""
    return not coding.assisted or coding.kind == "adjudication"


class Example:
    """A session to learn from, through all its codings, or to score against, through the first."""

    def __init__(self, session: Session) -> None:
        self.session = session
        # Parses go last, so that the first coding has codes if any has.
        self.codings = sorted(
            session.codings, key=lambda coding: (not coding.has_codes, not is_own_work(coding))
        )
        self.has_codes = any(coding.has_codes for coding in self.codings)
        self.characters = session.characters

    @cached_property
    def passages(self) -> list[Passage]:
        return passages_of(self.session, self.codings)

    @cached_property
    def dialogues(self) -> list[Dialogue]:
        coded = [coding for coding in self.codings if coding.has_codes]
        return [dialogue_of(self.session, self.passages, coding.segments, 1 / len(coded)) for coding in coded]


def examples_of(sessions: Iterable[Session]) -> list[Example]:
    """The sessions that have something to teach, in an order that does not depend on the caller's."""
    useful = [session for session in sessions if any(coding.segments for coding in session.codings)]
    return [Example(session) for session in sorted(useful, key=lambda session: session.id)]


def has_boundaries(examples: Iterable[Example]) -> bool:
    return any(any(passage.cuts) for example in examples for passage in example.passages)


def codes_used(examples: Iterable[Example]) -> list[str]:
    return sorted({u.code for dialogue in all_dialogues(examples) for u in dialogue.utterances if u.code})


def token_estimate(examples: Iterable[Example]) -> float:
    """Near enough for progress bars, and known before any text is tokenized."""
    return sum(example.characters for example in examples) / 4 + 1


def all_passages(examples: Iterable[Example]) -> list[Passage]:
    return [passage for example in examples for passage in example.passages]


def all_dialogues(examples: Iterable[Example]) -> list[Dialogue]:
    return [dialogue for example in examples for dialogue in example.dialogues]

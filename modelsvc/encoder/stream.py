"""A session as one run of word pieces, with a separator after each passage.

A position here counts characters through all the passages, with one more after each.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from modelsvc.corpus import ROLES
from modelsvc.encoder.hub import Vocabulary
from modelsvc.examples import Passage, Utterance

# What an uncased vocabulary cannot see of a piece: its case, the space before it, and whose turn it is in.
CASE, SPACE, SIDE = range(3)
UNKNOWN_CASE, LOWER, CAPITAL, UPPER = range(4)
LOOKS = 4
# A segment's role, whether it starts a speaker's turn, and whether it ends one.
ROLELESS = 4
STANDINGS = (len(ROLES) + 1) * ROLELESS
# Above this share of capitalised words, the text is in upper or title case, and its capitals say nothing.
MOSTLY_CAPITALS = 0.8


@dataclass(frozen=True, slots=True)
class Stream:
    ids: np.ndarray
    # (pieces, 3), by CASE, SPACE and SIDE.
    looks: np.ndarray
    positions: np.ndarray
    # Whether the piece begins a word or a mark, other than its passage's first.
    may_start: np.ndarray
    # The position of each passage.
    bases: np.ndarray

    def __len__(self) -> int:
        return len(self.ids)


@dataclass(frozen=True, slots=True)
class Spans:
    """Segments, by their first and last pieces."""

    firsts: np.ndarray
    lasts: np.ndarray
    standings: np.ndarray


def bases_of(passages: Sequence[Passage]) -> np.ndarray:
    return np.cumsum([0, *(len(passage.text) + 1 for passage in passages)])[:-1]


def joined(passages: Sequence[Passage]) -> str:
    return "".join(f"{passage.text} " for passage in passages)


def stream_of(passages: Sequence[Passage], vocabulary: Vocabulary, text: str | None = None) -> Stream:
    """`text` stands in for the passages' joined text, character for character."""
    text = joined(passages) if text is None else text
    bases = bases_of(passages)
    encoding = vocabulary.tokenizer.encode(text, add_special_tokens=False)
    characters = np.frombuffer(f"{text}  ".encode("utf-32-le"), "<U1")
    starts = np.array([start for start, _ in encoding.offsets], dtype=np.int64)
    # Some vocabularies count the space before a word as part of its first piece.
    starts = np.minimum(starts + np.strings.isspace(characters[starts]), len(text) - 1)
    here, before = characters[starts], characters[starts - 1]
    inside_word = np.strings.isalnum(here) & np.strings.isalnum(before) & (here < "\u0e00")
    spaced = np.strings.isspace(before)
    breaks = np.diff(np.cumsum(characters == "\n")[starts], prepend=0)
    looks = np.zeros((len(starts), 3), np.int64)
    looks[:, CASE] = _cases(here, characters[starts + 1], spaced)
    looks[:, SPACE] = spaced + np.minimum(breaks, 2) * spaced

    ends = np.append(bases[1:], len(text)) - 1
    after = np.searchsorted(starts, ends)
    may_start = ~inside_word & ~np.strings.isspace(here) & (np.diff(starts, prepend=-1) > 0)
    may_start = np.insert(may_start, after, False)
    positions = np.insert(starts, after, ends)
    may_start[np.searchsorted(positions, bases)] = False
    looks = np.insert(looks, after, 0, axis=0)
    sides = np.cumsum(_changes([passage.speaker for passage in passages])) % 2
    looks[:, SIDE] = sides[np.searchsorted(bases, positions, "right") - 1]
    ids = np.insert(np.array(encoding.ids, dtype=np.int64), after, vocabulary.separator)
    return Stream(ids, looks, positions, may_start, bases)


def _cases(first: np.ndarray, second: np.ndarray, spaced: np.ndarray) -> np.ndarray:
    capital = np.strings.isupper(first)
    words = spaced & np.strings.isalpha(first)
    if not capital.any() or (capital & words).sum() > MOSTLY_CAPITALS * words.sum():
        return np.full(len(first), UNKNOWN_CASE)
    return LOWER + capital + (capital & np.strings.isupper(second))


def _changes(speakers: Sequence[str]) -> np.ndarray:
    return np.array([not i or speakers[i - 1] != speaker for i, speaker in enumerate(speakers)], dtype=bool)


def spans_of(stream: Stream, utterances: Sequence[Utterance]) -> Spans:
    starts = stream.bases[[u.passage for u in utterances]] + [u.start for u in utterances]
    firsts = np.searchsorted(stream.positions, starts)
    lasts = np.searchsorted(stream.positions, starts + [len(u.text) for u in utterances]) - 1
    roles = np.array([ROLES.index(u.role) + 1 if u.role else 0 for u in utterances])
    opens = _changes([u.speaker for u in utterances])
    return Spans(firsts, np.maximum(firsts, lasts), roles * ROLELESS + opens * 2 + np.append(opens[1:], True))

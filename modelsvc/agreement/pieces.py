"""Which codings are compared, and the pieces of text on which they are.

A piece is a stretch that no coder cut. Where boundaries are the same, it is the segment.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from modelsvc.corpus import Coding, Session

COMPARED_KINDS = ("coding", "parse")

Position = tuple[int, int]  # message, code point


@dataclass(frozen=True, slots=True)
class Piece:
    session: Session
    message: int
    start: int
    end: int
    codes: dict[str, str | None]  # by coder


def compared(
    sessions: Iterable[Session], assisted: bool | None = None, *, own_boundaries: bool = False
) -> Iterator[Session]:
    """The sessions with something to compare, each holding one coding a coder, in name order.

    With `assisted`, only codings of that kind count. With `own_boundaries`, only those whose coder
    placed the boundaries.
    """
    for session in sessions:
        codings = [c for c in session.codings if c.kind in COMPARED_KINDS and c.segments and c.independent]
        chosen = _one_each([coding for coding in codings if not coding.given_boundaries], assisted)
        if not own_boundaries:
            # A lone parse that the others were given has nothing to be compared with.
            parses = chosen if len(chosen) > 1 else {}
            chosen = parses | _one_each([coding for coding in codings if coding.has_codes], assisted)
        if len(chosen) > 1:
            yield replace(session, codings=tuple(chosen[name] for name in sorted(chosen)))


def _one_each(codings: list[Coding], assisted: bool | None) -> dict[str, Coding]:
    """A coder's coding takes the place of their parse."""
    chosen = {coding.coder: coding for coding in sorted(codings, key=lambda coding: coding.has_codes)}
    return {name: coding for name, coding in chosen.items() if assisted in (None, coding.assisted)}


def cut(session: Session) -> tuple[list[Position], list[int]]:
    """Each piece's start, and its end. Codings cover the same text, so starts and ends alternate."""
    segments = [segment for coding in session.codings for segment in coding.segments]
    starts = sorted({(segment.message, segment.start) for segment in segments})
    ends = sorted({(segment.message, segment.end) for segment in segments})
    return starts, [end for _, end in ends]


def _pieces(session: Session) -> Iterator[tuple[Position, int, list[str | None]]]:
    """Each piece's start and end, and the code that each coding gives it."""
    opening = [{(s.message, s.start): s.code for s in coding.segments} for coding in session.codings]
    codes: list[str | None] = [None] * len(opening)
    for position, end in zip(*cut(session), strict=True):
        codes = [starts.get(position, code) for starts, code in zip(opening, codes, strict=True)]
        yield position, end, codes


def _cells(codes: Sequence[str | None]) -> set[tuple[str, str]]:
    """The cells of the confusion matrix that a piece with these codes lies in, each in sorted order."""
    return set(combinations(sorted(code for code in codes if code), 2))


def pieces_behind(
    sessions: Iterable[Session], first: str, second: str, assisted: bool | None = None
) -> Iterator[Piece]:
    """The pieces in one cell of the confusion matrix: one coder chose `first`, another `second`."""
    cell = min(first, second), max(first, second)
    for session in compared(sessions, assisted):
        coders = [coding.coder for coding in session.codings]
        for position, end, codes in _pieces(session):
            if first in codes and cell in _cells(codes):
                yield Piece(session, *position, end, dict(zip(coders, codes, strict=True)))


def pieces_by_cell(session: Session, assisted: bool | None = None) -> Counter[tuple[str, str]]:
    """How many pieces `pieces_behind` finds in the session for each cell."""
    alike = Counter(tuple(codes) for own in compared([session], assisted) for _, _, codes in _pieces(own))
    found: Counter[tuple[str, str]] = Counter()
    for codes, number in alike.items():
        for cell in _cells(codes):
            found[cell] += number
    return found

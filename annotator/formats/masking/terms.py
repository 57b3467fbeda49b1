"""Terms from a project's earlier imports and redactions, which are known only by keyed hashes."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from itertools import accumulate

from annotator.formats.masking.patterns import UNSPACED

# A character of a script without spaces, a word, or a sign. A quoted line may wrap between any two.
PIECE = re.compile(rf"{UNSPACED.pattern}|(?:(?!{UNSPACED.pattern})[^\W_])+|[^\s>_]")


def _spelling(piece: str) -> str:
    return f" {piece.casefold()}".replace("’", "'")


def keys_of(term: str) -> list[str]:
    """What to hash: the first piece, the first two, and so on up to the whole term."""
    return list(accumulate(map(_spelling, PIECE.findall(term))))


class EarlierTerms:
    def __init__(self, digest: Callable[[str], str], stored: Mapping[str, int | None]) -> None:
        """`stored` gives a whole term the id of the last session before it, and its beginnings None."""
        self._digest, self._stored = lru_cache(maxsize=100_000)(digest), stored

    def __bool__(self) -> bool:
        return bool(self._stored)

    def find(self, text: str, session: int | None) -> Iterator[tuple[int, int]]:
        """The longest first. A stored `session` gets only the terms that it had, so it reads the same."""
        pieces = list(PIECE.finditer(text))
        for first, opening in enumerate(pieces):
            key, end = "", None
            for last in range(first, len(pieces)):
                key += _spelling(pieces[last][0])
                if (digest := self._digest(key)) not in self._stored:
                    break
                after = self._stored[digest]
                if after is not None and (session is None or session > after):
                    end = pieces[last].end()
            if end:
                yield opening.start(), end

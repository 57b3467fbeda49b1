"""Finding listed terms. Those of earlier imports and redactions are known only by keyed hashes."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import accumulate

from annotator.formats.masking.patterns import UNSPACED

# A character of a script without spaces, a word, or a sign. A quoted line may wrap between any two.
PIECE = re.compile(rf"{UNSPACED.pattern}|(?:(?!{UNSPACED.pattern})[^\W_])+|[^\s>_]")


def _spelling(piece: str) -> str:
    return f" {piece.casefold()}".replace("’", "'")


def keys_of(terms: Iterable[str]) -> list[list[str]]:
    """What to hash for each term: the first piece, the first two, and so on up to the whole."""
    # A Mac's file names, and text from a PDF, have each accent as a character of its own.
    forms = {unicodedata.normalize(form, term) for term in terms for form in ("NFC", "NFD")}
    return [keys for form in forms if (keys := list(accumulate(map(_spelling, PIECE.findall(form)))))]


class Terms:
    def __init__(self, digest: Callable[[str], str], stored: Mapping[str, int | None]) -> None:
        """`stored` gives a whole term the id of the last session before it, and its beginnings None."""
        self._digest, self._stored = lru_cache(maxsize=100_000)(digest), stored

    @classmethod
    def listed(cls, terms: Iterable[str]) -> "Terms":
        keys = keys_of(terms)
        return cls(str, {key: None for own in keys for key in own} | {own[-1]: 0 for own in keys})

    def __bool__(self) -> bool:
        return bool(self._stored)

    def find(self, text: str, session: int | None = None) -> Iterator[tuple[int, int]]:
        """The longest first. A stored `session` gets only the terms that it had, so it reads the same."""
        pieces = list(PIECE.finditer(text)) if self else []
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

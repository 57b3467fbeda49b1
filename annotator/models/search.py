import unicodedata
import zlib
from collections.abc import Iterator, Sequence
from functools import lru_cache, reduce
from operator import or_
from typing import Any

from django.db import models
from django.db.models.functions import Substr
from django.db.models.lookups import In

from annotator.models.sessions import Session
from modelsvc import corpus

RUN_LENGTH = 4
HEX_DIGITS = 1024
MOST_RUNS_TESTED = 16


class SearchText(models.Model):
    """A session's text, folded, because SQLite ignores case in ASCII only."""

    session = models.OneToOneField(Session, models.CASCADE, primary_key=True, related_name="search")
    speakers = models.TextField()
    # A Bloom filter of every four characters in a row, which rules most sessions out of a search unread.
    runs = models.CharField(max_length=HEX_DIGITS)
    # A line for each message. It comes last, since SQLite reads a row from its start.
    text = models.TextField()

    @classmethod
    def of(cls, messages: Sequence[corpus.Message], **fields: Any) -> "SearchText":
        # No text holds a NUL, and folding leaves it alone.
        words = _folded_words(" \0 ".join([message.text for message in messages]))
        text = " ".join(words).replace("\0", "\n")
        runs = reduce(or_, filter(None, map(_mask, set(words))), 0)
        speakers = cls.fold(" ".join({message.speaker for message in messages}))
        return cls(text=text, runs=f"{runs:0{HEX_DIGITS}x}", speakers=speakers, **fields)

    @property
    def word_count(self) -> int:
        return self.text.count(" ") + 1 - self.text.count("\n")

    @staticmethod
    def fold(text: str) -> str:
        return " ".join(_folded_words(text))

    @staticmethod
    def may_hold(terms: Sequence[str]) -> list[In]:
        """For filtering sessions. Each that holds all these folded terms passes, and few others do."""
        bits = dict.fromkeys(bit for term in terms for word in term.split() for bit in _bits(word))
        return [
            In(
                Substr("search__runs", HEX_DIGITS - bit // 4, 1),
                [f"{digit:x}" for digit in range(16) if digit >> bit % 4 & 1],
            )
            for bit in list(bits)[:MOST_RUNS_TESTED]
        ]


def _folded_words(text: str) -> list[str]:
    return unicodedata.normalize("NFKC", text).casefold().replace("’", "'").split()


def _bits(word: str) -> Iterator[int]:
    for start in range(len(word) - RUN_LENGTH + 1):
        yield zlib.crc32(word[start : start + RUN_LENGTH].encode(errors="replace")) % (HEX_DIGITS * 4)


@lru_cache(maxsize=20_000)
def _mask(word: str) -> int:
    return sum(1 << bit for bit in set(_bits(word)))

"""The corrections between a proposal and a gold coding, and what they would cost in the peers."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from math import inf

# A segment's start and its code.
Marks = Sequence[Sequence[tuple[int, int | None]]]

# The shortest routes found in each, all with the mouse.
GESTURES = {
    "Label Studio": {"recode": 2, "split": 4, "merge": 4, "move": 4},
    "doccano": {"recode": 2, "split": 4, "merge": 4, "move": 6},
}


def corrections(proposed: Marks, gold: Marks) -> Counter[str]:
    """The fewest. Where a boundary changes, the codes on both sides of it are put right at no charge."""
    found: Counter[str] = Counter()
    for offered, wanted in zip(map(dict, proposed), map(dict, gold), strict=True):
        for start, end in pairwise([*sorted(offered.keys() & wanted.keys()), inf]):
            extra, missing = (sum(start < at < end for at in marks) for marks in (offered, wanted))
            moved = min(extra, missing)
            found.update(move=moved, merge=extra - moved, split=missing - moved)
            found["recode"] += not extra and not missing and offered[start] != wanted[start]
    return found


def gestures(peer: str, made: Counter[str]) -> int:
    return sum(price * made[correction] for correction, price in GESTURES[peer].items())

"""Which sessions are worth coding first, judged from their proposals.

Both scores are for each word read, so that a session is not preferred for its length.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import TypeVar

from modelsvc.proposals import ProposedMessage

Code = TypeVar("Code", bound=Hashable)

# The rare codes are the least used ones that together come nearest to this share of all segments.
RARE_SHARE = 0.1
# Added to each session's length, so that one doubtful line alone does not lead the queue.
EXTRA_WORDS = 50


def doubt(messages: Sequence[ProposedMessage], words: int) -> float:
    """The recodings and further splits that the models themselves expect."""
    recodings = sum(1 - s.likeliest[0][1] for message in messages for s in message.segments if s.likeliest)
    splits = sum(chance for message in messages for _, chance in message.splits)
    return (recodings + splits) / (words + EXTRA_WORDS)


def expected_counts(messages: Sequence[ProposedMessage]) -> dict[str, float]:
    """Summed probabilities, since a rare code is often second choice and seldom first."""
    counts: dict[str, float] = defaultdict(float)
    for message in messages:
        for segment in message.segments:
            for code, chance in segment.likeliest:
                counts[code] += chance
    return dict(counts)


def rare_codes(counts: Mapping[Code, float]) -> set[Code]:
    """The least used code is always one."""
    rare: set[Code] = set()
    room = RARE_SHARE * sum(counts.values())
    for code in sorted((code for code in counts if counts[code] > 0), key=counts.__getitem__):
        if counts[code] / 2 > room and rare:
            break
        room -= counts[code]
        rare.add(code)
    return rare


def rarity(expected: Mapping[Code, float], rare: Collection[Code], words: int) -> float:
    """How many segments with a rare code the session is expected to hold."""
    return sum(count for code, count in expected.items() if code in rare) / (words + EXTRA_WORDS)

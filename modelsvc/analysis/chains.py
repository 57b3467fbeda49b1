"""A session as a chain of coded segments, and the pairs that follow one another in it."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import TypedDict

from modelsvc.analysis.turns import ANYONE, roles_of
from modelsvc.corpus import CodeRoles, Coding, Session

NOTHING = -1
SAME = "same "
DIRECTIONS = {
    "provider-client": "Provider, then client",
    "client-provider": "Client, then provider",
    "across": "One speaker, then another",
    "same": "The same speaker twice",
    "all": "Any speakers",
}


class Chain(TypedDict):
    """Segments without a code are passed over. Speakers are numbers, so it holds no names."""

    codes: list[str]
    speakers: list[int]
    # Each speaker's role, or ANYONE.
    sides: list[str]
    # (link, the link that it replies to), where that is not simply the one before.
    replies: list[list[int]]


def chain_of(session: Session, coding: Coding, code_roles: CodeRoles) -> Chain:
    roles = roles_of(session, coding, code_roles)
    numbers = {speaker: number for number, speaker in enumerate(roles)}
    starts = [(segment.message, segment.start) for segment in coding.segments]
    coded = [(at, segment) for at, segment in enumerate(coding.segments) if segment.code]
    links = {at: link for link, (at, _) in enumerate(coded)}
    replies = []
    for link, (_, segment) in enumerate(coded):
        if segment.reply_to:
            earlier = links.get(bisect_right(starts, segment.reply_to) - 1, NOTHING)
            if earlier < link - 1:
                replies.append([link, earlier])
    return {
        "codes": [segment.code or "" for _, segment in coded],
        "speakers": [numbers[session.messages[segment.message].speaker] for _, segment in coded],
        "sides": [role or ANYONE for role in roles.values()],
        "replies": replies,
    }


def pairs(chain: Chain, lag: int, direction: str) -> Iterator[tuple[int, int]]:
    """The places of each pair that goes in this direction."""
    speakers, kinds = chain["speakers"], kinds_of(chain)
    wanted = {between for between, kind in kinds.items() if goes(kind, direction)}
    return ((a, b) for a, b in steps(chain, lag) if (speakers[a], speakers[b]) in wanted)


def steps(chain: Chain, lag: int) -> list[tuple[int, int]]:
    """Each link with the one `lag` steps before it. A step back follows a reply link where there is one."""
    length = len(chain["codes"])
    if not chain["replies"]:
        return list(zip(range(length - lag), range(lag, length), strict=True))
    before = list(range(-1, length - 1))
    for link, earlier in chain["replies"]:
        before[link] = earlier
    reached = before
    for _ in range(lag - 1):
        reached = [NOTHING if link == NOTHING else before[link] for link in reached]
    return [(given, target) for target, given in enumerate(reached) if given != NOTHING]


def kinds_of(chain: Chain) -> dict[tuple[int, int], str]:
    """For each two speakers, their roles and whether they are one person."""
    present, sides = set(chain["speakers"]), chain["sides"]
    return {(a, b): SAME + sides[a] if a == b else f"{sides[a]}-{sides[b]}" for a in present for b in present}


def goes(kind: str, direction: str) -> bool:
    return direction in ("all", kind, "same" if kind.startswith(SAME) else "across")


class Alphabet:
    """Spells a chain with a letter for each code, so that a database can look for a pair in it."""

    # Clear of every character that means something in a pattern.
    FIRST = 0x100
    # For a chain with reply links, whose pairs do not lie at a fixed distance.
    ANY_PAIR = "@"

    def __init__(self, codes: Iterable[str]) -> None:
        self._letters = {code: chr(self.FIRST + number) for number, code in enumerate(codes)}

    def spelt(self, chain: Chain) -> str:
        return self.ANY_PAIR if chain["replies"] else "".join(self._letters[code] for code in chain["codes"])

    def pattern(self, givens: Iterable[str], targets: Iterable[str], lag: int) -> str:
        """It finds such a pair in a spelling, whoever its speakers are."""
        first, then = ("".join(self._letters[code] for code in codes) for codes in (givens, targets))
        return f"[{first}].{{{lag - 1}}}[{then}]"

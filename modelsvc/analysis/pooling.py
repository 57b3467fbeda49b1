"""How often each code follows each, over many sessions. Sessions can be added and taken out again."""

from collections import Counter
from collections.abc import Iterable, Mapping

from modelsvc.analysis.chains import Chain, goes, kinds_of, steps

LAGS = range(1, 11)

# The pairs at one lag, by the kind of their speakers, their first code and their second.
Pooled = dict[str, dict[str, dict[str, int]]]


def add(pooled: Pooled, chains: Iterable[Chain], lag: int, times: int = 1) -> None:
    """No pair lies across two sessions. With -1 for `times`, it takes out chains that were added."""
    found: Counter[tuple[str, str, str]] = Counter()
    for chain in chains:
        codes, speakers, kinds = chain["codes"], chain["speakers"], kinds_of(chain)
        found.update([(kinds[speakers[a], speakers[b]], codes[a], codes[b]) for a, b in steps(chain, lag)])
    for (kind, given, target), number in found.items():
        row = pooled.setdefault(kind, {}).setdefault(given, {})
        row[target] = row.get(target, 0) + times * number
        if not row[target]:
            del row[target]


def transitions(
    pools: Iterable[Pooled], direction: str, groups: Mapping[str, str]
) -> Counter[tuple[str, str]]:
    """A code outside the `groups` stands for itself."""
    found: Counter[tuple[str, str]] = Counter()
    for rows in (rows for pooled in pools for kind, rows in pooled.items() if goes(kind, direction)):
        for given, row in rows.items():
            for target, number in row.items():
                found[groups.get(given, given), groups.get(target, target)] += number
    return found

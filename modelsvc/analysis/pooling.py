"""How often each code follows each, over many sessions. Sessions can be added and taken out again."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from modelsvc.analysis.chains import Chain, goes, kinds_of, steps
from modelsvc.analysis.sequences import Sums

LAGS = range(1, 11)
# Expectations and variances are kept as whole millionths, so that taking a session out leaves nothing of it.
SCALE = 10**6

# By first label and second: the `Sums`.
Table = dict[str, dict[str, list[int]]]
# The tables at one lag: by "codes" or "groups", then by the kind of the pairs' speakers.
Pooled = dict[str, dict[str, Table]]
Pairs = Counter[tuple[str, str]]


class Part(NamedTuple):
    """What is to be counted. A reader needs only one table, which is quicker."""

    lag: int
    # For "codes" and "groups", or one of them: each code's label. A code without one stands for itself.
    labels: Mapping[str, Mapping[str, str]]
    direction: str = "all"


def everything(groups: Mapping[str, str]) -> list[Part]:
    return [Part(lag, {"codes": {}, "groups": groups} if groups else {"codes": {}}) for lag in LAGS]


def add(pooled: Pooled, chains: Iterable[Chain], part: Part, times: int = 1) -> None:
    """With -1 for `times`, it takes out chains that were added."""
    tables = [(pooled.setdefault(by, {}), groups) for by, groups in part.labels.items()]
    for chain in chains:
        for kind, pairs in _pairs_by_kind(chain, part).items():
            for by_kind, groups in tables:
                _add_stratum(
                    by_kind.setdefault(kind, {}), _grouped(pairs, groups) if groups else pairs, times
                )


def _pairs_by_kind(chain: Chain, part: Part) -> dict[str, Pairs]:
    codes, speakers = chain["codes"], chain["speakers"]
    kinds = {between: kind for between, kind in kinds_of(chain).items() if goes(kind, part.direction)}
    found = defaultdict(list)
    for a, b in steps(chain, part.lag):
        if kind := kinds.get((speakers[a], speakers[b])):
            found[kind].append((codes[a], codes[b]))
    return {kind: Counter(pairs) for kind, pairs in found.items()}


def _grouped(pairs: Pairs, groups: Mapping[str, str]) -> Pairs:
    found: Pairs = Counter()
    for (given, target), number in pairs.items():
        found[groups.get(given, given), groups.get(target, target)] += number
    return found


def _add_stratum(table: Table, pairs: Pairs, times: int) -> None:
    """The mean and variance of each count, were the second codes dealt to the first at random."""
    rows: dict[str, int] = defaultdict(int)
    columns: dict[str, int] = defaultdict(int)
    for (given, target), number in pairs.items():
        rows[given] += number
        columns[target] += number
    n, weight = pairs.total(), times * SCALE
    shares = [
        (label, weight * c / n, weight * c * (n - c) / (n * n * max(n - 1, 1)))
        for label, c in columns.items()
    ]
    for given, r in rows.items():
        row, spread = table.setdefault(given, {}), r * (n - r)
        for target, mean, variance in shares:
            sums = row.get(target) or row.setdefault(target, [0, 0, 0])
            sums[1] += int(r * mean)
            sums[2] += int(spread * variance)
    for (given, target), number in pairs.items():
        table[given][target][0] += times * number


def transitions(pools: Iterable[Pooled], direction: str, by: str) -> dict[tuple[str, str], Sums]:
    """For each two labels that some session has in a pair's first place and in a pair's second."""
    found: dict[tuple[str, str], list[int]] = defaultdict(lambda: [0, 0, 0])
    for table in (table for pooled in pools for kind, table in pooled[by].items() if goes(kind, direction)):
        for given, row in table.items():
            for target, sums in row.items():
                found[given, target] = [a + b for a, b in zip(found[given, target], sums, strict=True)]
    return {
        cell: Sums(n, mean / SCALE, variance / SCALE) for cell, (n, mean, variance) in found.items() if mean
    }

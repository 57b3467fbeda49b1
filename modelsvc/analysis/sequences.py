"""Lag sequential statistics. Each cell is judged on its own two-by-two table, against all the other pairs."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from math import copysign, erfc, exp, lgamma, sqrt
from typing import NamedTuple

Z_95 = 1.959963984540054
LEVEL = 0.05
# Below this expected count, the normal curve is a poor guide, so the p-value is exact instead.
SPARSE_BELOW = 5


class Sums(NamedTuple):
    """A cell's count, and what each session's own rates of the two codes lead one to expect of it."""

    observed: int
    mean: float
    variance: float

    @property
    def residual(self) -> float:
        """Mantel and Haenszel's, with their correction for continuity."""
        excess = self.observed - self.mean
        return copysign(max(abs(excess) - 0.5, 0), excess) / sqrt(self.variance) if self.variance else 0


@dataclass(slots=True)
class Cell:
    given: str
    target: str
    count: int
    # Of the target after the given, and of the target after anything else.
    probability: float
    otherwise: float | None
    expected: float
    sparse: bool
    residual: float | None = None
    within_residual: float | None = None
    odds_ratio: float | None = None
    low: float | None = None
    high: float | None = None
    yules_q: float | None = None
    p: float | None = None
    corrected_p: float | None = None

    @property
    def stands_out(self) -> bool:
        return self.corrected_p is not None and self.corrected_p < LEVEL

    @property
    def strength(self) -> float | None:
        """What a heat map shows. A sparse cell's Q swings to either end by chance."""
        return self.yules_q if self.stands_out or not self.sparse else None


@dataclass(frozen=True)
class Sequences:
    givens: list[str]
    targets: list[str]
    # Row by row.
    cells: list[Cell]
    total: int
    tests: int

    @property
    def rows(self) -> list[tuple[str, list[Cell]]]:
        width = len(self.targets)
        return [(given, self.cells[n * width : (n + 1) * width]) for n, given in enumerate(self.givens)]


def analyse(
    sums: Mapping[tuple[str, str], Sums], order: Iterable[str], roles: Mapping[str, str | None] = {}
) -> Sequences:
    """`order` lists every label, in the order for rows and columns.

    Give `roles` when the first code's role settles the second's. If every row has one, each is judged
    among the rows of its own role: pairs that cannot occur would make all the others look frequent.
    """
    counts = {cell: own.observed for cell, own in sums.items() if own.observed}
    rows: Counter[str] = Counter()
    columns: dict[str | None, Counter[str]] = defaultdict(Counter)
    role_of = roles if all(roles.get(given) for given, _ in counts) else {}
    for (given, target), number in counts.items():
        rows[given] += number
        columns[role_of.get(given)][target] += number
    labels, total = list(dict.fromkeys(order)), rows.total()
    givens = [x for x in labels if rows[x]]
    targets = [x for x in labels if any(own[x] for own in columns.values())]
    cells = []
    for g in givens:
        own = columns[role_of.get(g)]
        among = own.total()
        cells += [_cell(g, t, counts.get((g, t), 0), rows[g], own[t], among) for t in targets]
    for cell in cells:
        _test_within_sessions(cell, sums.get((cell.given, cell.target), Sums(0, 0, 0)))
    tested = sorted(((cell.p, cell) for cell in cells if cell.p is not None), key=lambda pair: pair[0])
    # Holm's correction, which holds however the cells depend on one another.
    floor = 0.0
    for rank, (p, cell) in enumerate(tested):
        cell.corrected_p = floor = max(floor, min(1, p * (len(tested) - rank)))
    return Sequences(givens, targets, cells, total, len(tested))


def _cell(given: str, target: str, a: int, row: int, column: int, total: int) -> Cell:
    b, c, d = row - a, column - a, total - row - column + a
    expected = row * column / total
    sparse = min(row, total - row) * min(column, total - column) / total < SPARSE_BELOW
    cell = Cell(given, target, a, a / row, c / (c + d) if c + d else None, expected, sparse)
    if not column or total in (row, column):
        return cell
    cell.residual = (a - expected) / sqrt(expected * (1 - row / total) * (1 - column / total))
    cell.yules_q = (a * d - b * c) / (a * d + b * c)
    # Haldane and Anscombe's half keeps the ratio finite when a count is 0.
    w, x, y, z = (n + 0.5 * (0 in (a, b, c, d)) for n in (a, b, c, d))
    spread = exp(Z_95 * sqrt(1 / w + 1 / x + 1 / y + 1 / z))
    cell.odds_ratio = w * z / (x * y)
    cell.low, cell.high = cell.odds_ratio / spread, cell.odds_ratio * spread
    cell.p = _exact_p(a, b, c, d) if sparse else erfc(abs(cell.residual) / sqrt(2))
    return cell


def _test_within_sessions(cell: Cell, sums: Sums) -> None:
    """Two codes that are common in the same sessions look linked once the sessions are pooled.

    So a link has to hold within sessions too. That test alone would not do: in a short session, the same
    segments make the rows and the columns, which biases it against a code's repeating.
    """
    if cell.p is not None and cell.residual is not None:
        cell.within_residual = sums.residual
        agrees = cell.within_residual * cell.residual > 0
        cell.p = max(cell.p, erfc(abs(cell.within_residual) / sqrt(2))) if agrees else 1.0


def _exact_p(a: int, b: int, c: int, d: int) -> float:
    """Twice the tail of Fisher's test. SciPy has it, but is too slow to load for a page."""
    if a * d < b * c:
        a, b, c, d = b, a, d, c
    margins = sum(lgamma(n + 1) for n in (a + b, c + d, a + c, b + d))
    tail = term = exp(margins - sum(lgamma(n + 1) for n in (a, b, c, d, a + b + c + d)))
    while term > tail * 1e-15:
        term *= b * c / ((a + 1) * (d + 1))
        tail += term
        a, b, c, d = a + 1, b - 1, c - 1, d + 1
    return min(1, 2 * tail)

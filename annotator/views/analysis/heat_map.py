"""The cells of the table of what follows what. A template is slow over thousands of them."""

from bisect import bisect
from collections.abc import Iterator
from urllib.parse import quote

from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

from modelsvc.analysis.sequences import Cell, Sequences

# The sizes of Yule's Q at which a cell's colour deepens.
HEAT_STEPS = (0.1, 0.3, 0.6)


def rows(found: Sequences, examples_url: str) -> Iterator[tuple[str, SafeString]]:
    """Each row's label and cells. Users' text gets into the cells only percent-encoded, in their links."""
    targets = [quote(target) for target in found.targets]
    for given, cells in found.rows:
        start = escape(f"{examples_url}&first={quote(given)}&then=")
        written = (_cell(cell, start + target) for cell, target in zip(cells, targets, strict=True))
        yield given, mark_safe("".join(written))


def _cell(cell: Cell, link: str) -> str:
    content = f'<a href="{link}">{_text(cell)}</a>' if cell.count else _text(cell)
    return f'<td class="{_style(cell)}">{content}</td>'


def _style(cell: Cell) -> str:
    styles = ["sparse"] * cell.sparse + ["clear"] * cell.stands_out
    if cell.strength and (step := bisect(HEAT_STEPS, abs(cell.strength))):
        styles.append(f"{'heat' if cell.strength > 0 else 'cold'}-{step}")
    return " ".join(styles)


def _text(cell: Cell) -> str:
    arrow = (" ↑" if cell.count > cell.expected else " ↓") * cell.stands_out
    if cell.sparse:
        return f"({cell.count:,}){arrow}" if cell.count or arrow else ""
    return f"{cell.count:,}{arrow}"

"""Figures as Markdown."""

from collections.abc import Iterable, Sequence


def print_rows(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """The first column names the row, and the others hold figures. Short rows are filled out."""
    lines = [header, ["---", *["---:"] * (len(header) - 1)], *rows]
    print(*(f"| {' | '.join([*row, *[''] * (len(header) - len(row))])} |" for row in lines), "", sep="\n")

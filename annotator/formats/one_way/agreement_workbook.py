"""The reliability report as an Excel workbook: a summary, a sheet for each table, and the matrix."""

from collections.abc import Iterator, Mapping

from annotator.formats.tables import xlsx
from modelsvc.agreement import wording
from modelsvc.agreement.shapes import Report, Statistic
from modelsvc.agreement.tables import Row, Table, tables

CONFUSION_NOTE = (
    "How often one coder chose the row’s code and another the column’s, over all pairs of coders."
)

Cell = str | int | float | None


def workbook_bytes(report: Report, basis: str, names: Mapping[str, str]) -> bytes:
    return b"".join(xlsx.Workbook().chunks(_sheets(report, basis, names)))


def _sheets(report: Report, basis: str, names: Mapping[str, str]) -> Iterator[tuple[str, xlsx.Report]]:
    figures = wording.bases(report)[basis]
    summary: list[Row] = [
        {"Agreement on": h.title, "Measure": h.measure, "Value": h.statistic, "In words": h.sentence}
        for h in wording.headlines(figures)
    ]
    yield _sheet(Table("Summary", " ".join(wording.cautions(report, basis)), summary))
    yield "Methods", xlsx.Report(wording.methods(report, basis), [], [])
    yield from map(_sheet, tables(report, basis, names))
    if codes := [row["code"] for row in figures["by_code"]]:
        counts = {frozenset(cell["codes"]): cell["count"] for cell in figures["confusion"]}
        rows: list[list[Cell]] = [[a, *(counts.get(frozenset((a, b))) for b in codes)] for a in codes]
        yield "Confusion matrix", xlsx.Report(CONFUSION_NOTE, ["Code", *codes], rows)


def _sheet(table: Table) -> tuple[str, xlsx.Report]:
    rows = [dict(_flat(row)) for row in table.rows]
    return table.title, xlsx.Report(table.note, list(rows[0]), [list(map(row.get, rows[0])) for row in rows])


def _flat(row: Row) -> Iterator[tuple[str, Cell]]:
    """A statistic takes three columns, and what there is to say about the row's statistics a last one."""
    statistics: list[Statistic] = []
    for heading, value in row.items():
        if isinstance(value, dict):
            statistics.append(value)
            yield heading, value["value"]
            yield f"{heading} 95% low", value["low"]
            yield f"{heading} 95% high", value["high"]
        else:
            yield heading, value
    if statistics:
        yield "Notes", " ".join(dict.fromkeys(filter(None, map(wording.footnote, statistics)))) or None

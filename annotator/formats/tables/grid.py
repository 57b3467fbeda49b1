"""A table that can be written as CSV or as a sheet of a workbook."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from annotator.formats.context import Context
from annotator.formats.tables.spreadsheet import csv_bytes
from modelsvc.corpus import Session

META, RATING = "meta:", "rating:"


class Grid(NamedTuple):
    header: Sequence[str]
    # Each row's cells by heading. A missing one, or None, is empty.
    rows: Iterable[Mapping[str, Any]]

    def cells(self) -> Iterator[list[Any]]:
        return (list(map(row.get, self.header)) for row in self.rows)

    def csv(self) -> Iterator[bytes]:
        return csv_bytes(self.header, self.cells())


def session_columns(context: Context) -> list[str]:
    return ["session", *(META + field for field in context.meta_fields)]


def session_cells(session: Session) -> dict[str, Any]:
    return {"session": session.id} | {META + field: value for field, value in session.meta.items()}

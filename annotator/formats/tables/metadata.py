"""A sheet with a row for each session: its id, and the fields to filter and compare it by."""

import re
from typing import BinaryIO, NamedTuple

from annotator.formats import limits
from annotator.formats.containers.archives import plain_files
from annotator.formats.errors import FormatError, located, quoted
from annotator.formats.source import Source
from annotator.formats.tables.columns import HEADINGS
from annotator.formats.tables.spreadsheet import Table, find_table
from annotator.formats.validity import check_name, check_text
from annotator.formats.values.spelling import usual_spellings

# The surest first.
ID_HEADINGS = (*HEADINGS["session"], "id", *HEADINGS["participant"])


class Described(NamedTuple):
    line: int
    session: str
    fields: dict[str, str]


def read_metadata(name: str, stream: BinaryIO) -> list[Described]:
    for source in plain_files(name, stream):
        table, column = _table(source)
        return _rows(table, column)
    raise FormatError(name, None, "The archive holds no sheet.")


def _table(source: Source) -> tuple[Table, int]:
    def id_column(keys: list[str]) -> int | None:
        fitting = (n for pattern in ID_HEADINGS for n, key in enumerate(keys) if re.fullmatch(pattern, key))
        return next(fitting, None) if sum(map(bool, keys)) > 1 else None

    table = find_table(source, lambda keys: id_column(keys) is not None)
    if table is None:
        raise source.error("No row is a header with a “session” column and at least one other. Add one.")
    table.refuse_repeats(filter(None, table.keys))
    return table, id_column(table.keys) or 0


def _rows(table: Table, column: int) -> list[Described]:
    rows = [(line, [cell.strip() for cell in cells]) for line, cells in table.rows()]
    fields = {n: heading.removeprefix("meta:") for n, heading in enumerate(table.headings) if n != column}
    spellings = {n: usual_spellings(cells[n] for _, cells in rows) for n in fields}
    described = []
    for line, cells in rows:
        with located(table.source.name, line):
            check_name(f"The column {quoted(table.headings[column])}", cells[column], limits.ID_CHARACTERS)
            values = {field: spellings[n][cells[n]] for n, field in fields.items() if cells[n]}
            for field, value in values.items():
                check_name(f"The heading above {quoted(value)}", field, limits.ID_CHARACTERS)
                check_text(f"The field {quoted(field)}", value)
        described.append(Described(line, cells[column], values))
    return described

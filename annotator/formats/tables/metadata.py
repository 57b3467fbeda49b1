"""A sheet with a row for each session: its id, and the fields to filter and compare it by."""

import re
from typing import BinaryIO, NamedTuple

from annotator.formats import limits
from annotator.formats.containers.archives import plain_files
from annotator.formats.errors import located, quoted
from annotator.formats.source import Source
from annotator.formats.tables.columns import HEADINGS
from annotator.formats.tables.spreadsheet import Table, find_tables
from annotator.formats.validity import check_name, check_text
from annotator.formats.values.spelling import usual_spellings

# The surest first.
ID_HEADINGS = (*HEADINGS["session"], "id", "(record|study)_?id", *HEADINGS["participant"])


class Described(NamedTuple):
    file: str
    line: int
    session: str
    fields: dict[str, str]


def read_metadata(name: str, stream: BinaryIO) -> list[Described]:
    """The rows of every sheet that has a header, in a file or in each file of an archive."""
    return [row for source in plain_files(name, stream) for table in _tables(source) for row in _rows(table)]


def _tables(source: Source) -> list[Table]:
    if tables := find_tables(source, lambda keys: bool(_id_columns(keys)) and sum(map(bool, keys)) > 1):
        return tables
    raise source.error("No row is a header with a “session” column and at least one other. Add one.")


def _id_columns(keys: list[str]) -> list[int]:
    return [n for pattern in ID_HEADINGS for n, key in enumerate(keys) if re.fullmatch(pattern, key)]


def _rows(table: Table) -> list[Described]:
    table.refuse_repeats(filter(None, table.keys))
    column = _id_columns(table.keys)[0]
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
        described.append(Described(table.source.name, line, cells[column], values))
    return described

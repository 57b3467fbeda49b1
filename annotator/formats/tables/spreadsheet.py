"""CSV as spreadsheets open it, and tables as they and people save them."""

import codecs
import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, repeat

from annotator.formats import limits
from annotator.formats.errors import Invalid, quoted
from annotator.formats.source import Source
from annotator.formats.tables.xlsx_cells import Sheet, is_workbook, read_sheets

# A spreadsheet would run these as formulas. Apostrophes count too, so that the guard can be undone.
FORMULA = re.compile(r"'*(\s*[=+\-@＝＋－＠]|[\t\r])")
SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar"}
LINE = re.compile(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n")
LINES_ABOVE_HEADER = 30
HEADER_LINES = 20
YES = {"yes", "y", "true", "1", "x"}
NO = {"no", "n", "false", "0", ""}

HeaderTest = Callable[[list[str]], bool]

csv.field_size_limit(limits.WHOLE_BYTES)


def csv_bytes(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[bytes]:
    """A CSV that Excel opens as UTF-8, with no text taken for a formula. None is an empty cell."""
    yield codecs.BOM_UTF8
    lines = chain([header], rows)
    while batch := list(islice(lines, 500)):
        buffer = io.StringIO()
        csv.writer(buffer).writerows(
            [f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell for cell in row]
            for row in batch
        )
        yield buffer.getvalue().encode()


def _unguarded(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and FORMULA.match(cell) else cell


def column_key(heading: str) -> str:
    """One spelling for “Speaker ID”, “speakerId” and “speaker-id”."""
    return "_".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", heading).casefold()))


def yes_or_no(heading: str, cell: str) -> bool:
    answer = cell.strip().casefold()
    if answer not in YES | NO:
        raise Invalid(f"The column {quoted(heading)} holds {quoted(cell)}. Write yes, or leave it empty.")
    return answer in YES


def whole_number(heading: str, cell: str) -> int:
    if not (match := re.fullmatch(r"\s*(-?\d{1,15})([.,]0{1,2})?\s*", cell)):
        raise Invalid(f"The column {quoted(heading)} holds {quoted(cell)}. It must be a whole number.")
    return int(match[1])


@dataclass(frozen=True)
class Table:
    source: Source
    separator: str
    # Whether a space follows each separator, as in a table typed by hand.
    spaced: bool
    line: int
    headings: list[str]
    keys: list[str]
    sheet: Sheet | None = None

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row below the header, with its line, and with one cell for each heading."""
        width = len(self.headings)
        for count, (line, cells) in enumerate(self._records(), 1):
            if count * width > limits.CELLS:
                raise self.source.error(f"The table has over {limits.CELLS:,} cells. Split it up.")
            if not any(map(str.strip, cells)) or self._is_header(cells):
                continue
            if any(map(str.strip, cells[width:])):
                raise self.source.error(
                    f"The row has {len(cells)} cells, but the header has {width}. Put double quotes "
                    f"around any text that holds a {SEPARATORS[self.separator]}, "
                    "or give the extra column a heading.",
                    line,
                )
            # A workbook's cells are typed, so they need no guard against formulas.
            own = cells[:width] if self.sheet else map(_unguarded, cells[:width])
            yield line, [*own, *[""] * (width - len(cells))]

    def _is_header(self, cells: Sequence[str]) -> bool:
        """It comes again where tables were pasted below one another."""
        return all(
            _heading(cell) == heading
            for cell, heading in zip(chain(cells, repeat("")), self.headings, strict=False)
        )

    def _records(self) -> Iterator[tuple[int, list[str]]]:
        if self.sheet:
            yield from enumerate(self.sheet.rows[self.line :], self.line + 1)
            return
        # A table copied from a chat or a web page may end with its code fence.
        text = self.source.text.rstrip("\r\n\x1a").removesuffix("\n```")
        lines = islice((match[0] for match in LINE.finditer(text)), self.line, None)
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=self.spaced, strict=True)
        line = self.line + 1
        try:
            for cells in reader:
                yield line, cells
                line = self.line + reader.line_num + 1
        except csv.Error:
            raise self.source.error(
                "A double quote opens a cell here, but does not close it at its end. Put quotes around the "
                'whole cell and double those inside it (""), or save the file from a spreadsheet.',
                line,
            ) from None

    def named_rows(self) -> Iterator[tuple[int, dict[str, str]]]:
        """The rows by column key, for tables whose column names are fixed."""
        for line, cells in self.rows():
            yield line, dict(zip(self.keys, cells, strict=True))

    def refuse_repeats(self, keys: Iterable[str]) -> None:
        for key in keys:
            if self.keys.count(key) > 1:
                raise self.source.error(f"Two columns are called {quoted(key)}. Rename one.", self.line)


def find_table(source: Source, is_header: HeaderTest) -> Table | None:
    return next(iter(find_tables(source, is_header)), None)


def find_tables(source: Source, is_header: HeaderTest) -> list[Table]:
    """In a text, or in each sheet, the table under the first line whose column keys pass the test."""
    sheets = sheets_of(source)
    if sheets is None:
        return list(islice(_text_tables(source, is_header), 1))
    found = [(sheet.name, table) for sheet in sheets if (table := _sheet_table(source, sheet, is_header))]
    if len(found) == 1:
        return [found[0][1]]
    # Each sheet is then like a file of its own.
    return [
        replace(
            table, source=replace(source, name=f"{source.name}, sheet {name}", title=f"{source.title}-{name}")
        )
        for name, table in found
    ]


def _text_tables(source: Source, is_header: HeaderTest) -> Iterator[Table]:
    lines = list(islice(io.StringIO(source.text[: limits.MB], newline=""), LINES_ABOVE_HEADER + HEADER_LINES))
    for above, line in enumerate(lines[: LINES_ABOVE_HEADER + 1]):
        for separator in sorted(SEPARATORS, key=line.count, reverse=True):
            # A heading that was wrapped in its cell goes on in the next line.
            reader = csv.reader(lines[above:], delimiter=separator, skipinitialspace=True)
            cells = next(reader)
            if len(cells) <= limits.COLUMNS and is_header(keys := _keys(cells)):
                headings = [_heading(_unguarded(cell)) for cell in cells]
                spaced = line.count(f"{separator} ") >= len(cells) - 1
                yield Table(source, separator, spaced, above + reader.line_num, headings, keys)


def _keys(cells: Sequence[str]) -> list[str]:
    return [column_key(cell[:200]) for cell in cells]


def _heading(cell: str) -> str:
    return " ".join(map(str.strip, LINE.findall(cell))).strip()


def sheets_of(source: Source) -> list[Sheet] | None:
    """None unless the file is a workbook."""
    if source.sheets is None and is_workbook(source):
        source.sheets = read_sheets(source)
    return source.sheets


def _sheet_table(source: Source, sheet: Sheet, is_header: HeaderTest) -> Table | None:
    for number, cells in enumerate(sheet.rows[: LINES_ABOVE_HEADER + 1], 1):
        if is_header(keys := _keys(cells)):
            return Table(source, ",", False, number, list(map(_heading, cells)), keys, sheet)
    return None

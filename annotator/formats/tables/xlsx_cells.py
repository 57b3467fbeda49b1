"""The cells of an Excel workbook, as the text that saving it as CSV would give."""

import io
import re
import zipfile
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from typing import Any, NamedTuple

from annotator.formats import limits
from annotator.formats.containers.archives import DAMAGE, part_names, read_part
from annotator.formats.source import Source

# A cell with something in it. One that only has a colour closes its own tag.
FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br=["\']([A-Z]{1,9})(\d{1,12})["\'][^>]*(?<!/)>')
# Excel makes this of typed words that start with a dash, and the library would give an empty cell.
NAME_ERROR = re.compile(rb'<c r="(\w{2,12})"[^<>]* t="e"[^<>]*>(?:<f[^<>]*>[^<]*(?:</f>)?)?<v>#NAME\?')
TAKEN_FOR_FORMULA = (
    "shows #NAME?, because Excel took its words for a formula. Type them again, with an apostrophe in front."
)
LONGEST_FILLED_DOWN = 100
# A number format that shows a time without its seconds: two built-in ones, or the workbook's own.
SHORT_TIME = re.compile(rb'numFmtId="(18|20)"|formatCode="[^"dy]*h]?:mm(?!:s)', re.IGNORECASE)


class Sheet(NamedTuple):
    name: str
    rows: list[list[str]]


def is_workbook(source: Source) -> bool:
    return "xl/workbook.xml" in part_names(source)


def read_sheets(source: Source) -> list[Sheet]:
    """The visible sheets that have something in them."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    data = source.whole()
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        _check_cells(source, archive)
        styles = (
            read_part(source, archive, part)
            for part in archive.infolist()
            if part.filename == "xl/styles.xml"
        )
        short_times = any(map(SHORT_TIME.search, styles))
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [
            Sheet(about.name, _rows(book.get_sheet_by_name(about.name, load_merged_cells=True), short_times))
            for about in book.sheets_metadata
            if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible
        ]
    except BaseException as error:
        # A panic in the library's Rust code arrives as a BaseException whose class cannot be imported.
        if (
            not isinstance(error, (*DAMAGE, CalamineError, RuntimeError))
            and "Panic" not in type(error).__name__
        ):
            raise
        raise source.error("The workbook is damaged. Open it in Excel, and save it again.") from None
    return [sheet for sheet in sheets if sheet.rows]


def _check_cells(source: Source, archive: zipfile.ZipFile) -> None:
    """The library makes room for every cell up to the furthest one, so that is measured first."""
    if sum(member.file_size for member in archive.infolist()) > limits.UNPACKED_BYTES:
        raise source.error(
            f"The workbook unpacks to over {limits.UNPACKED_BYTES // limits.MB} MB. Split it up."
        )
    cells = 0
    for member in archive.infolist():
        columns, height, rest = {b"A"}, 0, b""
        with archive.open(member) as part:
            while block := part.read(limits.MB):
                if b"#NAME?" in rest + block and (lost := NAME_ERROR.search(rest + block)):
                    raise source.error(f"The cell {lost[1].decode()} {TAKEN_FOR_FORMULA}")
                found = FILLED_CELL.findall(rest + block)
                columns.update(column for column, _ in found)
                height, rest = max([height, *(int(row) for _, row in found)]), block[-500:]
        width = max(sum((c - 64) * 26**n for n, c in enumerate(reversed(column))) for column in columns)
        cells += width * height
        if width > limits.COLUMNS or cells > limits.WORKBOOK_CELLS:
            raise source.error(
                f"The workbook has over {limits.COLUMNS:,} columns or {limits.WORKBOOK_CELLS:,} cells. "
                "Delete any stray cell far from the table, or split it up."
            )


def _rows(sheet: Any, short_times: bool) -> list[list[str]]:
    rows = sheet.to_python(skip_empty_area=False) if sheet.end else []
    # A session or a speaker is often written once, in a cell merged down over its rows.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        if top < len(rows) and left < len(rows[top]) and len(str(rows[top][left])) <= LONGEST_FILLED_DOWN:
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    columns = (_column(values, short_times) for values in zip(*rows, strict=True))
    return [list(row) for row in zip(*columns, strict=True)]


def _column(values: Sequence[Any], short_times: bool) -> list[str]:
    # Excel takes a typed 1:05 for hours and minutes, and shows it as typed. Here it is what was typed.
    times = (value for value in values if isinstance(value, time | timedelta))
    has_seconds = not short_times or any(_seconds(value) % 60 for value in times)
    return [value if isinstance(value, str) else _text(value, has_seconds) for value in values]


def _seconds(value: time | timedelta) -> float:
    if isinstance(value, time):
        value = datetime.combine(date.min, value) - datetime.min
    return round(value.total_seconds(), 3)


def _text(value: Any, has_seconds: bool) -> str:
    if isinstance(value, time | timedelta):
        minutes, seconds = divmod(_seconds(value), 60)
        clock = f"{minutes // 60:.0f}:{minutes % 60:02.0f}"
        return f"{clock}:{seconds:06.3f}".removesuffix(".000") if has_seconds else clock
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, bool):
        return str(value).upper()
    return f"{value:.15g}" if isinstance(value, float) else str(value)

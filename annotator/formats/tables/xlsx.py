"""An Excel workbook, sent row by row. The libraries keep all of it in memory or in files on the server."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from html import escape
from itertools import chain, count, islice, product
from string import ascii_uppercase
from typing import Any, NamedTuple

from annotator.formats.containers.zipping import Content, zipped_paths
from annotator.formats.tables.grid import Grid

SHEET_ROWS = 1_048_576
CELL_CHARACTERS = 32_767
WIDE_COLUMNS = {
    "text": 70,
    "note": 30,
    "memo": 40,
    "name": 30,
    "definition": 70,
    "examples": 50,
    "About": 110,
}
# Excel spells these _x000D_ and so on, and then so must spell text that looks like that.
ENCODED = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")

DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
SCHEMAS = "http://schemas.openxmlformats.org"
MAIN = f"{SCHEMAS}/spreadsheetml/2006/main"
RELATIONS = f"{SCHEMAS}/officeDocument/2006/relationships"
PART_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
CONTENT_TYPE = f"{PART_TYPE}.sheet"
PLAIN, TEXT, WRAPPED, HEADING, DECIMAL = range(5)
NOTE_COLUMNS, NOTE_CHARACTERS_A_LINE = "A2:H2", 90
# Number format 49 is “Text”, which keeps “=1+1” and “007” as they are, even when the cell is edited.
STYLES = f"""{DECLARATION}<styleSheet xmlns="{MAIN}">
<numFmts count="1"><numFmt numFmtId="164" formatCode="0.000"/></numFmts>
<fonts count="2"><font><sz val="11"/><name val="Calibri"/></font>
<font><b/><sz val="11"/><name val="Calibri"/></font></fonts>
<fills count="2"><fill><patternFill patternType="none"/></fill>
<fill><patternFill patternType="gray125"/></fill></fills>
<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>
<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>
<cellXfs count="5">
<xf numFmtId="0" fontId="0" xfId="0" applyAlignment="1"><alignment vertical="top"/></xf>
<xf numFmtId="49" fontId="0" xfId="0" applyNumberFormat="1" applyAlignment="1">
<alignment vertical="top"/></xf>
<xf numFmtId="49" fontId="0" xfId="0" applyNumberFormat="1" applyAlignment="1">
<alignment vertical="top" wrapText="1"/></xf>
<xf numFmtId="49" fontId="1" xfId="0" applyNumberFormat="1" applyFont="1"/>
<xf numFmtId="164" fontId="0" xfId="0" applyNumberFormat="1"/>
</cellXfs>
<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>
</styleSheet>"""


class Report(NamedTuple):
    """A sheet for reading: its title and a note stand above the table, and fractions show three places."""

    note: str
    header: Sequence[str]
    rows: Iterable[Sequence[Any]]


class Workbook:
    def __init__(self) -> None:
        self.titles: list[str] = []
        # How many cells so far were longer than Excel allows.
        self.shortened = 0
        # Most cells say what one in the rows just above does.
        self._text = lru_cache(maxsize=256)(_text)

    def chunks(self, sheets: Iterable[tuple[str, Grid | Report]]) -> Iterator[bytes]:
        """A grid with no rows is passed over, and one with too many goes on in further sheets."""
        return zipped_paths(chain(self._sheets(sheets), self._index()))

    def _sheets(self, sheets: Iterable[tuple[str, Grid | Report]]) -> Iterator[tuple[str, Content]]:
        for title, table in sheets:
            for name, content in self._parts(title, table):
                self.titles.append(name)
                yield f"xl/worksheets/sheet{len(self.titles)}.xml", content

    def _parts(self, title: str, table: Grid | Report) -> Iterator[tuple[str, Content]]:
        if isinstance(table, Report):
            yield title, self._sheet(table.header, table.rows, (title, table.note))
            return
        rows = table.cells()
        for part, first in enumerate(rows, 1):
            fitting = chain([first], islice(rows, SHEET_ROWS - 2))
            yield title if part == 1 else f"{title} {part}", self._sheet(table.header, fitting)

    def _sheet(
        self, header: Sequence[str], rows: Iterable[Sequence[Any]], above: tuple[str, str] | None = None
    ) -> Iterator[bytes]:
        letters = list(islice(_column_letters(), len(header)))
        styles = [WRAPPED if name in WIDE_COLUMNS else TEXT for name in header]
        widths = [WIDE_COLUMNS.get(name, min(len(name) + 5, 40)) for name in header]
        top, opening, closing, fractions = 1, "", "", PLAIN
        if above:
            title, note = above
            widths = [28, *(max(width, 14) for width in widths[1:])]
            height = min(15 * (len(note) // NOTE_CHARACTERS_A_LINE + 1), 400)
            opening = (
                f'<row r="1">{self._cell("A1", title, HEADING)}</row>'
                f'<row r="2" ht="{height}" customHeight="1">{self._cell("A2", note, WRAPPED)}</row>'
            )
            closing = f'<mergeCells count="1"><mergeCell ref="{NOTE_COLUMNS}"/></mergeCells>'
            top, fractions = 4, DECIMAL
        columns = "".join(
            f'<col min="{n}" max="{n}" width="{width}" customWidth="1"/>' for n, width in enumerate(widths, 1)
        )
        headings = "".join(
            self._cell(f"{letter}{top}", name, HEADING) for name, letter in zip(header, letters, strict=True)
        )
        pane = f'<pane ySplit="{top}" topLeftCell="A{top + 1}" activePane="bottomLeft" state="frozen"/>'
        yield (
            f'{DECLARATION}<worksheet xmlns="{MAIN}"><sheetViews><sheetView workbookViewId="0">'
            f"{pane if header else ''}</sheetView></sheetViews><cols>{columns}</cols>"
            f'<sheetData>{opening}<row r="{top}">{headings}</row>'
        ).encode()
        for number, row in enumerate(rows, top + 1):
            cells = [
                self._cell(f"{letter}{number}", value, fractions if isinstance(value, float) else style)
                for letter, style, value in zip(letters, styles, row, strict=True)
                if value is not None and value != ""
            ]
            yield f'<row r="{number}">{"".join(cells)}</row>'.encode()
        yield f"</sheetData>{closing}</worksheet>".encode()

    def _cell(self, place: str, value: str | float, style: int) -> str:
        if not isinstance(value, str):
            return f'<c r="{place}" s="{DECIMAL if style == DECIMAL else PLAIN}"><v>{value}</v></c>'
        # Excel counts an emoji as two characters.
        if len(value) * 2 > CELL_CHARACTERS and len(units := value.encode("utf-16-le")) > CELL_CHARACTERS * 2:
            self.shortened += 1
            value = units[: CELL_CHARACTERS * 2 - 2].decode("utf-16-le", "ignore") + "…"
        return f'<c r="{place}" s="{style}" t="inlineStr"><is>{self._text(value)}</is></c>'

    def _index(self) -> Iterator[tuple[str, Content]]:
        sheets = list(enumerate(self.titles, 1))
        listed = "".join(
            f'<sheet name="{escape(title)}" sheetId="{n}" r:id="rId{n}"/>' for n, title in sheets
        )
        parts = [*((f"worksheets/sheet{n}.xml", "worksheet") for n, _ in sheets), ("styles.xml", "styles")]
        types = "".join(
            f'<Override PartName="/xl/{path}" ContentType="{PART_TYPE}.{kind}+xml"/>'
            for path, kind in [*parts, ("workbook.xml", "sheet.main")]
        )
        texts = {
            "xl/styles.xml": STYLES,
            "xl/workbook.xml": f'{DECLARATION}<workbook xmlns="{MAIN}" xmlns:r="{RELATIONS}">'
            f"<bookViews><workbookView/></bookViews><sheets>{listed}</sheets></workbook>",
            "xl/_rels/workbook.xml.rels": _relations(parts),
            "_rels/.rels": _relations([("xl/workbook.xml", "officeDocument")]),
            "[Content_Types].xml": f'{DECLARATION}<Types xmlns="{SCHEMAS}/package/2006/content-types">'
            '<Default Extension="xml" ContentType="application/xml"/><Default Extension="rels" '
            f'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>{types}</Types>',
        }
        yield from ((path, text.encode()) for path, text in texts.items())


def _text(value: str) -> str:
    text = ENCODED.sub(lambda match: f"_x{ord(match[0]):04X}_", escape(value, quote=False))
    return f"<t>{text}</t>" if value.isalnum() else f'<t xml:space="preserve">{text}</t>'


def _relations(parts: Iterable[tuple[str, str]]) -> str:
    listed = "".join(
        f'<Relationship Id="rId{n}" Type="{RELATIONS}/{kind}" Target="{path}"/>'
        for n, (path, kind) in enumerate(parts, 1)
    )
    return (
        f'{DECLARATION}<Relationships xmlns="{SCHEMAS}/package/2006/relationships">{listed}</Relationships>'
    )


def _column_letters() -> Iterator[str]:
    for length in count(1):
        yield from map("".join, product(ascii_uppercase, repeat=length))

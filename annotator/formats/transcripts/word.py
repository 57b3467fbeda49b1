"""A transcript in Word: typed in paragraphs, set in a table, or saved by a meeting program. Or emails."""

import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise, zip_longest

from annotator.formats import limits
from annotator.formats.errors import quoted
from annotator.formats.mail import pasted
from annotator.formats.mail.letters import Letter
from annotator.formats.source import Found, Source
from annotator.formats.tables import utterance_table
from annotator.formats.tables.columns import is_header, names_codes
from annotator.formats.tables.spreadsheet import column_key
from annotator.formats.tables.xlsx_cells import Sheet
from annotator.formats.transcripts import captions, plain
from annotator.formats.transcripts.lines import STAMP, Line, is_field, read_lines
from annotator.formats.transcripts.speech import is_finished
from annotator.formats.transcripts.word_parts import Table, blocks, document_name
from modelsvc.corpus import CodeRoles

TIME_OR_NUMBER = re.compile(rf"{STAMP}|\d{{1,6}}\.?")
# A speaker's cell may hold the time too.
SPEAKER_CELL = re.compile(rf"(?:(?P<before>{STAMP}) )?(?P<name>.*?):?(?: (?P<after>{STAMP}):?)?")
LONGEST_NAME = 60


def recognises(source: Source) -> bool:
    return source.extension in (".docx", ".docm") or document_name(source) is not None


def read(source: Source, codes: CodeRoles) -> Iterator[Found | Letter]:
    parts = [part if isinstance(part, str) else _filled(source, part) for part in blocks(source)]
    prose = "\n".join(part for part in parts if isinstance(part, str))
    tables = [part for part in parts if not isinstance(part, str) and part]
    if not tables and captions.are_captions(prose.lstrip()):
        yield captions.from_text(source, prose)
    elif not tables and pasted.has_heading(prose):
        yield from pasted.read(replace(source, stream=io.BytesIO(prose.encode())))
    elif coded := [table for table in tables if _has_codes(table)]:
        yield from _coded(source, coded, codes, bool(prose.strip()) or len(tables) > len(coded))
    else:
        notices: list[str] = []
        found = plain.from_lines(source, _paragraphed(plain.bounded(source, _lines(parts, notices))))
        yield replace(found, notices=(*found.notices, *(f"{source.name}: {notice}" for notice in notices)))


def _filled(source: Source, table: Table) -> Table:
    """The rows that hold something, all of one width."""
    rows = [row for row in table if any(row)]
    if max(map(len, rows), default=0) * len(rows) > limits.CELLS:
        raise source.error(f"A table has over {limits.CELLS:,} cells. Split it up.")
    return [list(row) for row in zip(*zip_longest(*rows, fillvalue=""), strict=True)]


def _has_codes(table: Table) -> bool:
    keys = [column_key(heading) for heading in table[0]]
    coded = (names_codes(key) and any(row[column] for row in table[1:]) for column, key in enumerate(keys))
    return is_header(keys) and any(coded)


def _coded(source: Source, tables: Sequence[Table], codes: CodeRoles, has_more: bool) -> Iterator[Found]:
    """A table with a column of codes is read as a spreadsheet is."""
    if any(table[0] != tables[0][0] for table in tables):
        raise source.error("The tables of coded speech have different headings. Give them the same ones.")
    sheet = replace(source, sheets=[Sheet("", [row for table in tables for row in table])])
    left_out = [f"{source.name}: the text outside the coded table was left out."] * has_more
    for found in utterance_table.read(sheet, codes):
        yield replace(found, notices=(*found.notices, *left_out))


def _lines(parts: Iterable[str | Table], notices: list[str]) -> Iterator[Line]:
    """Each paragraph or row counts as a line, so that a fault can be found."""
    rows: list[tuple[int, str] | Line] = []
    number = 0
    for part in parts:
        if isinstance(part, str):
            number += 1
            rows += [(number, line) for line in part.strip("\n").split("\n")]
        elif part:
            rows += [(number, ""), *_table_rows(part, number + 1, notices), (number, "")]
            number += len(part)
    for _, run in groupby(rows, type):
        items = list(run)
        yield from (item for item in items if isinstance(item, Line))
        yield from read_lines(item for item in items if isinstance(item, tuple))


def _paragraphed(lines: list[Line]) -> list[Line]:
    """A Word paragraph needs no empty line above it."""
    return lines[:1] + [
        replace(line, after_gap=True)
        if not line.label and line.number != before.number and is_finished(before.whole)
        else line
        for before, line in pairwise(lines)
    ]


def _table_rows(table: Table, first: int, notices: list[str]) -> Iterator[tuple[int, str] | Line]:
    headed = is_header([column_key(heading) for heading in table[0]])
    body = table[headed:]
    columns = [[" ".join(cell.split()) for cell in column] for column in zip(*body, strict=True)]
    worded = [index for index, column in enumerate(columns) if not _mostly(column, TIME_OR_NUMBER)]
    speaker = next((index for index in worded[:-1] if _holds_speakers(columns[index], headed)), None)
    if speaker is None:
        # Facts about the session, or a transcript whose cells have labels of their own.
        for number, whole_row in enumerate(table, first):
            cells = [cell for cell in whole_row if cell]
            if len(cells) == 2 and len(cells[0]) < LONGEST_NAME and not TIME_OR_NUMBER.fullmatch(cells[0]):
                cells[0] = cells[0].rstrip(":") + ":"
            yield from ((number, line) for line in " ".join(cells).split("\n"))
        return
    text = _text_column(table[0] if headed else [], columns, speaker, worded)
    times = [column for column in columns if any(column) and _mostly(column, re.compile(STAMP))]
    for index in set(worded) - {speaker, text}:
        name = quoted(table[0][index]) if headed else index + 1
        notices.append(f"the table's column {name} was left out.")
    uses = Counter(columns[speaker])
    for row, cells in enumerate(body):
        number, words = first + headed + row, " ".join(cells[text].split())
        cell = SPEAKER_CELL.fullmatch(columns[speaker][row])
        assert cell is not None
        if cells == table[0] and headed:
            continue
        if cell["name"] and words:
            stamp = cell["before"] or cell["after"] or " ".join(column[row] for column in times)
            yield Line(number, words, True, False, cell["name"], stamp, words, sure=True)
        elif words:
            yield Line(number, words, True, False)
        elif cell["name"] and uses[columns[speaker][row]] == 1:
            # A row that was merged across the table, such as “Recording paused”.
            yield Line(number, f"[{' '.join(filter(None, cells)).strip('[]')}]", True, False)


def _mostly(column: Sequence[str], pattern: re.Pattern[str]) -> bool:
    """True also of an empty column."""
    cells = [cell for cell in column if cell]
    return sum(bool(pattern.fullmatch(cell)) for cell in cells) >= len(cells) * 0.8


def _holds_speakers(column: Sequence[str], headed: bool) -> bool:
    names = [re.sub(STAMP, "", cell[:200]).strip(" :") for cell in column if cell]
    short = [name for name in names if len(name) <= LONGEST_NAME]
    distinct = set(short)
    takes_turns = len(distinct) < len(short) and sum(map(is_field, short)) * 3 < len(short)
    return len(short) >= len(names) * 0.8 and (headed or takes_turns)


def _text_column(
    headings: Sequence[str], columns: Sequence[Sequence[str]], speaker: int, worded: list[int]
) -> int:
    others = [index for index in worded if index != speaker]
    named = [index for index in others if headings and is_header(["speaker", column_key(headings[index])])]
    return max(named or others, key=lambda index: sum(map(len, columns[index])))

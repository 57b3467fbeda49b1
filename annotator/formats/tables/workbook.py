"""The Excel export: the three tables, the codebook, and what was left out."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict

from annotator.formats.context import Context
from annotator.formats.tables import segment_table, session_rows, side_by_side
from annotator.formats.tables.grid import Grid
from annotator.formats.tables.xlsx import CELL_CHARACTERS, Workbook
from modelsvc.agreement.wording import count
from modelsvc.corpus import Session

GUIDE = (
    "Segments has a row for each segment. It imports into Turnmark again, also with other codes and notes.",
    "Sessions has a row for each session and coder, with how often each code was given.",
    "Coders, if any session here has several codings, sets them side by side. The text is cut at every "
    "coder's boundaries, and rows with one number in a coder's “segment” column are one segment of theirs.",
)


def write(sessions: Iterable[Session], context: Context) -> Iterator[bytes]:
    workbook = Workbook()
    return workbook.chunks(_sheets(sessions, context, workbook))


def _sheets(sessions: Iterable[Session], context: Context, workbook: Workbook) -> Iterator[tuple[str, Grid]]:
    yield "Segments", segment_table.grid(sessions, context)
    yield "Sessions", session_rows.grid(sessions, context)
    yield "Coders", side_by_side.grid((each for each in sessions if len(each.codings) > 1), context)
    columns = ["code", "name", "parent", "role", "definition", "examples"]
    yield "Codebook", Grid(columns, map(asdict, context.codebook.codes))
    lines = [context.project, context.summary, *GUIDE]
    if workbook.shortened:
        lines.append(
            f"Excel holds {CELL_CHARACTERS:,} characters in a cell, so the end of "
            f"{count(workbook.shortened, 'cell')} is left out. The CSV export has all of the text."
        )
    yield "About", Grid(["About"], [{"About": line} for line in lines])

"""The formats that sessions are exported in."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from annotator.formats import jsonl
from annotator.formats.bundle import packing
from annotator.formats.coded import refi_writer
from annotator.formats.context import Context
from annotator.formats.one_way import conll, printable
from annotator.formats.tables import segment_table, session_rows, side_by_side, workbook, xlsx
from annotator.formats.transcripts import elan, textgrid
from modelsvc.corpus import Session

CSV = "text/csv; charset=utf-8"
NOT_ON_TIERS = "notes, memos, flags, links between segments, and how each code was arrived at"


class Writer(NamedTuple):
    title: str
    extension: str
    content_type: str
    # May go through the sessions more than once.
    write: Callable[[Iterable[Session], Context], Iterator[bytes]]
    # What it is good for, in a few words.
    purpose: str
    # What it has no place for, to follow “This format leaves out”.
    omits: str = ""


WRITERS = {
    "xlsx": Writer(
        "Excel workbook",
        "xlsx",
        xlsx.CONTENT_TYPE,
        workbook.write,
        "Segments, totals and coders",
    ),
    "html": Writer(
        "Printable transcript",
        "html",
        "text/html; charset=utf-8",
        printable.write,
        "To read, print or save as PDF",
        "end times, roles, links between segments, and how each code was arrived at",
    ),
    "qdpx": Writer(
        "REFI-QDA project",
        "qdpx",
        "application/zip",
        refi_writer.write,
        "For NVivo, MAXQDA and ATLAS.ti",
        "flags, links between segments, and how each code was arrived at",
    ),
    "csv": Writer("CSV of segments", "csv", CSV, segment_table.write, "A row per segment, for R or SPSS"),
    "sessions-csv": Writer(
        "CSV of sessions",
        "csv",
        CSV,
        session_rows.write,
        "A row per session, with counts",
        "the text, and all about single segments but their counts",
    ),
    "coders-csv": Writer(
        "CSV of coders",
        "csv",
        CSV,
        side_by_side.write,
        "Everyone’s codes side by side",
        "text that is not codable, times, notes, flags, links, memos and ratings",
    ),
    "bundle": Writer(
        "Corpus bundle",
        "zip",
        "application/zip",
        packing.write,
        "With splits and a datasheet",
    ),
    "jsonl": Writer(
        "JSON Lines", "jsonl", "application/x-ndjson", jsonl.write, "For scripts, and safe keeping"
    ),
    "elan": Writer("ELAN", "zip", "application/zip", elan.write, "An .eaf file per session", NOT_ON_TIERS),
    "textgrid": Writer(
        "Praat TextGrid", "zip", "application/zip", textgrid.write, "A TextGrid per session", NOT_ON_TIERS
    ),
    "conll": Writer(
        "CoNLL",
        "conll",
        "text/plain; charset=utf-8",
        conll.write,
        "A token per line, for other models",
        "text that is not codable, metadata, times, notes, flags, links, memos and ratings",
    ),
}

"""The bundle's files, written one after another into a zip."""

import hashlib
from collections.abc import Iterable, Iterator

import orjson

from annotator.formats import jsonl
from annotator.formats.bundle.census import Census
from annotator.formats.bundle.datasheet import datasheet
from annotator.formats.bundle.splits import SPLITS, participant_of, split_sessions
from annotator.formats.codebook import write_codebook
from annotator.formats.containers.zipping import zipped
from annotator.formats.context import Context
from annotator.formats.one_way.agreement_workbook import workbook_bytes
from annotator.formats.tables import segment_table, session_rows
from annotator.formats.tables.spreadsheet import csv_bytes
from modelsvc.agreement.shapes import Report
from modelsvc.agreement.wording import bases
from modelsvc.corpus import Session

File = tuple[str, Iterable[bytes]]


def write(sessions: Iterable[Session], context: Context) -> Iterator[bytes]:
    return zipped(_with_checksums(_files(sessions, context)))


def _files(sessions: Iterable[Session], context: Context) -> Iterator[File]:
    whole, participants = Census(), {}
    for session in sessions:
        whole.add(session)
        participants[session.id] = participant_of(session)
    split_of = split_sessions(participants, context.seed)
    splits = {name: Census() for name in SPLITS}

    def members(split: str) -> Iterator[Session]:
        for session in sessions:
            if split_of.get(session.id) == split:
                splits[split].add(session)
                yield session

    for split in SPLITS:
        yield f"{split}.jsonl", jsonl.write(members(split))
    yield "splits.csv", csv_bytes(["session", "split"], split_of.items())
    yield "segments.csv", segment_table.write(sessions, context)
    yield "sessions.csv", session_rows.write(sessions, context)
    yield "codebook.csv", write_codebook(context.codebook)
    if report := _reliability(context):
        yield "reliability.json", [orjson.dumps(report, option=orjson.OPT_INDENT_2)]
        yield "reliability.xlsx", [workbook_bytes(report, next(iter(bases(report))), context.names)]
    yield "README.md", [datasheet(context, whole, splits, report).encode()]


def _reliability(context: Context) -> Report | None:
    """Worked out afresh: the project's stored report covers other sessions, under the coders' real names."""
    # NumPy is slow to import.
    from modelsvc.agreement.report import build_report

    report = build_report(
        context.independent,
        parents={entry.code: entry.parent or None for entry in context.codebook.codes},
        scales={scale.name: (scale.low, scale.high) for scale in context.codebook.scales},
    )
    return report if report["sessions"] else None


def _with_checksums(files: Iterable[File]) -> Iterator[File]:
    lines = []

    def summed(name: str, chunks: Iterable[bytes]) -> Iterator[bytes]:
        digest = hashlib.sha256()
        for chunk in chunks:
            digest.update(chunk)
            yield chunk
        lines.append(f"{digest.hexdigest()}  {name}\n".encode())

    for name, chunks in files:
        yield name, summed(name, chunks)
    yield "SHA256SUMS", lines

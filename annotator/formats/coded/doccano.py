"""doccano's JSON Lines, with spans or with a category for each text."""

from collections.abc import Iterable, Iterator
from typing import Any

from annotator.formats.coded import records
from annotator.formats.coded.counting import RECOUNTED, likeliest_counting, recounted
from annotator.formats.coded.documents import Document, Notices, Span, Work
from annotator.formats.coded.records import Record, an_object, as_position, as_text, objects
from annotator.formats.coded.sessions import sessions
from annotator.formats.containers.json_values import json_values
from annotator.formats.source import UNNAMED_CODER, Found, Source
from modelsvc.corpus import CodeRoles

# These have changed from one version to the next.
TEXTS = ("text", "data")
MARKS = ("label", "labels", "entities", "cats", "annotations")
COMMENTS = ("Comments", "comments")
META = ("meta", "metadata")
OWN_FIELDS = {
    *TEXTS,
    *MARKS,
    *COMMENTS,
    *META,
    "relations",
    "id",
    "doc_id",
    "username",
    "annotation_approver",
}
NUMBERED = "The file gives a code's number and not its name, so the number is the code"


def recognises(source: Source) -> bool:
    record = records.first_record(source)
    return bool(_text(record) or "text" in record) and any(isinstance(record.get(n), list) for n in MARKS)


def read(source: Source, codes: CodeRoles) -> Iterator[Found]:
    notices = Notices(source.name)
    values = enumerate(json_values(source), 1)
    documents = (_document(source, an_object(value), n, line, notices) for n, (line, value) in values)
    return sessions(source, records.conversations(_with_all_coders(documents), notices), notices)


def _with_all_coders(documents: Iterable[Document]) -> Iterable[Document]:
    """Older versions repeat a text in one file, once for each coder."""
    found: dict[tuple[str, str], Document] = {}
    for document in documents:
        first = found.setdefault((document.id, document.text), document)
        if first is not document:
            for owner, work in document.work.items():
                first.work[owner].spans += work.spans
                first.work[owner].labels += work.labels
                first.work[owner].memos += work.memos
    return found.values()


def _text(record: Record) -> str:
    return next((record[name] for name in TEXTS if isinstance(record.get(name), str)), "")


def _document(source: Source, record: Record, number: int, line: int, notices: Notices) -> Document:
    # An export has a file for each coder, named after them, so the session is not named after the file.
    own_id = as_text(record.get("id", record.get("doc_id")))
    document = Document(f"doccano-{own_id}" if own_id else f"{source.title}-{number}", _text(record), line)
    fields = {name: value for name, value in record.items() if name not in OWN_FIELDS}
    for name in META:
        fields |= an_object(record.get(name))
    records.set_fields(document, fields, notices)
    shared = not own_id or source.title == "all"
    coder = as_text(record.get("username")) or (UNNAMED_CODER if shared else source.title)
    for name in MARKS:
        marks = record.get(name) or []
        for mark in marks if isinstance(marks, list) else [marks]:
            user = as_text(an_object(mark).get("user"))
            owner = f"annotator {user}" if user.isdecimal() else user or coder
            _add(document.work[owner, "coding"], mark, document.id, notices)
    for name in COMMENTS:
        for comment in record[name] if isinstance(record.get(name), list) else []:
            parts = (
                [comment] if isinstance(comment, str) else map(an_object(comment).get, ("comment", "text"))
            )
            document.work[coder, "coding"].memos += filter(None, map(as_text, parts))
    notices.add(records.RELATION, document.id, len(objects(record.get("relations"))))
    for work in document.work.values():
        if counting := likeliest_counting(document.text, work.spans):
            work.spans = [recounted(span, counting) for span in work.spans]
            notices.add(RECOUNTED, document.id)
    return document


def _add(work: Work, mark: Any, document: str, notices: Notices) -> None:
    start = end = None
    label = mark
    if isinstance(mark, dict):
        start, end, label = mark.get("start_offset"), mark.get("end_offset"), mark.get("label")
    elif isinstance(mark, list) and len(mark) >= 3:
        start, end, label = mark[:3]
    if not (code := as_text(label)):
        notices.add("Left out: a mark that is neither a span nor a category", document)
        return
    notices.add(NUMBERED, document, isinstance(label, int))
    if start is None and end is None:
        work.labels.append(code)
    else:
        work.spans.append(Span(as_position(start), as_position(end), code))

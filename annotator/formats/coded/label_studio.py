"""Label Studio's JSON and JSON-MIN exports of text and dialogue tasks."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from annotator.formats.coded import records
from annotator.formats.coded.documents import Document, Notices, Turn
from annotator.formats.coded.label_studio_results import is_about_text, read_work
from annotator.formats.coded.records import Record, an_object, as_text, field_for, objects
from annotator.formats.coded.sessions import sessions
from annotator.formats.coded.turns import NO_SPEAKER
from annotator.formats.containers.json_values import json_values
from annotator.formats.errors import quoted
from annotator.formats.source import UNNAMED_CODER, Found, Source
from annotator.formats.values.speakers import guess_role
from modelsvc.corpus import CodeRoles, Message

ADDRESS = re.compile(r"\s*([a-z0-9-]+://|/data/)\S*\s*")
# What JSON-MIN adds to a task's own fields.
MINIMAL_FIELDS = {"id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement"}
MINIMAL = (
    "JSON-MIN does not tell a coder's choices from a task's fields, so only spans became codes. "
    "Label Studio's JSON export has them all"
)

Annotation = tuple[str, str, Record]  # coder, kind, and the file's object


def recognises(source: Source) -> bool:
    record = records.first_record(source)
    return isinstance(record.get("data"), dict) or {"annotation_id", "annotator"} <= record.keys()


def read(source: Source, codes: CodeRoles) -> Iterator[Found]:
    notices = Notices(source.name)
    documents, marks = [], Counter[bool]()
    for number, (line, task) in enumerate(_tasks(source), 1):
        own_id = as_text(task.get("id"))
        document = Document(f"task-{own_id}" if own_id else f"{source.title}-{number}", "", line)
        annotations = _annotations(task, document.id, notices)
        results = [result for *_, each in annotations for result in objects(each.get("result"))]
        marks.update(map(is_about_text, results))
        notices.add(MINIMAL, document.id, "minimal" in task)
        target = _set_text(document, task, results, notices)
        for coder, kind, annotation in annotations:
            document.work[coder, kind] = read_work(document, target, annotation, notices)
        documents.append(document)
    if marks[False] and not marks[True]:
        raise source.error(
            "Its labels are on pictures, recordings or web pages, and none is on text. "
            "Export a project that uses Label Studio's Text or Paragraphs tag."
        )
    return sessions(source, records.conversations(documents, notices), notices)


def _tasks(source: Source) -> Iterator[tuple[int, Record]]:
    """JSON-MIN has a record for each annotation, and is put back into the shape of the full export."""
    minimal: dict[str, tuple[int, Record]] = {}
    for number, (line, value) in enumerate(json_values(source)):
        record = an_object(value)
        if isinstance(record.get("data"), dict):
            yield line, record
            continue
        marks = {
            name: found
            for name, item in record.items()
            if (found := objects(item)) and any(re.search("labels$|^taxonomy$", key) for key in found[0])
        }
        data = {
            name: item for name, item in record.items() if name not in MINIMAL_FIELDS and name not in marks
        }
        task: Record = {"id": record.get("id"), "data": data, "annotations": [], "minimal": True}
        results = [{"value": mark} for found in marks.values() for mark in found]
        _, task = minimal.setdefault(as_text(record.get("id")) or f"#{number}", (line, task))
        task["annotations"].append(record | {"completed_by": record.get("annotator"), "result": results})
    yield from minimal.values()


def _annotations(task: Record, name: str, notices: Notices) -> list[Annotation]:
    """The latest from each person and each model."""
    notices.add("Left out: a draft that was never submitted", name, len(objects(task.get("drafts"))))
    given = [("coding", each) for each in objects(task.get("annotations") or task.get("completions"))]
    given += [("proposal", each) for each in objects(task.get("predictions"))]
    latest: dict[tuple[str, str], Record] = {}
    for kind, each in sorted(given, key=lambda pair: as_text(pair[1].get("updated_at"))):
        if each.get("was_cancelled") or each.get("skipped") or each.get("last_action") == "rejected":
            notices.add("Left out: an annotation that was skipped, or rejected in review", name)
            continue
        owner = _coder(each) if kind == "coding" else as_text(each.get("model_version")) or "model", kind
        notices.add("Left out: the earlier of two annotations by one coder or model", name, owner in latest)
        latest[owner] = each
    return [(*owner, each) for owner, each in latest.items()]


def _coder(annotation: Record) -> str:
    user = annotation.get("completed_by")
    name = as_text(an_object(user).get("email")) or as_text(an_object(user).get("id")) or as_text(user)
    return f"annotator {name}" if name.isdecimal() else name or UNNAMED_CODER


def _set_text(document: Document, task: Record, results: Sequence[Record], notices: Notices) -> str:
    """Fill in the text from the field that was labelled. Returns the name by which results refer to it."""
    data = dict(task["data"])
    marks = [
        result for result in results if is_about_text(result) and "start" in an_object(result.get("value"))
    ]
    targets = Counter(as_text(mark.get("to_name")) for mark in marks)
    target = max(targets, key=targets.__getitem__, default="")
    marks = [mark for mark in marks if as_text(mark.get("to_name")) == target]
    texts = {n: v for n, v in data.items() if isinstance(v, str) and v.strip() and not ADDRESS.fullmatch(v)}
    dialogues = [
        name for name, value in data.items() if any(field_for("text", p) for p in objects(value)[:1])
    ]
    if marks and not any("startOffset" in mark["value"] for mark in marks):
        dialogues = []
    sources = {as_text(mark.get("source")).removeprefix("$") for mark in marks}
    quotes = [quote for mark in marks[:20] if (quote := as_text(mark["value"].get("text")))]
    usual = field_for("text", texts)

    def likelihood(name: str) -> tuple[int, ...]:
        found = sum(quote in texts.get(name, "") for quote in quotes)
        return name in sources, name in dialogues, found, name == target, name == usual, len(data[name])

    # With its text behind an address, a task's other fields are no stand-in for it.
    elsewhere = any(ADDRESS.fullmatch(as_text(data.get(name))) for name in (*sources, target, "text"))
    if elsewhere and not dialogues:
        notices.add("The export gives a text's address, and not the text, which is not fetched", document.id)
    elif field := max([*dialogues, *texts], key=likelihood, default=None):
        if field in dialogues:
            _set_dialogue(document, data.pop(field), notices)
        else:
            document.text = data.pop(field)
    records.set_fields(document, an_object(task.get("meta")) | data, notices)
    return target


def _set_dialogue(document: Document, paragraphs: Sequence[object], notices: Notices) -> None:
    """A message for every paragraph, even an empty one, since results refer to them by number."""
    texts, offset = [], 0
    for paragraph in map(an_object, paragraphs):
        said, who = field_for("text", paragraph), field_for("speaker", paragraph, patterns=4)
        text = value if isinstance(value := paragraph.get(said or ""), str) else ""
        speaker = as_text(paragraph.get(who or "")).rstrip(": ") or NO_SPEAKER
        start, end, length = (_seconds(paragraph.get(name)) for name in ("start", "end", "duration"))
        if end is None and start is not None and length is not None:
            end = round(start + length, 6)
        document.turns.append(Turn(offset, Message(speaker, text, guess_role(speaker), start, end)))
        for name in sorted(paragraph.keys() - {said, who, "start", "end", "duration"}):
            notices.add(f"Left out: a paragraph's field {quoted(name)}", document.id)
        texts.append(text)
        offset += len(text) + 1
    document.text = "\n".join(texts)


def _seconds(value: object) -> float | None:
    return value if isinstance(value, int | float) and not isinstance(value, bool) else None

"""What Label Studio's and doccano's JSON share: loose fields, and a record for each utterance."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any

from annotator.formats.coded.documents import Document, Notices, Turn
from annotator.formats.coded.sessions import spread_labels
from annotator.formats.coded.turns import find_turns, turn
from annotator.formats.containers.json_values import json_values
from annotator.formats.errors import FormatError, quoted
from annotator.formats.jsonl import recognises as looks_like_json
from annotator.formats.source import Source
from annotator.formats.tables.columns import HEADINGS
from annotator.formats.tables.spreadsheet import column_key
from annotator.formats.values.speakers import guess_role

Record = dict[str, Any]
RELATION = "Left out: a relation between spans"


def first_record(source: Source) -> Record:
    """Empty unless the file is JSON, and not Turnmark's own."""
    with suppress(FormatError):
        if looks_like_json(source):
            _, value = next(json_values(source), (0, None))
            if isinstance(value, dict) and "messages" not in value:
                return value
    return {}


def objects(value: Any) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def an_object(value: Any) -> Record:
    return value if isinstance(value, dict) else {}


def as_text(value: Any) -> str:
    """Empty for a list, an object or null."""
    if isinstance(value, bool):
        return str(value).lower()
    return str(value).strip() if isinstance(value, str | int | float) else ""


def as_position(value: Any) -> int:
    """Negative, and so outside any text, unless it is a whole number."""
    match = re.fullmatch(r"([0-9]{1,12})(\.0)?", as_text(value))
    return int(match[1]) if match else -1


def field_for(meaning: str, names: Iterable[str], patterns: int = 3) -> str | None:
    """The field that a table's column of the same name would be taken for."""
    return _field_for(meaning, tuple(names), patterns)


@lru_cache(maxsize=100)
def _field_for(meaning: str, names: tuple[str, ...], patterns: int) -> str | None:
    keys = {name: column_key(name) for name in names}
    matching = (n for pattern in HEADINGS[meaning][:patterns] for n in keys if re.fullmatch(pattern, keys[n]))
    return next(matching, None)


def set_fields(document: Document, fields: Mapping[str, Any], notices: Notices) -> None:
    """Give the document its metadata and, if it has none yet, its turns."""
    for name, value in fields.items():
        if (text := as_text(value)) and name.strip():
            document.meta[name] = text
        elif value and not isinstance(value, str):
            notices.add(f"Left out: the field {quoted(name)}, which is not plain text", document.id)
    if not document.turns:
        speaker = field_for("speaker", document.meta)
        whole = [turn(document.text, 0, len(document.text), document.meta[speaker])] if speaker else []
        found = find_turns(document.text)
        # Beside a whole conversation, a field such as “author” is not its speaker.
        document.turns = found if len(found) > 1 or not whole else whole
        if document.turns is whole and (field := field_for("role", document.meta)):
            offset, message = whole[0]
            whole[0] = Turn(offset, replace(message, role=guess_role(document.meta[field]) or message.role))


def conversations(documents: Iterable[Document], notices: Notices) -> Iterator[Document]:
    """Utterances that name their speaker and their conversation are put together again."""
    named = [(_conversation(document.meta), document) for document in documents]
    uses = Counter(name for name, _ in named)
    groups: dict[str | int, list[Document]] = defaultdict(list)
    for number, (name, document) in enumerate(named):
        is_utterance = len(document.turns) == 1 and field_for("speaker", document.meta)
        groups[name if name and (is_utterance or uses[name] == 1) else number].append(document)
    for key, group in groups.items():
        yield _joined(key, sorted(group, key=_order), notices) if isinstance(key, str) else group[0]


def _conversation(meta: Mapping[str, str]) -> str:
    if not (session := field_for("session", meta, patterns=2)):
        return ""
    participant = field_for("participant", meta)
    # Each participant may have a session 1.
    prefix = f"{meta[participant]}-" if participant and meta[session].isdecimal() else ""
    return prefix + meta[session]


def _order(document: Document) -> int:
    """Tasks are often exported newest first, so their number counts for more than their place."""
    field = field_for("order", document.meta)
    return as_position(document.meta[field] if field else document.id.rpartition("-")[2])


def _joined(name: str, group: Sequence[Document], notices: Notices) -> Document:
    if len(group) == 1:
        return replace(group[0], id=name)
    whole = Document(name, "\n".join(document.text for document in group), group[0].line)
    used = {field_for(meaning, group[0].meta) for meaning in ("speaker", "role", "order")}
    for field in {field: None for document in group for field in document.meta if field not in used}:
        if len(values := {document.meta[field] for document in group if field in document.meta}) == 1:
            whole.meta[field] = values.pop()
        else:
            notices.add(f"Left out: the field {quoted(field)}, which changes within a session", name)
    offset = 0
    for document in group:
        spread_labels(document)
        whole.turns += [Turn(offset + start, message) for start, message in document.turns]
        for owner, work in document.work.items():
            joined = whole.work[owner]
            for span in work.spans:
                # A span that overruns its own text must not land on the next speaker's.
                shift = offset if span.start >= 0 and span.end <= len(document.text) else -span.end - 1
                joined.spans.append(span._replace(start=span.start + shift, end=span.end + shift))
            joined.labels += work.labels
            joined.memos += work.memos
            joined.assisted |= work.assisted
            notices.add("Left out: a rating of a single utterance", name, len(work.ratings))
        offset += len(document.text) + 1
    return whole

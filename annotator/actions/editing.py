"""Saving edits. Split, merge and move happen in the browser; the server only validates."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

import orjson
from django.db import connection, transaction
from django.utils import timezone

from annotator.models import Coding, Edit, Mark, Scale
from annotator.queries import merged_codes, saving
from annotator.queries.drafts import starting_point
from annotator.queries.redaction import without_redacted
from annotator.queries.remapping import Remapping
from modelsvc.corpus import ORIGINS, spans_from_starts

LONGEST_NOTE = 100_000


@dataclass(frozen=True)
class Change:
    id: UUID
    target: str
    value: Any
    after: UUID | None
    reverts: UUID | None = None
    # The revision of the session's text that it was made on. None means the present one.
    revision: int | None = None


@dataclass
class Outcome:
    revision: int
    saved: list[UUID] = field(default_factory=list)
    conflicts: list[dict[str, Any]] = field(default_factory=list)
    refused: list[dict[str, Any]] = field(default_factory=list)


@transaction.atomic
def save_edits(coding: Coding, changes: Sequence[Change]) -> Outcome:
    """Append each change that builds on its target's latest edit. One already stored is left alone."""
    _lock(coding)
    outcome = Outcome(saving.revision(coding))
    stopped: set[str] = set()
    for change in changes:
        if saving.is_stored(change.id):
            outcome.saved.append(change.id)
            continue
        if change.target in stopped:
            continue
        try:
            value = _checked(coding, change, outcome.revision)
        except ValueError as error:
            outcome.refused.append({"id": change.id, "reason": str(error)})
            stopped.add(change.target)
            continue
        head = saving.head(coding, change.target)
        if change.after == head:
            _append(coding, change, value)
            outcome.saved.append(change.id)
        else:
            theirs = Edit.objects.get(key=head).value if head else starting_point(coding).get(change.target)
            outcome.conflicts.append({"target": change.target, "head": head, "value": theirs})
            stopped.add(change.target)
    return outcome


def _append(coding: Coding, change: Change, value: Any) -> None:
    saving.run(
        """INSERT INTO annotator_edit (coding_id, "key", target, value, "after", reverts, created)
        VALUES (%s, %s, %s, %s, %s, %s, %s)""",
        coding.pk,
        change.id,
        change.target,
        orjson.dumps(value).decode(),
        change.after,
        change.reverts,
        connection.ops.adapt_datetimefield_value(timezone.now()),
    )


def _lock(coding: Coding) -> None:
    """Two tabs take turns. SQLite's transactions already do."""
    if connection.features.has_select_for_update:
        saving.run("SELECT 1 FROM annotator_coding WHERE id = %s FOR UPDATE", coding.pk)


def _checked(coding: Coding, change: Change, revision: int) -> Any:
    outdated = change.revision is not None and change.revision < revision
    if change.target == Edit.MEMO:
        memo = _checked_text(change.value)
        return without_redacted(coding.member.project_id, memo) if outdated else memo
    if change.target == Edit.RATINGS:
        return _checked_ratings(coding, change.value)
    remapping = Remapping.since(coding.session_id, change.revision or 0) if outdated else None
    return _checked_marks(coding, int(change.target), change.value, remapping)


def _checked_text(value: Any) -> str:
    if not isinstance(value, str) or len(value) > LONGEST_NOTE:
        raise ValueError(f"a note or memo is text of at most {LONGEST_NOTE:,} characters")
    # Pasted text can hold these, and no database stores them.
    return value.replace("\0", "").encode(errors="replace").decode()


def _checked_ratings(coding: Coding, value: Any) -> dict[str, int]:
    scales = {str(scale.pk): scale for scale in Scale.objects.filter(project=coding.member.project_id)}
    if not isinstance(value, dict) or not value.keys() <= scales.keys():
        raise ValueError("ratings must name this project's scales")
    if any(type(n) is not int or not scales[pk].low <= n <= scales[pk].high for pk, n in value.items()):
        raise ValueError("a rating must be a whole number on its scale")
    return value


def _checked_marks(coding: Coding, index: int, value: Any, remapping: Remapping | None) -> list[Mark]:
    message = saving.text_and_skips(coding, index)
    if message is None or not isinstance(value, list):
        raise ValueError("an edit must give the segments of one of the session's messages")
    marks = [_checked_mark(index, item) for item in value]
    if remapping:
        marks = remapping.marks(index, marks)
        for mark in marks:
            if "note" in mark:
                mark["note"] = without_redacted(coding.member.project_id, mark["note"])
    starts = [mark["start"] for mark in marks]
    spans_from_starts(*message, starts)
    if coding.given_boundaries and starts != [m["start"] for m in starting_point(coding).segments[index]]:
        raise ValueError("this session's boundaries were fixed in the first pass")
    if coding.kind == Coding.Kind.PARSE and any(mark["code"] is not None for mark in marks):
        raise ValueError("a parse has no codes")
    # Retired codes and other roles' codes pass: the codebook may have changed since the edit was made.
    given, known = {mark["code"] for mark in marks} - {None}, saving.code_ids(coding)
    if given - known.keys():
        raise ValueError("a code is not in this project's codebook")
    return marks if given.isdisjoint(known.values()) else merged_codes.as_chosen(coding, index, marks)


def _checked_mark(index: int, item: Any) -> Mark:
    if not isinstance(item, dict) or type(item.get("start")) is not int or item.get("origin") not in ORIGINS:
        raise ValueError("a segment needs a start and an origin")
    code = item.get("code")
    if code is not None and type(code) is not int:
        raise ValueError("a segment's code is a code's id, or null")
    mark = Mark(start=item["start"], code=code, origin=item["origin"])
    if note := item.get("note"):
        mark["note"] = _checked_text(note)
    if item.get("flag"):
        mark["flag"] = True
    if (reply := item.get("reply")) is not None:
        is_place = (
            isinstance(reply, list)
            and len(reply) == 2
            and all(type(n) is int and 0 <= n < 2**31 for n in reply)
        )
        if not is_place or reply >= [index, mark["start"]]:
            raise ValueError("a reply must point to an earlier place")
        mark["reply"] = reply
    return mark

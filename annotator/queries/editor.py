"""What the editor needs to show a coding, and to rebuild its undo history."""

from typing import Any

import orjson
from django.db.models import TextField
from django.db.models.functions import Cast

from annotator.models import Coding, Mark, Member, Message
from annotator.queries import comparing, saving, worklist
from annotator.queries.codebook import ProjectCodes
from annotator.queries.drafts import current_draft, starting_point

SPLIT_IT = "Split the text yourself, with the / key."


def document(viewer: Member, coding: Coding) -> dict[str, Any]:
    """Everything but the addresses, which the entry points add."""
    assert viewer.user is not None
    codes = ProjectCodes(viewer.project_id)
    draft = current_draft(coding)
    is_parse = coding.kind == Coding.Kind.PARSE
    submitted_edit = coding.snapshots.filter(current=True).values_list("last_edit", flat=True).first()
    # The details come as text, since the field's own decoding would be half of a long session's time.
    messages = (
        Message.objects.filter(session=coding.session_id)
        .order_by("index")
        .values_list("speaker", "text", Cast("details", TextField()))
    )
    return {
        "id": coding.pk,
        "key": str(coding.key),
        "user": str(viewer.user.key),
        "coder": coding.member.name,
        "editable": coding.member_id == viewer.pk and coding.kind != Coding.Kind.PROPOSAL,
        "submitted": submitted_edit is not None,
        "revised": submitted_edit is not None and draft.last_edit > submitted_edit,
        "locked_because": _why_locked(coding),
        "kind": coding.kind,
        "assisted": coding.assisted,
        "given_boundaries": coding.given_boundaries,
        "notice": _independence(viewer, coding) or _notice(coding),
        "comparison": comparing.for_editor(coding, codes),
        "revision": coding.session.revision,
        "show_tour": not viewer.user.has_seen_tour,
        "session": {
            "name": coding.session.name,
            "kind": coding.session.kind,
            "messages": [
                {"speaker": speaker, "text": text, **orjson.loads(details)}
                for speaker, text, details in messages
            ],
        },
        "codes": [
            {
                "id": code.pk,
                "code": code.code,
                "name": code.name,
                "parent": code.parent_id,
                "role": code.role or None,
                "key": code.key,
                "colour": code.colour,
                "definition": code.definition,
                "examples": code.examples,
                "retired": code.retired,
            }
            for code, _ in ([] if is_parse else codes.tree())
        ],
        "merged": {str(old): new for old, new in codes.merged.items()},
        "scales": [
            {"id": s.pk, "name": s.name, "low": s.low, "high": s.high, "description": s.description}
            for s in codes.scales.values()
            if not s.retired and not is_parse
        ],
        "segments": [_for_editor(marks, coding, codes) for marks in draft.segments],
        "memo": draft.memo,
        "ratings": draft.ratings,
        "heads": draft.heads,
        "hints": _hints(coding),
    }


def _hints(coding: Coding) -> list[Any] | None:
    hints = coding.proposal.hints if coding.proposal else None
    if hints and coding.kind == Coding.Kind.PARSE:
        # The parser may go on to code the session unassisted.
        return [own and own | {"codes": {}} for own in hints]
    return hints


def _why_locked(coding: Coding) -> str:
    if coding.kind == Coding.Kind.PRACTICE and coding.submitted:
        return "This practice is submitted. The → key steps through its differences from the reference."
    return worklist.why_locked(coding)


def _independence(viewer: Member, coding: Coding) -> str:
    is_own = coding.member_id == viewer.pk and coding.kind == Coding.Kind.CODING
    return worklist.why_not_compared(viewer, coding.session_id, coding) if is_own else ""


def _notice(coding: Coding) -> str:
    """Why this coding is not the usual correcting of proposals."""
    if coding.submitted:
        return ""
    if coding.kind == Coding.Kind.PRACTICE:
        notice = "This is practice, without proposals. Afterwards you will see how the reference differs."
        return notice if coding.given_boundaries else f"{notice} {SPLIT_IT}"
    if coding.kind == Coding.Kind.PARSE:
        return "This is the first pass: mark the boundaries only. Coders will then code your segments."
    notices = []
    if coding.blind_to_proposals:
        notices.append(
            "This session checks reliability, so you get no proposals: coders who saw the same ones "
            "would seem to agree more than they do."
        )
    if coding.blind_to_proposals and not coding.given_boundaries:
        notices.append(SPLIT_IT)
    if coding.given_boundaries:
        notices.append("Its boundaries were fixed in the first pass.")
    return " ".join(notices)


def history(coding: Coding) -> dict[str, Any]:
    codes = ProjectCodes(coding.member.project_id)
    rows = coding.edits.order_by("pk").values_list("key", "target", "value", "after", "reverts")
    edits = [
        {"id": key, "target": target, "value": value, "after": after, "reverts": reverts}
        for key, target, value, after, reverts in rows
    ]
    first = starting_point(coding)
    start = {
        target: _for_editor(first.get(target), coding, codes) if target.isdigit() else first.get(target)
        for target in {edit["target"] for edit in edits}
    }
    # Read last, so that a rewrite during this request makes the page reload, and not trust mixed positions.
    return {"start": start, "edits": edits, "revision": saving.revision(coding)}


def _for_editor(marks: list[Mark], coding: Coding, codes: ProjectCodes) -> list[Mark]:
    """Follow merges, and give an origin to imported marks that have none."""
    for mark in marks:
        mark.setdefault("origin", "proposed" if coding.kind == Coding.Kind.PROPOSAL else "confirmed")
        if mark["code"] in codes.merged:
            mark["code"] = codes.merged[mark["code"]]
    return marks

"""Freezing a draft, and all that follows from it."""

from collections.abc import Mapping
from itertools import pairwise

from django.db import transaction
from django.utils import timezone

from annotator.actions import adjudicating, derived, proposing, qualifying, training
from annotator.models import Assignment, Coding, Snapshot
from annotator.queries import worklist
from annotator.queries.drafts import current_draft
from modelsvc.errors import UserError

# A longer wait between two edits is a break, and counts as only this much.
LONGEST_PAUSE_SECONDS = 120


class OutOfDate(Exception):
    """The coder has not seen all that would be submitted."""


@transaction.atomic
def submit(coding: Coding, heads: Mapping[str, str]) -> None:
    """`heads` is what the coder's page has seen. Submitting twice changes nothing."""
    project = coding.member.project
    project.lock()
    coding.refresh_from_db(fields=["submitted"], from_queryset=Coding.objects.select_for_update())
    draft = current_draft(coding)
    if draft.heads != heads:
        raise OutOfDate
    unchanged = coding.snapshots.filter(current=True, last_edit=draft.last_edit).exists()
    if not unchanged and (reason := worklist.why_locked(coding)):
        raise UserError(reason)
    if coding.kind == Coding.Kind.ADJUDICATION and (count := adjudicating.undecided(coding, draft.segments)):
        raise UserError(f"Decide every difference first. Still open: {count}.")
    coding.member.assignments.filter(session=coding.session_id, kind=coding.kind).delete()
    if unchanged:
        return
    has_seen = coding.kind == Coding.Kind.CODING and worklist.is_unblinded(coding.member, coding.session_id)
    swayed = has_seen or not coding.independent
    coding.snapshots.update(current=False, **{} if swayed else {"compared": False})
    Snapshot.of(
        draft.segments,
        coding=coding,
        compared=not swayed,
        memo=draft.memo,
        ratings=draft.ratings,
        last_edit=draft.last_edit,
        seconds=_seconds_spent(coding),
    ).save()
    coding.submitted = timezone.now()
    coding.independent = coding.snapshots.filter(compared=True).exists()
    coding.save(update_fields=["submitted", "independent"])
    if coding.kind == Coding.Kind.PRACTICE:
        qualifying.judge(coding.member)
        return
    if coding.kind == Coding.Kind.PARSE:
        Assignment.objects.filter(session=coding.session_id, kind=Coding.Kind.PARSE).delete()
        proposing.withdraw(project, pk=coding.session_id)
    if coding.kind == Coding.Kind.CODING:
        adjudicating.catch_up(coding.session)
    proposing.learn_from(coding.member)
    training.retrain_if_due(project)
    derived.refresh(project)


def _seconds_spent(coding: Coding) -> int:
    moments = [coding.created, *coding.edits.order_by("pk").values_list("created", flat=True), timezone.now()]
    pauses = ((later - earlier).total_seconds() for earlier, later in pairwise(moments))
    return round(sum(min(max(pause, 0), LONGEST_PAUSE_SECONDS) for pause in pauses))

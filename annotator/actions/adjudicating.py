"""Settling a session's codings into one more coding. The originals are only read."""

from collections.abc import Sequence
from typing import Any
from uuid import uuid4

from django.db import transaction

from annotator import access
from annotator.actions import assigning, unblinding
from annotator.models import Assignment, Coding, Mark, Member, Session
from annotator.queries import comparing, corpus, merged_codes, worklist
from annotator.queries.codebook import ProjectCodes
from annotator.queries.drafts import current_draft
from modelsvc import corpus as values
from modelsvc.comparison import Reading, compare
from modelsvc.errors import UserError

ADJUDICATION = Coding.Kind.ADJUDICATION


@transaction.atomic
def open_next(member: Member) -> Coding | None:
    member.project.lock()
    mine = Session.objects.filter(assignments__member=member, assignments__kind=ADJUDICATION).order_by("pk")
    waiting = worklist.to_adjudicate(member.project).exclude(pk__in=access.blind_sessions(member))
    session = mine.first() or waiting.first()
    return open_adjudication(member, session) if session else None


@transaction.atomic
def open_adjudication(member: Member, session: Session) -> Coding:
    """A session has one adjudication. An unfinished one that nobody holds passes to this member."""
    member.project.lock()
    if access.blind_sessions(member).filter(pk=session.pk).exists():
        raise UserError("Submit your own coding of this session first.")
    coding = session.codings.filter(kind=ADJUDICATION).first()
    if coding is None:
        coding = session.codings.create(member=member, kind=ADJUDICATION, **_beginning(session))
    if coding.submitted is None and not session.assignments.filter(kind=ADJUDICATION).exists():
        coding.member = member
        coding.save(update_fields=["member"])
        Assignment.objects.create(session=session, member=member, kind=ADJUDICATION)
    unblinding.record(member, session.codings.all())
    return coding


def undecided(adjudication: Coding, segments: Sequence[Sequence[Mark]]) -> int:
    """How many differences still hold a segment that nobody has decided on."""
    stretches = comparing.stretches_of(adjudication.session, adjudication.sources)
    return sum(
        any(
            s.start <= mark["start"] < s.end and mark.get("origin") == "proposed"
            for mark in segments[s.message]
        )
        for s in stretches
        if not s.agreed
    )


def catch_up(session: Session) -> None:
    """After a coding is submitted late or again: the messages that it changes are to be decided afresh.

    They change by edits, so an open page learns of it, and the earlier decision can be had back by undo.
    """
    coding = session.codings.filter(kind=ADJUDICATION).exclude(sources=[]).first()
    if coding is None:
        return
    beginning = _beginning(session)

    def readings(sources: Sequence[int]) -> set[tuple[int, Reading]]:
        return {
            (s.message, side.reading) for s in comparing.stretches_of(session, sources) for side in s.sides
        }

    changed = {message for message, _ in readings(coding.sources) ^ readings(beginning["sources"])}
    draft = current_draft(coding)
    for index in sorted(changed):
        marks = _with_remarks(beginning["start"][index], draft.segments[index])
        coding.edits.create(key=uuid4(), target=str(index), value=marks, after=draft.heads.get(str(index)))
    coding.sources = beginning["sources"]
    coding.save(update_fields=["sources"])
    if changed and coding.submitted and coding.member.has_access and coding.member.can_review:
        assigning.reopen(coding, coding.member)


def _with_remarks(marks: list[Mark], earlier: Sequence[Mark]) -> list[Mark]:
    for old in earlier:
        holder = next(mark for mark in reversed(marks) if mark["start"] <= old["start"])
        if "note" in old:
            holder["note"] = f"{holder.get('note', '')}\n{old['note']}".strip()
        if "flag" in old:
            holder["flag"] = True
    return marks


def _beginning(session: Session) -> dict[str, Any]:
    finished = worklist.finished_codings().filter(session=session)
    snapshots = corpus.current_snapshots().filter(coding__in=finished)
    sources = list(snapshots.order_by("coding").values_list("pk", flat=True))
    if len(sources) < 2:
        raise UserError("Adjudication needs two or more submitted codings of the session.")
    codes = ProjectCodes(session.project_id)
    codings = comparing.codings_of(session, sources, codes)
    start = _agreed_marks(codings, session.message_count, codes)
    if codes.merged:
        messages = zip(start, *snapshots.values_list("segments", flat=True), strict=True)
        start = [merged_codes.unmerged(marks, codes.merged, sources=theirs) for marks, *theirs in messages]
    return {
        "sources": sources,
        "start": start,
        "start_ratings": {
            str(pk): ratings.pop()
            for pk, scale in codes.scales.items()
            if len(ratings := {coding.ratings.get(scale.name) for coding in codings}) == 1
            and ratings != {None}
        },
    }


def _agreed_marks(
    codings: Sequence[values.Coding], message_count: int, codes: ProjectCodes
) -> list[list[Mark]]:
    """What all agree on is confirmed. Each difference is one segment that waits for a decision."""
    ids = codes.ids
    links = [{(s.message, s.start): s.reply_to for s in coding.segments if s.reply_to} for coding in codings]
    marks: list[list[Mark]] = [[] for _ in range(message_count)]
    for stretch in compare(codings, message_count):
        code = stretch.common_code
        origin = "confirmed" if stretch.agreed else "proposed"
        mark = Mark(start=stretch.start, code=None if code is None else ids[code], origin=origin)
        targets = {own.get((stretch.message, stretch.start)) for own in links}
        if len(targets) == 1 and (target := targets.pop()):
            mark["reply"] = list(target)
        marks[stretch.message].append(mark)
    return marks

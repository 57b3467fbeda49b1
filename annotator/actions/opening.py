"""Starting work on a session: which task it is, and what the member is shown to start from."""

import time
from collections.abc import Callable
from typing import Any

from django.db import connection, transaction

from annotator.actions import adjudicating, assigning, proposing
from annotator.actions.proposer import propose_by_rules
from annotator.models import Assignment, Coding, Mark, Member, Proposal, Session
from annotator.queries import corpus, practice, worklist
from modelsvc.corpus import codable_spans
from modelsvc.errors import UserError

Kind = Coding.Kind
Marks = list[list[Mark]]
# Somebody else may take the session that was waited for.
MOST_WAITS = 2


def open_next(member: Member, second_coding: bool = False) -> Coding | None:
    """The member's unfinished work, then what they are assigned, then what nobody has taken.

    With `second_coding`, the last of these is the least coded session that they have not seen.
    """

    def choose() -> Session | Coding | None:
        if practice.must_qualify(member):
            return practice.still_to_practise(member).first()
        if assignment := worklist.assigned(member).first():
            begun = member.codings.filter(session=assignment.session, kind=assignment.kind).first()
            return begun or assignment.session
        return (worklist.for_second_coding if second_coding else worklist.unassigned)(member).first()

    return _open_when_ready(member, choose)


def open_after(submitted: Coding) -> Coding | None:
    """Where a submission leads: to more of the same, or for practice to its own differences."""
    if submitted.kind == Kind.PRACTICE:
        return submitted
    if submitted.kind == Kind.ADJUDICATION:
        return adjudicating.open_next(submitted.member)
    return open_next(submitted.member)


def open_session(member: Member, session: Session) -> Coding:
    """The member's coding of the session, begun if they have none."""
    coding = _open_when_ready(member, lambda: Session.objects.get(pk=session.pk))
    assert coding is not None
    return coding


def _open_when_ready(member: Member, choose: Callable[[], Session | Coding | None]) -> Coding | None:
    """Opening pins a proposal for good, so it is worth a short wait for one that is up to date."""
    # No worker could see a request that was made inside the caller's transaction.
    may_wait = not connection.in_atomic_block
    awaited: list[Session] = []
    since = time.monotonic()
    while True:
        with transaction.atomic():
            # Held until the work is theirs, so two coders who ask at once get different sessions.
            member.project.lock()
            assigning.draw_sample(member.project)
            chosen = choose()
            if not isinstance(chosen, Session):
                return chosen
            chosen.project = member.project
            patient = may_wait and chosen not in awaited and len(awaited) < MOST_WAITS
            due = proposing.improvable(chosen) if patient else Session.objects.none()
            if not (due.exists() and _starts_from_proposal(member, chosen)):
                return _open(member, chosen)
        proposing.wait_for(chosen, due, since)
        awaited.append(chosen)


def _starts_from_proposal(member: Member, session: Session) -> bool:
    own = {coding.kind: coding for coding in member.codings.filter(session=session)}
    kind = _task(member, session, own)
    if kind in own:
        return False
    return kind == Kind.PARSE or (kind == Kind.CODING and not _is_unassisted(member, session))


def _open(member: Member, session: Session) -> Coding:
    project = member.project
    session = Session.objects.select_for_update().get(pk=session.pk)
    own = {coding.kind: coding for coding in member.codings.filter(session=session)}
    kind = _task(member, session, own)
    coding = own.get(kind) or Coding.objects.create(
        session=session, member=member, kind=kind, **BEGINNINGS[kind](member, session)
    )
    if coding.submitted is None:
        Assignment.objects.get_or_create(session=session, member=member, kind=kind)
        if kind == Kind.CODING:
            session.assignments.filter(kind=Kind.PARSE).delete()
            assigning.add_partner(project, session)
    return coding


def _task(member: Member, session: Session, own: dict[str, Coding]) -> Kind:
    project = member.project
    if Kind.CODING in own and (own[Kind.CODING].submitted or not session.reference_id):
        return Kind.CODING
    if session.reference_id or (Kind.PRACTICE in own and own[Kind.PRACTICE].submitted):
        return Kind.PRACTICE
    if practice.must_qualify(member):
        raise UserError("Finish the training set first. You can code the study's sessions once you qualify.")
    if Kind.ADJUDICATION in own:
        raise UserError("You have adjudicated this session, so a coding of yours would not be independent.")
    if not project.two_pass or not Session.objects.filter(worklist.needs_parse(), pk=session.pk).exists():
        return Kind.CODING
    parser = session.assignments.filter(kind=Kind.PARSE).values_list("member", flat=True).first()
    if (parser or project.parser_id) not in (None, member.pk):
        raise UserError("This session is waiting to be parsed. You can code it after that.")
    return Kind.PARSE


def _begin_coding(member: Member, session: Session) -> dict[str, Any]:
    parse = (
        corpus.current_snapshots().filter(coding__session=session, has_codes=False).order_by("coding").first()
    )
    given = parse.segments if parse and member.project.two_pass else None
    proposal = _proposal(session)
    # The first opening pins the proposal, whether or not this coder is shown it.
    Session.objects.filter(pk=session.pk).update(pinned=True)
    if _is_unassisted(member, session):
        start = _without_codes(given) if given else _blank(session)
        return {"start": start, "given_boundaries": bool(given), "blind_to_proposals": True}
    if given and _without_codes(given) != _without_codes(proposal.segments):
        # The worker has not yet proposed codes for these boundaries.
        return {"start": _without_codes(given), "given_boundaries": True}
    has_codes = any(mark["code"] is not None for marks in proposal.segments for mark in marks)
    assisted = has_codes or (not given and (parse is not None or not proposal.is_by_rules))
    return {"proposal": proposal, "assisted": assisted, "given_boundaries": bool(given)}


def _begin_parse(member: Member, session: Session) -> dict[str, Any]:
    """Leaves the session unpinned, so that a model can still propose codes for the finished parse."""
    proposal = _proposal(session)
    return {
        "proposal": proposal,
        "start": _without_codes(proposal.segments),
        "assisted": not proposal.is_by_rules,
    }


def _begin_practice(member: Member, session: Session) -> dict[str, Any]:
    reference = session.reference
    assert reference is not None
    given = member.project.two_pass
    start = _without_codes(reference.segments) if given else _blank(session)
    return {"start": start, "given_boundaries": given, "sources": [reference.pk]}


BEGINNINGS = {Kind.CODING: _begin_coding, Kind.PARSE: _begin_parse, Kind.PRACTICE: _begin_practice}


def _is_unassisted(member: Member, session: Session) -> bool:
    """Any coding that will be compared with another: a proposal that both saw would inflate agreement."""
    project = member.project
    if not project.sample_unassisted or worklist.is_unblinded(member, session.pk):
        return False
    finished = worklist.finished_codings().filter(session=session).exclude(member=member)
    assigned = worklist.open_assignments().filter(session=session).exclude(member=member)
    if assigned.exists() or finished.filter(imported=False).exists():
        return True
    # A lone coder who goes over an imported corpus is not checking reliability.
    wanted = finished.exists() or (bool(session.in_sample) and project.double_share > 0)
    return wanted and worklist.team(project).count() > 1


def _proposal(session: Session) -> Proposal:
    if session.proposal is None:
        session.proposal = propose_by_rules(session)
        session.save(update_fields=["proposal"])
    return session.proposal


def _without_codes(segments: Marks) -> Marks:
    """Only the boundaries: no code, note or flag of whoever placed them."""
    return [[Mark(start=mark["start"], code=None, origin="proposed") for mark in marks] for marks in segments]


def _blank(session: Session) -> Marks:
    return [
        [Mark(start=start, code=None, origin="proposed") for start, _ in codable_spans(m.text, m.skip)]
        for m in corpus.messages_of([session])[session.pk]
    ]

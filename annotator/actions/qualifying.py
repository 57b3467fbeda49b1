"""The training set, and the verdicts on new coders who work through it."""

from django.db import transaction

from annotator.models import Coding, Member, Project, Session
from annotator.queries import comparing, corpus, finals, practice, worklist
from annotator.queries.codebook import ProjectCodes
from modelsvc.analysis.turns import with_implied_roles
from modelsvc.errors import UserError


@transaction.atomic
def add_to_training_set(session: Session) -> None:
    """Its reference is its final coding, as that stands today."""
    session.project.lock()
    final = Session.objects.values_list(finals.final_snapshot(), flat=True).get(pk=session.pk)
    if final in (None, finals.SEVERAL):
        raise UserError("A training session needs one reference coding: code it, or adjudicate its codings.")
    if Session.objects.filter(worklist.in_progress(), pk=session.pk).exists():
        raise UserError("Somebody is still at work on this session, and must not be shown its reference.")
    Session.objects.filter(pk=session.pk).update(reference=final)


@transaction.atomic
def remove_from_training_set(session: Session) -> None:
    Session.objects.filter(pk=session.pk).update(reference=None)
    session.assignments.filter(kind=Coding.Kind.PRACTICE).delete()
    judge_all(session.project)


def judge_all(project: Project) -> None:
    """After the set has shrunk, when a trainee may have nothing left to practise on."""
    for member in practice.trainees(project):
        judge(member)


def judge(member: Member) -> None:
    """Give a verdict once the member has practised on every session. A new round counts afresh."""
    if not practice.must_qualify(member) or practice.still_to_practise(member).exists():
        return
    codings = member.codings.filter(kind=Coding.Kind.PRACTICE, submitted__isnull=False).exclude(sources=[])
    if last := member.qualifications.order_by("pk").last():
        codings = codings.filter(submitted__gt=last.created)
    if not codings:
        return
    # NumPy is slow to import, and few requests need it.
    from modelsvc.agreement.qualifying import kappa_against

    codes = ProjectCodes(member.project_id)
    messages = corpus.messages_of(coding.session for coding in codings)
    attempts = []
    for coding in codings:
        own, reference = comparing.practice_pair(coding, codes)
        session = corpus.value_of(coding.session, messages[coding.session_id], (reference,))
        attempts.append((with_implied_roles(session, codes.scheme.roles), own, reference))
    kappa, reason = kappa_against(attempts)
    passed = kappa is not None and kappa >= member.project.qualifying_kappa
    member.qualifications.create(
        passed=passed, kappa=kappa, reason=(reason or "")[:300], sessions=len(codings)
    )


def waive(member: Member) -> None:
    member.qualifications.create(passed=True, reason="Passed by an admin.")
    member.assignments.filter(kind=Coding.Kind.PRACTICE).delete()

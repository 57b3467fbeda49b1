"""What a project's home page needs in order to name the next useful step."""

from typing import Any

from django.db.models import Q

from annotator.models import Coding, Job, Member, Message, Project
from annotator.queries import corpus, practice, worklist
from annotator.queries.jobs import unserved_queues

# Fewer new codings leave too little to hold out for comparing models.
WORTH_A_TRAINING = 5


def for_member(member: Member) -> dict[str, Any]:
    project = member.project
    assigned = worklist.assigned(member)
    waiting = assigned.count() + worklist.unassigned(member).count()
    in_training = practice.must_qualify(member)
    revised = member.codings.filter(worklist.revised()).select_related("session")[:10]
    progress, team = worklist.progress(project), set(worklist.team(project).values_list("pk", flat=True))
    has_coded = member.codings.filter(kind=Coding.Kind.CODING).exists()
    return {
        "progress": progress,
        # A reviewer or admin who leaves the coding to a team is not urged to do it.
        "codes_too": member.pk in team or not team or has_coded or assigned.exists(),
        "codes_outside_team": has_coded and member.pk not in team,
        "lacks_pair": project.double_share > 0 and len(team) < 2,
        "is_under_way": member.can_review and (bool(waiting) or _is_under_way(project)),
        "awaits_proposals": bool(waiting) and _awaits_proposals(project),
        "has_upload": member.is_admin
        and any(not each.is_imported for each in project.uploads.select_related("job")),
        "lacks_recordings": member.is_admin and not progress["coded"] and _lacks_recordings(project),
        "begun": list(assigned.filter(Q(begun=True))[:10]),
        "revised": [coding for coding in revised if not worklist.why_locked(coding)],
        "waiting": waiting,
        "can_code_again": not waiting and worklist.for_second_coding(member).exists(),
        "awaits_parse": project.two_pass and project.sessions.filter(worklist.needs_parse()).exists(),
        "in_training": in_training,
        "to_practise": practice.still_to_practise(member).count() if in_training else 0,
        "stuck": practice.stuck(project).count() if member.is_admin else 0,
        "verdict": member.qualifications.order_by("pk").last(),
        "submitted": member.codings.filter(submitted__isnull=False, kind__in=Coding.STUDY_KINDS).count(),
        "has_codes": project.codes.exists(),
        "has_team": project.members.filter(user__isnull=False).count() > 1,
        "worth_training": member.is_admin
        and unlearned_codings(project, WORTH_A_TRAINING) == WORTH_A_TRAINING,
        "to_adjudicate": worklist.to_adjudicate(project).count() if member.can_review else 0,
    }


def _is_under_way(project: Project) -> bool:
    return (
        project.sessions.filter(worklist.in_progress()).exists() or worklist.short_of_coders(project).exists()
    )


def _awaits_proposals(project: Project) -> bool:
    """A worker is about to make the first ones."""
    return (
        project.jobs.filter(kind="propose", state__in=Job.ACTIVE).exists()
        and project.sessions.filter(pinned=False).exists()
        and not project.sessions.filter(pinned=False, proposal__isnull=False).exists()
        and Job.Queue.PROPOSALS not in unserved_queues()
    )


def _lacks_recordings(project: Project) -> bool:
    """No session has one, though the first has times."""
    first = Message.objects.filter(session__in=project.sessions.order_by("pk")[:1], details__has_key="start")
    return first.exists() and not project.sessions.exclude(recording="").exists()


def unlearned_codings(project: Project, up_to: int | None = None) -> int:
    """How many submitted codings are newer than the last training, and than what the version in use knows."""
    halves = project.version.halves if project.version else []
    newest = max((pk for half in halves for pk in half.snapshot_ids), default=0)
    new = corpus.current_snapshots().filter(coding__session__project=project, pk__gt=newest)
    # A training in which nothing beat the models in use leaves no version.
    last = project.jobs.filter(kind="train", state=Job.State.DONE).values_list("started", flat=True).last()
    return (new.filter(created__gt=last) if last else new)[:up_to].count()

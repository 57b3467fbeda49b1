"""Each member's workload and pace."""

from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Count, Q, Sum
from django.utils import timezone

from annotator.models import Assignment, Coding, Member, Project
from annotator.queries import corpus, practice, worklist

RECENT = timedelta(days=7)


@dataclass(frozen=True)
class Pace:
    member: Member
    assigned: int
    in_training: bool
    submitted: int = 0
    recent: int = 0
    # Over the codings made here; imported ones have no times.
    timed: int = 0
    seconds: int = 0
    segments: int = 0

    @property
    def minutes_a_session(self) -> float | None:
        return self.seconds / 60 / self.timed if self.timed else None

    @property
    def segments_an_hour(self) -> float | None:
        return self.segments * 3600 / self.seconds if self.seconds else None


def paces(project: Project) -> list[Pace]:
    """For the team, and for anybody else with an account who has work done or waiting."""
    # Most of an adjudication is filled in, so it says nothing of how quickly somebody codes.
    timed = Q(seconds__gt=0) & ~Q(coding__kind=Coding.Kind.ADJUDICATION)
    snapshots = corpus.current_snapshots().filter(coding__session__project=project)
    rows = snapshots.values("coding__member").annotate(
        submitted=Count("pk"),
        recent=Count("pk", filter=Q(created__gte=timezone.now() - RECENT, coding__imported=False)),
        timed=Count("pk", filter=timed),
        segments=Sum("segment_count", filter=timed, default=0),
        spent=Sum("seconds", filter=timed, default=0),
    )
    done = {row["coding__member"]: row for row in rows}
    held = Assignment.objects.filter(member__project=project).values_list("member").annotate(Count("pk"))
    assigned = dict(held)
    team = set(worklist.team(project).values_list("pk", flat=True))
    trainees = set(practice.trainees(project).values_list("pk", flat=True))
    found = []
    for member in project.members.exclude(user=None).order_by("name"):
        if member.pk in team or member.pk in done or member.pk in assigned:
            row = done.get(member.pk)
            totals = (
                (row["submitted"], row["recent"], row["timed"], row["spent"], row["segments"]) if row else ()
            )
            found.append(Pace(member, assigned.get(member.pk, 0), member.pk in trainees, *totals))
    return found


def stages(project: Project) -> dict[str, int]:
    return worklist.coding_progress(project) | {
        "has_sample": worklist.has_sample(project),
        "sample": project.sessions.filter(in_sample=True).count(),
        "sample_done": worklist.double_coded(project).filter(in_sample=True).count(),
        "unassigned": worklist.short_of_coders(project).count(),
        "to_adjudicate": worklist.to_adjudicate(project).count(),
    }

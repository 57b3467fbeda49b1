"""The list of a project's sessions, as one member may see it."""

from collections import defaultdict
from collections.abc import Sequence

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotator import access
from annotator.models import Assignment, Coding, Member, Session
from annotator.queries import worklist

STATUSES = {
    "uncoded": "Not coded yet",
    "progress": "In progress",
    "coded": "Coded",
    "double": "Coded twice or more",
    "sample": "In the reliability sample",
    "unrecorded": "Without a recording",
    "mine": "Mine",
}


def sessions(member: Member, name: str = "", status: str = "") -> QuerySet[Session]:
    """In the order of import."""
    found = worklist.with_coder_count(member.project.sessions.order_by("pk"))
    return found.filter(matching(member, name, status))


def matching(member: Member, name: str, status: str) -> Q:
    conditions = {
        "uncoded": ~Q(worklist.coded()),
        "progress": Q(worklist.in_progress()),
        "coded": Q(worklist.coded()),
        "double": Q(coders__gt=1),
        "sample": Q(in_sample=True),
        "unrecorded": Q(recording=""),
        "mine": worked_on_by(member.pk),
    }
    return conditions.get(status, Q()) & (Q(name__icontains=name) if name else Q())


def worked_on_by(member_id: int) -> Q:
    """For filtering sessions: begun by the member, or assigned to them."""
    own = {"member": member_id, "session": OuterRef("pk")}
    return Q(Exists(Coding.objects.filter(**own))) | Q(Exists(Assignment.objects.filter(**own)))


def codings_of(member: Member, shown: Sequence[Session]) -> dict[int, list[Coding]]:
    """The codings that the member may see, by session. Each is marked `revised` or not."""
    grouped: dict[int, list[Coding]] = defaultdict(list)
    visible = access.visible_codings(member).filter(session__in=shown).annotate(revised=worklist.revised())
    for coding in visible.select_related("member").defer("start").order_by("pk"):
        grouped[coding.session_id].append(coding)
    return grouped


def hidden(member: Member, shown: Sequence[Session]) -> set[int]:
    """Those with codings that a reviewer may not see yet. A coder sees nobody else's anyway."""
    if not member.can_review:
        return set()
    others = Coding.objects.filter(session__in=shown).exclude(Q(member=member) | Q(kind=Coding.Kind.PROPOSAL))
    return set(others.filter(session__in=access.blind_sessions(member)).values_list("session", flat=True))


def not_begun(member: Member, shown: Sequence[Session]) -> dict[int, list[Assignment]]:
    """Assignments with no coding yet, by session. A coder sees only their own."""
    begun = Coding.objects.filter(
        session=OuterRef("session"), member=OuterRef("member"), kind=OuterRef("kind")
    )
    rows = Assignment.objects.all() if member.can_review else member.assignments.all()
    grouped = defaultdict(list)
    for assignment in rows.filter(~Exists(begun), session__in=shown).select_related("member"):
        grouped[assignment.session_id].append(assignment)
    return grouped


def assignees(member: Member) -> list[Member]:
    """Those whom the member can assign work to."""
    people = member.project.people.order_by("name")
    return list(people) if member.is_admin else []

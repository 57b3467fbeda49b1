"""Reading the audit log."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time

from django.db.models import Case, OuterRef, Q, QuerySet, Subquery, When

from annotator.models import Act, AuditEvent, Project, Session

COLUMNS = [
    "time",
    "who",
    "via",
    "address",
    "event",
    "project",
    "account",
    "session_number",
    "session",
    "detail",
]


@dataclass(frozen=True)
class Asked:
    act: str = ""
    who: str = ""
    session: str = ""
    first_day: date | None = None
    last_day: date | None = None
    project: Project | None = None


def of_project(project: Project) -> QuerySet[AuditEvent]:
    """What was done in the project, and to the accounts of its present members since they joined."""
    own = Q(project=project)
    joined = AuditEvent.objects.filter(own, act=Act.JOINED).values_list("person", "pk")
    joining = Case(*(When(person=person, then=pk) for person, pk in joined), default=0)
    # A deleted project's events have no project either, but they keep its name.
    accounts = Q(project_name="", person__in=project.people.values("user__username"), pk__gt=joining)
    return _named(AuditEvent.objects.filter(own | accounts))


def of_site() -> QuerySet[AuditEvent]:
    """Without sessions' names, which are for a project's own members."""
    return AuditEvent.objects.order_by("-pk")


def _named(events: QuerySet[AuditEvent]) -> QuerySet[AuditEvent]:
    """Names are looked up as they now are, so that a redacted or erased one is gone from here too."""
    session = Session.objects.filter(pk=OuterRef("session_number"), project=OuterRef("project"))
    return events.annotate(session_name=Subquery(session.values("name"))).order_by("-pk")


def filtered(events: QuerySet[AuditEvent], asked: Asked) -> QuerySet[AuditEvent]:
    if asked.act:
        events = events.filter(act=asked.act)
    if asked.who:
        events = events.filter(Q(actor__iexact=asked.who) | Q(person__iexact=asked.who))
    if asked.session:
        number = asked.session.removeprefix("#")
        numbered = Q(session_number=int(number)) if number.isdecimal() else Q()
        events = events.filter(Q(session_name__iexact=asked.session) | numbered)
    if asked.first_day:
        events = events.filter(time__gte=datetime.combine(asked.first_day, time.min, UTC))
    if asked.last_day:
        events = events.filter(time__lte=datetime.combine(asked.last_day, time.max, UTC))
    if asked.project:
        events = events.filter(project=asked.project)
    return events


def rows(events: QuerySet[AuditEvent]) -> Iterator[list[object]]:
    for event in events.iterator():
        yield [
            event.time.isoformat(timespec="seconds"),
            event.actor,
            event.via,
            event.address,
            event.act,
            event.project_name,
            event.person,
            event.session_number,
            getattr(event, "session_name", None),
            event.detail,
        ]

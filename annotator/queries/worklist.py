"""Where each session stands, and which one a member gets next."""

from typing import Any

from django.db.models import Case, Count, Exists, F, OuterRef, Q, QuerySet, Subquery, When
from django.db.models.functions import Coalesce
from django.db.models.lookups import LessThan

from annotator.models import Assignment, Coding, Edit, Member, Project, Role, Session, Snapshot
from annotator.queries.corpus import has_snapshot

Kind = Coding.Kind
# The score in a session's outlook by which each order goes.
SCORES = {Project.QueueOrder.INFORMATIVE.value: "doubt", Project.QueueOrder.RARE.value: "rarity"}


def queue_order(project: Project, path: str = "") -> list[Any]:
    """For `order_by` on sessions, or on rows that reach one by `path`. Those not scored yet come last."""
    score = SCORES.get(project.queue_order)
    return [*([F(f"{path}outlook__{score}").desc(nulls_last=True)] if score else []), f"{path}pk"]


def team(project: Project) -> QuerySet[Member]:
    """The members who share the coding."""
    return project.people.filter(Q(role=Role.CODER) | Q(also_codes=True)).order_by("pk")


def has_sample(project: Project) -> bool:
    return project.double_share > 0 and team(project).count() > 1


def coded() -> Exists:
    """A parse does not make a session coded."""
    return has_snapshot(has_codes=True)


def adjudicated() -> Exists:
    return has_snapshot(coding__kind=Kind.ADJUDICATION)


def in_progress() -> Exists:
    return Exists(Assignment.objects.filter(session=OuterRef("pk")).exclude(kind=Kind.PRACTICE))


def needs_parse() -> Q:
    """For a two-pass project. A session that somebody began before the switch carries on in one pass."""
    return ~Q(has_snapshot()) & ~Q(Exists(Coding.objects.filter(session=OuterRef("pk"), kind=Kind.CODING)))


def _people(rows: QuerySet[Any], distinct: bool = False) -> Coalesce:
    """How many members the session's rows name. Rows of one kind are distinct already."""
    own = rows.filter(session=OuterRef("pk")).values("session")
    return Coalesce(Subquery(own.annotate(n=Count("member", distinct=distinct)).values("n")), 0)


def _has_second_coding() -> Exists:
    """Of any kind. An index answers it, so it goes first and spares most sessions the dearer tests."""
    return Exists(Coding.objects.filter(session=OuterRef("pk"))[1:])


def with_coder_count(sessions: QuerySet[Session]) -> QuerySet[Session]:
    """Adds `coders`: how many have submitted independent work. The first pass of two is not that."""
    first_pass = Exists(Coding.objects.filter(session=OuterRef("session"), given_boundaries=True))
    own_work = Q(kind=Kind.CODING) | Q(~first_pass, kind=Kind.PARSE)
    counted = Coding.objects.filter(own_work, independent=True, submitted__isnull=False)
    return sessions.annotate(coders=_people(counted, distinct=True))


def double_coded(project: Project) -> QuerySet[Session]:
    return with_coder_count(project.sessions.filter(_has_second_coding())).filter(Q(coders__gt=1))


def _own_snapshot() -> QuerySet[Snapshot]:
    return Snapshot.all_current().filter(coding=OuterRef("pk"))


def finished_codings() -> QuerySet[Coding]:
    """Those that fill a coder's place on a session. An imported one with no codes is only a parse."""
    with_codes = Q(imported=False) | Q(Exists(_own_snapshot().filter(has_codes=True)))
    return Coding.objects.filter(with_codes, kind=Kind.CODING, submitted__isnull=False)


def open_assignments() -> QuerySet[Assignment]:
    return Assignment.objects.filter(kind=Kind.CODING, reopened=False)


def short_of_coders(project: Project) -> QuerySet[Session]:
    """Sessions with a place that nobody has filled or been assigned. Adds `vacancies`."""
    unfilled: Any = 1 - _people(finished_codings())
    if has_sample(project):
        of_pair = 2 - _people(finished_codings().filter(independent=True))
        unfilled = Case(When(in_sample=True, then=of_pair), default=unfilled)
    vacancies = unfilled - _people(open_assignments())
    sessions = project.sessions.annotate(vacancies=vacancies).filter(Q(vacancies__gt=0))
    return sessions.filter(~adjudicated(), reference=None).order_by("pk")


def has_seen(member: Member) -> Q:
    """The member has coded the session, or has seen codes that bar them from being compared on it."""
    own = member.codings.filter(session=OuterRef("pk")).exclude(kind__in=(Kind.PARSE, Kind.PROPOSAL))
    done = own.filter(Q(submitted__isnull=False) | Q(kind=Kind.ADJUDICATION))
    unblinded = Exists(member.unblindings.filter(session=OuterRef("pk")))
    return Q(Exists(done)) | (Q(unblinded) & wants_independence())


def wants_independence() -> Q:
    """One more coding of the session would be compared. If it has only an abandoned draft, it would not."""
    held = (rows.filter(session=OuterRef("pk")) for rows in (finished_codings(), open_assignments()))
    return Q(*map(Exists, held), in_sample=True, _connector=Q.OR)


def open_to(member: Member) -> QuerySet[Session]:
    """Sessions with a place that the member could be given."""
    return short_of_coders(member.project).filter(~has_seen(member))


def sample_open_to(member: Member) -> QuerySet[Session]:
    """The sample's part of `open_to`, in half the time, since each of the member's pages asks."""
    sample = Session.objects.filter(project=member.project_id, in_sample=True, reference=None)
    if not has_sample(member.project):
        return sample.none()
    settled = Q(member=member, kind__in=(Kind.CODING, Kind.PRACTICE)) | Q(kind=Kind.ADJUDICATION)
    closed = Coding.objects.filter(settled, session=OuterRef("pk"), submitted__isnull=False)
    taken = _people(finished_codings().filter(independent=True)) + _people(open_assignments())
    unseen = ~Exists(member.unblindings.filter(session=OuterRef("pk")))
    return sample.filter(unseen, LessThan(taken, 2), ~Exists(closed))


def is_unblinded(member: Member, session_id: int) -> bool:
    return member.unblindings.filter(session=session_id).exists()


def _ready_for(member: Member) -> Q:
    """In a two-pass project a session waits for its parse, unless the member may make it."""
    project = member.project
    if not project.two_pass:
        return Q()
    parsers = Assignment.objects.filter(session=OuterRef("pk"), kind=Kind.PARSE)
    may_parse = Q(Exists(parsers.filter(member=member)))
    if project.parser_id in (None, member.pk):
        may_parse |= ~Q(Exists(parsers))
    return ~needs_parse() | may_parse


def assigned(member: Member) -> QuerySet[Assignment]:
    """What the member can work on now, with what they have begun first. Adds `begun`."""
    ready = member.project.sessions.filter(_ready_for(member))
    begun = Exists(member.codings.filter(session=OuterRef("session"), kind=OuterRef("kind")))
    own = member.assignments.annotate(begun=begun).filter(Q(begun=True) | Q(session__in=ready))
    return own.select_related("session").order_by("-begun", *queue_order(member.project, "session__"))


def unassigned(member: Member) -> QuerySet[Session]:
    """What the member may take for themselves."""
    project = member.project
    own = Exists(member.assignments.filter(session=OuterRef("pk")))
    free = open_to(member).filter(_ready_for(member), ~own)
    if project.two_pass and project.parser_id == member.pk:
        # The parser keeps ahead of the coders, including those who are assigned a session already.
        waiting = project.sessions.filter(needs_parse(), _ready_for(member), ~own, reference=None)
        free = waiting if waiting.exists() else free
    return free.order_by(*queue_order(project))


def upcoming(member: Member, count: int) -> list[tuple[int, int]]:
    """The id and word count of the member's next sessions that nobody has opened."""
    given = assigned(member).filter(session__pinned=False).values_list("session", "session__word_count")
    free = unassigned(member).filter(pinned=False).values_list("pk", "word_count")
    return [*given[:count], *free[:count]][:count]


def for_second_coding(member: Member) -> QuerySet[Session]:
    sessions = member.project.sessions.filter(_ready_for(member), ~has_seen(member), reference=None)
    return with_coder_count(sessions).order_by("coders", "pk")


def adjudicable(project: Project) -> QuerySet[Session]:
    sessions = project.sessions.filter(_has_second_coding()).alias(finished=_people(finished_codings()))
    return sessions.filter(Q(finished__gt=1))


def to_adjudicate(project: Project) -> QuerySet[Session]:
    """Coded more than once, with nobody at work on it."""
    return adjudicable(project).filter(~adjudicated(), ~in_progress()).order_by("pk")


def edited_since() -> Exists:
    """For filtering snapshots."""
    return Exists(Edit.objects.filter(coding=OuterRef("coding"), pk__gt=OuterRef("last_edit")))


def revised() -> Q:
    """For filtering codings: edited since their last submission."""
    return Q(Exists(_own_snapshot().filter(edited_since())), kind__in=Coding.STUDY_KINDS)


def why_locked(coding: Coding) -> str:
    """Why a coding cannot be submitted as things stand, or "" if it can."""
    others = Coding.objects.filter(session=coding.session_id).exclude(pk=coding.pk)
    if coding.kind == Kind.PARSE:
        return "Coders have begun on this session's boundaries." * others.filter(kind=Kind.CODING).exists()
    practised = coding.member.codings.filter(session=coding.session_id, kind=Kind.PRACTICE)
    if coding.kind != Kind.ADJUDICATION and practised.exclude(submitted=None).exists():
        return "You have seen this session's reference coding, so this can no longer be submitted."
    if coding.kind == Kind.PRACTICE:
        return "This session has left the training set." * (coding.session.reference_id is None)
    is_assigned = coding.member.assignments.filter(session=coding.session_id, kind=coding.kind).exists()
    if coding.kind != Kind.CODING or is_assigned:
        return ""
    if others.filter(kind=Kind.ADJUDICATION).exists():
        return "This session has gone to adjudication. A reviewer can reopen your coding."
    return ""


def why_not_compared(member: Member, session_id: int, own: Coding | None) -> str:
    """Why agreement would pass over what the member submits for the session now, or "" if it would not."""
    if not is_unblinded(member, session_id) and (own is None or own.independent):
        return ""
    if own and own.submitted and own.independent:
        return "Agreement keeps your coding as you submitted it before it could be compared with another."
    return "You may have seen another coding of this session, so yours is left out of agreement."


def progress(project: Project) -> dict[str, int]:
    return coding_progress(project) | {"double_coded": double_coded(project).count()}


def coding_progress(project: Project) -> dict[str, int]:
    return project.sessions.aggregate(
        sessions=Count("pk"),
        coded=Count("pk", filter=Q(coded())),
        in_progress=Count("pk", filter=Q(in_progress(), ~coded())),
    )

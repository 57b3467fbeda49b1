"""Who codes what. Each action locks the project, so two at once cannot fill the same place."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, combinations

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from annotator.actions import analysing
from annotator.models import Assignment, Coding, Member, Project, Session, Unblinding
from annotator.queries import practice, worklist
from modelsvc.errors import UserError

Kind = Coding.Kind
IDS_AT_ONCE = 900


def draw_sample(project: Project) -> None:
    """Bring the sample up to its share, at random from the sessions that have not been in a draw."""
    sessions = project.sessions.filter(reference=None)
    undrawn = sessions.filter(in_sample=None)
    if not undrawn.exists() or not worklist.has_sample(project):
        return
    wanted = round(sessions.count() * project.double_share / 100) - sessions.filter(in_sample=True).count()
    assisted = Exists(Coding.objects.filter(session=OuterRef("pk"), assisted=True, kind=Kind.CODING))
    spoilt = _without_a_pair(project)
    drawable = undrawn.annotate(assisted=assisted).values_list("pk", "assisted")
    candidates = [candidate for candidate in drawable if candidate[0] not in spoilt]
    random.shuffle(candidates)
    # A session that somebody coded with proposals can give no unassisted pair, so those come last.
    chosen = [pk for pk, _ in sorted(candidates, key=lambda candidate: candidate[1])[: max(0, wanted)]]
    # A sample that falls short leaves the rest undrawn, for a coder who joins later.
    if len(chosen) >= wanted:
        undrawn.update(in_sample=False)
    for start in range(0, len(chosen), IDS_AT_ONCE):
        sessions.filter(pk__in=chosen[start : start + IDS_AT_ONCE]).update(in_sample=True)
    if chosen and project.pools.exists():
        analysing.refresh(project)


def _without_a_pair(project: Project) -> set[int]:
    """Undrawn sessions whose codes so many of the team have seen that no two could be compared."""
    team = set(worklist.team(project).values_list("pk", flat=True))
    able: dict[int, set[int]] = defaultdict(team.copy)
    unblinded = Unblinding.objects.filter(member__in=team, session__in_sample=None)
    for session, member in unblinded.values_list("session", "member"):
        able[session].discard(member)
    done = worklist.finished_codings().filter(independent=True, session__in=unblinded.values("session"))
    for session, member in done.values_list("session", "member"):
        able[session].add(member)
    return {session for session, members in able.items() if len(members) < 2}


def redraw_sample(project: Project) -> None:
    """After its share has changed. Sessions that somebody has begun or been given stay in it."""
    taken = Exists(Coding.objects.filter(session=OuterRef("pk"), imported=False)) | worklist.in_progress()
    project.sessions.exclude(taken, in_sample=True).update(in_sample=None)
    draw_sample(project)


class _Balance:
    """Chooses coders so that pairs, and then workloads, stay even."""

    def __init__(self, project: Project) -> None:
        self.holders: dict[int, set[int]] = defaultdict(set)
        # Members who may not be given the session, because they have seen codings of it.
        self.barred: dict[int, set[int]] = defaultdict(set)
        places = (worklist.finished_codings(), worklist.open_assignments())
        for session, member in chain(*(self._pairs_in(project, rows) for rows in places)):
            self.holders[session].add(member)
        shown = Coding.objects.filter(kind__in=(Kind.PRACTICE, Kind.ADJUDICATION))
        # Outside the sample, a place is open only while there is no coding to be compared with.
        unblinded = Unblinding.objects.filter(session__in_sample=True)
        for session, member in chain(*(self._pairs_in(project, rows) for rows in (shown, unblinded))):
            self.barred[session].add(member)
        self.load = Counter(chain(*self.holders.values()))
        self.pairs = Counter(pair for own in self.holders.values() for pair in combinations(sorted(own), 2))

    @staticmethod
    def _pairs_in(
        project: Project, rows: QuerySet[Coding] | QuerySet[Assignment] | QuerySet[Unblinding]
    ) -> Iterable[tuple[int, int]]:
        return rows.filter(member__project=project).values_list("session", "member")

    def fill(self, session: int, vacancies: int, team: Sequence[int]) -> list[Assignment]:
        held = self.holders[session]
        free = [member for member in team if member not in held | self.barred[session]]

        def new_pairs(group: Sequence[int]) -> list[tuple[int, int]]:
            return [pair for pair in combinations(sorted({*held, *group}), 2) if not held.issuperset(pair)]

        def cost(group: Sequence[int]) -> tuple[int, int]:
            return sum(self.pairs[pair] for pair in new_pairs(group)), sum(self.load[m] for m in group)

        chosen = min(combinations(free, min(vacancies, len(free))), key=cost)
        self.pairs.update(new_pairs(chosen))
        self.load.update(chosen)
        held.update(chosen)
        return [Assignment(session_id=session, member_id=member) for member in chosen]


def _ready_team(project: Project) -> list[int]:
    return list(
        worklist.team(project).exclude(pk__in=practice.trainees(project)).values_list("pk", flat=True)
    )


@transaction.atomic
def share_out(project: Project) -> int:
    """Assign every place that is still open, and return how many there were."""
    project.lock()
    draw_sample(project)
    if not (team := _ready_team(project)):
        raise UserError("There is nobody to assign to yet. Invite coders, or wait until they have qualified.")
    balance = _Balance(project)
    places = list(worklist.short_of_coders(project).values_list("pk", "vacancies"))  # type: ignore[misc]
    # Shuffled, so that import order (often study arm or site) does not decide who codes what.
    random.shuffle(places)
    # Pairs first: single places can then even out the workloads.
    places.sort(key=lambda place: (-place[1], not balance.holders[place[0]]))
    return len(
        Assignment.objects.bulk_create(
            chain(*(balance.fill(pk, vacancies, team) for pk, vacancies in places))
        )
    )


def add_partner(project: Project, session: Session) -> None:
    """Give a sample session its second coder at once, so that pairs do not depend on who is quickest."""
    if session.in_sample and worklist.short_of_coders(project).filter(pk=session.pk).exists():
        Assignment.objects.bulk_create(_Balance(project).fill(session.pk, 1, _ready_team(project)))


@transaction.atomic
def assign(member: Member, sessions: QuerySet[Session]) -> int:
    """By hand. Sessions that the member has already, or whose codings they have seen, are passed over."""
    member.project.lock()
    if not member.has_access:
        raise UserError(f"{member.name} has no access to this project, so cannot be assigned sessions.")
    own = Exists(member.assignments.filter(session=OuterRef("pk"), kind=Kind.CODING))
    fit = sessions.filter(~worklist.has_seen(member), ~own, project=member.project_id, reference=None)
    return len(Assignment.objects.bulk_create(Assignment(session=session, member=member) for session in fit))


@transaction.atomic
def reassign(assignment: Assignment, to: Member | None) -> None:
    """Take the work from its member, and perhaps give it to another.

    A coder's draft is kept for them and shown to no other coder, so the new one starts afresh.
    """
    assignment.member.project.lock()
    session = assignment.session
    assignment.delete()
    if to is None:
        return
    if assignment.kind == Kind.CODING and assign(to, Session.objects.filter(pk=session.pk)):
        return
    if assignment.kind != Kind.PARSE or not to.has_access:
        raise UserError(f"{to.name} cannot take this on: they have it already, or have seen its codings.")
    Assignment.objects.get_or_create(session=session, member=to, kind=Kind.PARSE)


@transaction.atomic
def reopen(coding: Coding, reviewer: Member) -> None:
    """Send a submitted coding back to its coder. It counts as it was until they submit it again.

    An adjudication whose author can no longer change it passes to the reviewer who asks.
    A coder who is sent back once codings can be compared may have been told how they differ.
    """
    if coding.submitted is None or coding.kind not in Coding.STUDY_KINDS:
        raise UserError("Only a submitted coding, parse or adjudication can be reopened.")
    if coding.kind == Kind.PARSE and (reason := worklist.why_locked(coding)):
        raise UserError(f"{reason} They can no longer change.")
    if coding.kind == Kind.ADJUDICATION and not (coding.member.has_access and coding.member.can_review):
        coding.member = reviewer
        coding.save(update_fields=["member"])
    if not coding.member.has_access:
        raise UserError(f"{coding.member.name} has no access to this project, so could not change it.")
    others = worklist.finished_codings().filter(session=coding.session).exclude(member=coding.member)
    if coding.kind == Kind.CODING and coding.member != reviewer and others.exists():
        Unblinding.objects.get_or_create(session=coding.session, member=coding.member)
    Assignment.objects.get_or_create(
        session=coding.session, member=coding.member, kind=coding.kind, defaults={"reopened": True}
    )

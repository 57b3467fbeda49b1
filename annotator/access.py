"""The only way from an id to an object.

What lies outside the user's projects, or must stay hidden from them, is "not found". What their
role merely does not allow is "forbidden".
"""

from collections.abc import Iterable
from typing import TypeVar
from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.db.models import BigIntegerField, Exists, Model, OuterRef, Q, QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils import timezone

from annotator.models import (
    ApiToken,
    Assignment,
    Coding,
    Invitation,
    Member,
    Message,
    ModelVersion,
    ResetLink,
    Role,
    Session,
    Snapshot,
    User,
)
from annotator.models.accounts import Secret
from annotator.queries import saving, worklist

Row = TypeVar("Row", bound=Model)
SecretRow = TypeVar("SecretRow", bound=Secret)


def memberships(user: User) -> QuerySet[Member]:
    return Member.objects.filter(user=user, active=True).select_related("project")


def member_of(user: User, project_id: int, role: Role = Role.CODER) -> Member:
    member = get_object_or_404(memberships(user), project_id=project_id)
    if not member.is_at_least(role):
        raise PermissionDenied(f"This needs the {role} role in the project.")
    return member


def in_project(member: Member, model: type[Row], pk: int | str) -> Row:
    """A row of any model that has a `project`. Codings have rules of their own: see `coding`."""
    return get_object_or_404(model, project=member.project_id, pk=_number(pk))


def may_create_projects(user: User) -> bool:
    return user.is_superuser or memberships(user).filter(role=Role.ADMIN).exists()


def require_project_creator(user: User) -> None:
    if not may_create_projects(user):
        raise PermissionDenied("Only admins can create projects.")


def require_site_admin(user: User) -> None:
    if not user.is_superuser:
        raise PermissionDenied("This page is for whoever runs the site.")


def versions_elsewhere(member: Member) -> QuerySet[ModelVersion]:
    """The model versions of each other project where the same person is an admin."""
    assert member.user is not None
    others = memberships(member.user).filter(role=Role.ADMIN).exclude(pk=member.pk)
    return ModelVersion.objects.filter(project__in=others.values("project"))


def version_elsewhere(member: Member, pk: int | str) -> ModelVersion:
    return get_object_or_404(versions_elsewhere(member), pk=_number(pk))


def sessions(member: Member, ids: Iterable[int | str]) -> QuerySet[Session]:
    return member.project.sessions.filter(pk__in=[_number(pk) for pk in ids])


def message(session: Session, index: int) -> Message:
    return get_object_or_404(Message, session=session, index=index)


def assignment(member: Member, pk: int) -> Assignment:
    """An admin may move anybody's. Others may give back their own."""
    rows = (
        Assignment.objects.filter(member__project=member.project_id)
        if member.is_admin
        else member.assignments
    )
    return get_object_or_404(rows.all(), pk=pk)


def blind_sessions(member: Member) -> QuerySet[Session]:
    """Sessions that the member is to code, until they submit or give them back. Opening one assigns it.

    For a reviewer who shares the coding, also those of the sample that they could still be given.
    """
    kinds = (Coding.Kind.CODING, Coding.Kind.PRACTICE)
    blind = Q(pk__in=member.assignments.filter(kind__in=kinds).values("session"))
    if member.can_review and member.also_codes:
        blind |= Q(pk__in=worklist.sample_open_to(member).values("pk"))
    return Session.objects.filter(blind)


def blind_ids(member: Member) -> set[int]:
    return set(blind_sessions(member).values_list("pk", flat=True))


def may_see_metadata(member: Member, session: Session) -> bool:
    """A study arm or a diagnosis could sway whoever goes on to code the session."""
    if not member.can_review or blind_sessions(member).filter(pk=session.pk).exists():
        return False
    return not (member.also_codes and worklist.open_to(member).filter(pk=session.pk).exists())


def visible_codings(member: Member) -> QuerySet[Coding]:
    """Coders see their own. Reviewers see all, except on a session that they are blind to."""
    if not member.can_review:
        # An adjudication shows the others' work, also to a reviewer who has since become a coder.
        return Coding.objects.filter(member=member).exclude(kind=Coding.Kind.ADJUDICATION)
    return Coding.objects.filter(
        Q(member=member) | ~Q(session__in=blind_sessions(member)), member__project=member.project_id
    )


def unblinded_by(member: Member, shown: QuerySet[Coding]) -> QuerySet[Coding]:
    """Those of the `unseen` codings that the member may see.

    Whatever they submit for such a session afterwards is not independent.
    """
    return unseen(member, visible_codings(member) & shown)


def unseen(member: Member, codings: QuerySet[Coding]) -> QuerySet[Coding]:
    """Those with others' codes, on sessions where the member has seen none so far. A parse has no codes."""
    is_known = Exists(member.unblindings.filter(session=OuterRef("session")))
    has_codes = Exists(Snapshot.objects.filter(coding=OuterRef("pk"), has_codes=True))
    return codings.filter(
        ~is_known,
        ~Q(member=member) | Q(kind=Coding.Kind.ADJUDICATION),
        ~Q(kind__in=(Coding.Kind.PARSE, Coding.Kind.PROPOSAL)),
        Q(imported=False) | Q(has_codes),
    )


def coding(user: User, coding_id: int) -> tuple[Member, Coding]:
    """A coding to look at, and the user's membership of its project."""
    found = get_object_or_404(Coding.objects.select_related("member__project", "session"), pk=coding_id)
    if found.member.user_id == user.pk and found.member.active and found.kind != Coding.Kind.ADJUDICATION:
        return found.member, found
    member = member_of(user, found.member.project_id)
    if not visible_codings(member).filter(pk=coding_id).exists():
        raise Http404
    return member, found


def own_coding(user: User, coding_id: int) -> Coding:
    """A coding to change: each has one writer. Plain SQL, since every key press comes through here."""
    mine = saving.first(
        Coding,
        ("id", "key", "session", "member", "kind", "given_boundaries"),
        """JOIN annotator_member member ON member.id = own.member_id
        WHERE own.id = %s AND member.user_id = %s AND member.active
        AND kind <> 'proposal' AND (kind <> 'adjudication' OR member.role <> 'coder')""",
        min(coding_id, BigIntegerField.MAX_BIGINT),
        user.pk,
    )
    if mine is None:
        raise Http404
    return mine


def require_key(coding: Coding, key: UUID | None) -> None:
    """After a backup is restored, an id that a browser remembers may be given to another coding."""
    if key not in (None, coding.key):
        raise Http404


def own_token(user: User, token_id: int) -> ApiToken:
    return get_object_or_404(ApiToken, user=user, pk=token_id)


def invitation(token: str) -> Invitation | None:
    return _unexpired(Invitation.objects.select_related("project"), token)


def reset_link(token: str) -> ResetLink | None:
    return _unexpired(ResetLink.objects.select_related("user", "given_by"), token)


def reset_links() -> QuerySet[ResetLink]:
    return ResetLink.objects.filter(expires__gt=timezone.now())


def account(admin: User, user_id: int) -> User:
    require_site_admin(admin)
    return get_object_or_404(User, pk=user_id)


def token_holder(token: str) -> User | None:
    found = _unexpired(ApiToken.objects.select_related("user").filter(user__is_active=True), token)
    return found.user if found else None


def _unexpired(rows: QuerySet[SecretRow], token: str) -> SecretRow | None:
    return rows.filter(digest=Secret.digest_of(token), expires__gt=timezone.now()).first()


def _number(pk: int | str) -> int:
    """An id may come from a form, where it can be anything."""
    try:
        return int(pk)
    except ValueError:
        raise Http404 from None

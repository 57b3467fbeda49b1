"""A forgotten password, with no mail server: somebody entitled to it hands over a one-time link."""

from datetime import timedelta

from axes.utils import reset as unlock
from django.db import transaction
from django.utils import timezone

from annotator import access
from annotator.actions import accounts, audit
from annotator.models import Act, Coding, ResetLink, Role, User
from modelsvc.errors import UserError

LINK_LIFE = timedelta(hours=24)


@transaction.atomic
def give_link(giver: User | None, user: User, ends_two_factor: bool = False) -> str:
    """A token in place of any earlier one. The command line has no giver, and may reset anybody."""
    link = ResetLink(
        user=user, given_by=giver, ends_two_factor=ends_two_factor, expires=timezone.now() + LINK_LIFE
    )
    check(link)
    ResetLink.objects.filter(user=user).delete()
    detail = "Password reset link given" + ", which also ends two-factor login" * ends_two_factor
    audit.record(Act.ACCOUNT, detail=detail, person=user)
    return link.issue()


def check(link: ResetLink) -> None:
    """Its giver could use the link themselves, so the account must hold nothing that is closed to them."""
    giver, user = link.given_by, link.user
    if not user.is_active:
        raise UserError(f"The account of {user} is suspended.")
    if giver is None:
        return
    if giver == user:
        raise UserError("Change your own password on your account page.")
    own = {member.project_id: member for member in access.memberships(giver)}
    # Also where their access has been taken away, since it may be given back.
    theirs = list(user.memberships.all())
    runs_them_all = all(
        member.project_id in own and own[member.project_id].is_at_least(Role.ADMIN) for member in theirs
    )
    ordinary = user.has_usable_password() and not user.is_superuser and not link.ends_two_factor
    if not giver.is_active or not (giver.is_superuser or (theirs and runs_them_all and ordinary)):
        raise UserError(
            f"Only a site admin can reset {user}, whose account reaches beyond your projects "
            "or uses single sign-on."
        )
    for member in theirs:
        if member.project_id not in own:
            continue
        blind = access.blind_sessions(own[member.project_id])
        works_on_them = (
            Coding.objects.filter(member=member, session__in=blind).exists()
            or member.assignments.filter(session__in=blind).exists()
        )
        if works_on_them or (member.can_review and blind.exists()):
            raise UserError(
                f"The account of {user} can see codings of a session that you have yet to submit. "
                "Submit it or give it back first, or ask another admin. "
                "While you share the coding, a session of the sample that you could be given counts too."
            )


@transaction.atomic
def use_link(link: ResetLink, password: str) -> None:
    """Also closes every other way in, since one may be why the password is being reset."""
    check(link)
    # Deleting is the claim.
    if not ResetLink.objects.filter(pk=link.pk).delete()[0]:
        raise UserError("This link has just been used. Ask for a new one.")
    user = link.user
    accounts.set_password(user, password, "Password reset by a link")
    user.tokens.all().delete()
    accounts.single_sign_on(user).delete()
    if link.ends_two_factor:
        accounts.second_factors(user).delete()
    unlock(username=user.username)


@transaction.atomic
def revoke_link(user: User) -> None:
    if ResetLink.objects.filter(user=user).delete()[0]:
        audit.record(Act.ACCOUNT, detail="Password reset link revoked", person=user)

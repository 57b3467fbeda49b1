"""Accounts, invitations and API tokens."""

import re
import unicodedata
from datetime import timedelta
from itertools import count
from typing import Any

from allauth.mfa.models import Authenticator
from allauth.socialaccount.models import SocialAccount
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session as LoginSession
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotator.actions import assigning, audit
from annotator.actions.team import add_member
from annotator.models import Act, ApiToken, Invitation, Project, ResetLink, Role, User
from modelsvc.errors import UserError

INVITATION_LIFE = timedelta(days=7)
TOKEN_LIFE = timedelta(days=90)


def named(typed: str) -> User | None:
    """Names are unique whatever their case, so a capital letter should not keep anyone out."""
    return User.objects.filter(username__iexact=typed).first()


def free_name(wish: str) -> str:
    stem = re.sub(r"[^\w.@+-]+", ".", unicodedata.normalize("NFKC", wish)).strip(".")[:140] or "member"
    names = (stem if n == 1 else f"{stem}-{n}" for n in count(1))
    return next(name for name in names if not named(name))


def second_factors(user: User) -> QuerySet[Any]:
    return Authenticator.objects.filter(user=user)


def has_two_factor(user: User) -> bool:
    return second_factors(user).filter(type=Authenticator.Type.TOTP).exists()


def single_sign_on(user: User) -> QuerySet[Any]:
    return SocialAccount.objects.filter(user=user)


@transaction.atomic
def invite(project: Project, role: str, label: str = "", given_by: User | None = None) -> str:
    expires = timezone.now() + INVITATION_LIFE
    audit.record(Act.INVITATION, project, f"Given, for the {role} role")
    return Invitation(project=project, role=role, label=label, given_by=given_by, expires=expires).issue()


@transaction.atomic
def invite_first_admin() -> str | None:
    """A new token in place of any earlier one, or None once somebody has an account."""
    Invitation.objects.filter(project=None).delete()
    if User.objects.exists():
        return None
    return Invitation(role=Role.ADMIN, expires=timezone.now() + INVITATION_LIFE).issue()


@transaction.atomic
def accept(invitation: Invitation, user: User) -> None:
    """Use up the invitation. `user` may be new and unsaved."""
    # Deleting is the claim, so of two people with one link only the first gets in.
    if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
        raise UserError("This link has just been used. Ask for a new one.")
    if invitation.project is None:
        user.is_superuser = True
        audit.record(Act.ROLE, detail="Became the first site admin", person=user)
    user.save()
    for project in [invitation.project] if invitation.project else Project.objects.all():
        project.lock()
        add_member(project, user, invitation.role)
        # If every session is coded already, the sample is all the work that there is for a new coder.
        assigning.draw_sample(project)


@transaction.atomic
def revoke_invitation(invitation: Invitation) -> None:
    invitation.delete()
    audit.record(Act.INVITATION, invitation.project, f"Revoked, for the {invitation.role} role")


@transaction.atomic
def issue_token(user: User, label: str) -> str:
    audit.record(Act.TOKEN, detail="Created", person=user)
    return ApiToken(user=user, label=label, expires=timezone.now() + TOKEN_LIFE).issue()


@transaction.atomic
def revoke_token(token: ApiToken) -> None:
    token.delete()
    audit.record(Act.TOKEN, detail="Revoked", person=token.user)


@transaction.atomic
def set_password(user: User, password: str, how: str = "Password changed") -> None:
    """Django then ends the sessions that began with the old one."""
    user.set_password(password)
    user.save(update_fields=["password"])
    ResetLink.objects.filter(user=user).delete()
    audit.record(Act.ACCOUNT, detail=how, person=user)


@transaction.atomic
def disconnect_single_sign_on(user: User) -> None:
    if not user.has_usable_password():
        raise UserError("Single sign-on is your only way in, so it stays connected.")
    if single_sign_on(user).delete()[0]:
        audit.record(Act.ACCOUNT, detail="Single sign-on disconnected", person=user)


@transaction.atomic
def change_standing(admin: User, user: User, active: bool, site_admin: bool) -> None:
    """A suspended account keeps its work and memberships, and loses every token and link that it gave out."""
    if user == admin:
        raise UserError("Ask another site admin to change your own account.")
    if active != user.is_active:
        audit.record(Act.ACCOUNT, detail="No longer suspended" if active else "Suspended", person=user)
    if site_admin != user.is_superuser:
        detail = "Became a site admin" if site_admin else "No longer a site admin"
        audit.record(Act.ROLE, detail=detail, person=user)
    user.is_active, user.is_superuser = active, site_admin
    user.save(update_fields=["is_active", "is_superuser"])
    if not active:
        _sign_out_everywhere(user)
        user.tokens.all().delete()
        Invitation.objects.filter(given_by=user).delete()


def _sign_out_everywhere(user: User) -> None:
    """Or the browsers that were signed in would be again, once a suspension was lifted."""
    own = [row.pk for row in LoginSession.objects.all() if row.get_decoded().get(SESSION_KEY) == str(user.pk)]
    LoginSession.objects.filter(pk__in=own).delete()


def finish_tour(user: User) -> None:
    user.has_seen_tour = True
    user.save(update_fields=["has_seen_tour"])

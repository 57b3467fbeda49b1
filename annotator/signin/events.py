"""What follows each step of signing in: a line in the audit log, and a note in the session."""

import time
from typing import Any

from allauth.account.signals import user_logged_in
from allauth.mfa import signals as mfa
from allauth.socialaccount.signals import social_account_added
from django.contrib import messages
from django.contrib.auth.signals import user_logged_out, user_login_failed
from django.dispatch import receiver
from django.http import HttpRequest

from annotator.actions import accounts, audit
from annotator.models import Act, User

PROVED_AT = "proved_at"
# Whose second factor this session has seen.
SECOND_FACTOR = "second_factor"


def refused(reason: str, user: User | None = None) -> None:
    audit.record(Act.SIGN_IN_FAILED, detail=reason, person=user)


def gave_second_factor(request: HttpRequest) -> bool:
    return request.session.get(SECOND_FACTOR) == request.user.pk


@receiver(user_logged_in)
def _signed_in(request: HttpRequest, user: User, sociallogin: Any = None, **_: Any) -> None:
    request.session[PROVED_AT] = time.time()
    # Nothing else clears them, and an unread notice can quote a file's name.
    request.session.clear_expired()
    how = "Single sign-on" if sociallogin else "Password"
    audit.record(Act.SIGNED_IN, detail=how + " and a code" * gave_second_factor(request), person=user)


@receiver(user_logged_out)
def _signed_out(user: User | None, **_: Any) -> None:
    if user:
        audit.record(Act.SIGNED_OUT, person=user)


@receiver(user_login_failed)
def _wrong_password(credentials: dict[str, Any], request: HttpRequest | None = None, **_: Any) -> None:
    # What was typed is not kept: it may be a password in the wrong box.
    user = accounts.named(credentials.get("username", ""))
    if getattr(request, "axes_locked_out", False):
        audit.record(Act.SIGN_IN_FAILED, detail="Locked out after too many tries", person=user, once=True)
    elif user is None:
        refused("No such account")
    else:
        refused("Wrong password" if user.is_active else "The account is suspended", user)


@receiver(mfa.authentication_failed)
def _wrong_code(user: User, **_: Any) -> None:
    refused("Wrong code", user)


@receiver(mfa.authenticator_used)
def _code_accepted(request: HttpRequest, user: User, authenticator: Any, **_: Any) -> None:
    request.session[SECOND_FACTOR] = user.pk
    if authenticator.type == "recovery_codes":
        audit.record(Act.ACCOUNT, detail="Used a recovery code", person=user)


@receiver(mfa.authenticator_added)
def _two_factor_on(request: HttpRequest, user: User, authenticator: Any, **_: Any) -> None:
    if authenticator.type == "totp":
        request.session.update({SECOND_FACTOR: user.pk, PROVED_AT: time.time()})
        audit.record(Act.ACCOUNT, detail="Two-factor login turned on", person=user)
        messages.success(request, "Two-factor login is on.")


@receiver(mfa.authenticator_removed)
def _two_factor_off(request: HttpRequest, user: User, authenticator: Any, **_: Any) -> None:
    if authenticator.type == "totp":
        request.session.pop(SECOND_FACTOR, None)
        audit.record(Act.ACCOUNT, detail="Two-factor login turned off", person=user)
        messages.success(request, "Two-factor login is off.")


@receiver(mfa.authenticator_reset)
def _new_recovery_codes(user: User, **_: Any) -> None:
    audit.record(Act.ACCOUNT, detail="New recovery codes", person=user)


@receiver(social_account_added)
def _connected(sociallogin: Any, **_: Any) -> None:
    audit.record(Act.ACCOUNT, detail="Single sign-on connected", person=sociallogin.user)

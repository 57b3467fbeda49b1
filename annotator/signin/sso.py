"""Single sign-on through the operator's OpenID Connect provider. Loaded only if there is one.

An identity is the provider's subject, never an email address or a name. It gets an account only through an
invitation, or by being connected to one whose owner is signed in.
"""

import logging
from typing import Any, NoReturn

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter, get_adapter
from allauth.socialaccount.providers.base import AuthProcess
from django.conf import settings
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone

from annotator.actions import accounts
from annotator.models import Invitation, User
from annotator.signin.events import refused
from modelsvc.errors import UserError

logger = logging.getLogger(__name__)


def start(request: HttpRequest, next_url: str = "", invitation: Invitation | None = None) -> HttpResponse:
    """Send the browser to the provider: to sign in or, if it is signed in, to connect its account."""
    process = AuthProcess.CONNECT if request.user.is_authenticated else AuthProcess.LOGIN
    provider = get_adapter().get_provider(request, settings.OIDC_PROVIDER)
    onward = provider.redirect(request, process, next_url, invitation and invitation.pk)
    if (url := onward["Location"]).startswith("/"):
        # Turned back by `on_authentication_error`.
        return onward
    # A page, not a redirect: the content security policy lets no form lead to another site.
    response = render(request, "accounts/leaving.html", {"url": url})
    response["Refresh"] = f"0; url={url}"
    return response


class Adapter(DefaultSocialAccountAdapter):
    def pre_social_login(self, request: HttpRequest, sociallogin: Any) -> None:
        # The provider may say much more about the person, and none of it is needed.
        sociallogin.account.extra_data = {}
        if sociallogin.is_existing:
            sociallogin.account.save()
        if sociallogin.state["process"] == AuthProcess.CONNECT:
            if sociallogin.is_existing and sociallogin.user != request.user:
                _refuse(request, "Connected to another account", "That sign-in belongs to another account.")
        elif invitation_id := sociallogin.state.get("data"):
            try:
                _join(request, sociallogin, invitation_id)
            except UserError as problem:
                _refuse(request, "The invitation no longer works", str(problem))
        elif not sociallogin.is_existing:
            _refuse(
                request,
                "No account for this single sign-on",
                "No account is connected to that sign-in. Open your invitation link or, if you have a "
                "password, sign in with it and connect the two on your account page.",
            )

    def on_authentication_error(
        self, request: HttpRequest, provider: Any, exception: Any = None, **kwargs: Any
    ) -> None:
        if exception:
            logger.error("Single sign-on failed.", exc_info=exception)
        if isinstance(exception, OSError):
            advice = f"{settings.OIDC_NAME} cannot be reached. Try again later."
            _refuse(request, "The single sign-on provider did not answer", advice)
        _refuse(request, "Single sign-on was not completed", "Single sign-on was not completed. Try again.")

    def get_connect_redirect_url(self, request: HttpRequest, socialaccount: Any) -> str:
        return reverse("account")


@transaction.atomic
def _join(request: HttpRequest, sociallogin: Any, invitation_id: int) -> None:
    invitation = Invitation.objects.filter(pk=invitation_id, expires__gt=timezone.now()).first()
    if invitation is None:
        raise UserError("The invitation no longer works. Ask for a new one.")
    if sociallogin.is_existing:
        accounts.accept(invitation, sociallogin.user)
        return
    offered = sociallogin.user
    user = User(username=accounts.free_name(offered.username or offered.get_full_name()))
    user.set_unusable_password()
    accounts.accept(invitation, user)
    sociallogin.connect(request, user)


def _refuse(request: HttpRequest, reason: str, advice: str) -> NoReturn:
    refused(reason)
    messages.error(request, advice)
    raise ImmediateHttpResponse(redirect("account" if request.user.is_authenticated else "login"))

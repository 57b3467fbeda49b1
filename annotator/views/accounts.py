"""One's own account."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import authenticate, update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotator import access
from annotator.actions import accounts
from annotator.views.pages import posted, problems_shown, user_of
from annotator.views.signing_in import to_provider, worded


class PasswordForm(PasswordChangeForm):
    def __init__(self, request: HttpRequest, **bound: Any) -> None:
        super().__init__(user_of(request), **bound)
        self.request = request
        self.fields["old_password"].widget.attrs.pop("autofocus")

    def clean_old_password(self) -> str:
        """Checked as at signing in, so that guesses at an unattended browser are counted and logged too."""
        typed: str = self.cleaned_data["old_password"]
        if not authenticate(self.request, username=self.request.user.get_username(), password=typed):
            raise forms.ValidationError("That is not your present password.")
        return typed


class TokenForm(forms.Form):
    label = forms.CharField(label="What a new token is for", max_length=100)


def _require_recent_proof(request: HttpRequest) -> None:
    """A token outlasts the session and needs no code, so an unattended browser must not give one."""
    from allauth.account.decorators import reauthentication_required

    reauthentication_required(lambda request: None)(request)


def account(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    if "sso" in request.POST:
        return to_provider(request, reverse("account"))
    wants_token = "label" in request.POST
    password_form = worded(PasswordForm(request, **({} if wants_token else posted(request))))
    if password_form.is_valid():
        accounts.set_password(user, password_form.cleaned_data["new_password1"])
        update_session_auth_hash(request, user)
        messages.success(request, "Your password is changed, and your other browsers are signed out.")
        return redirect("account")
    token_form = TokenForm(request.POST if wants_token else None)
    new_token = None
    if token_form.is_valid():
        _require_recent_proof(request)
        new_token, token_form = accounts.issue_token(user, token_form.cleaned_data["label"]), TokenForm()
    context = {
        "password_form": password_form,
        "token_form": token_form,
        "new_token": new_token,
        "tokens": user.tokens.order_by("pk"),
        "two_factor": accounts.has_two_factor(user),
        "connected": accounts.single_sign_on(user).filter(provider=settings.OIDC_PROVIDER).exists(),
    }
    return render(request, "accounts/account.html", context)


@require_POST
def revoke_token(request: HttpRequest, token_id: int) -> HttpResponse:
    accounts.revoke_token(access.own_token(user_of(request), token_id))
    messages.success(request, "The token is revoked.")
    return redirect("account")


@require_POST
def disconnect(request: HttpRequest) -> HttpResponse:
    with problems_shown(request):
        accounts.disconnect_single_sign_on(user_of(request))
        messages.success(request, "Single sign-on is disconnected.")
    return redirect("account")

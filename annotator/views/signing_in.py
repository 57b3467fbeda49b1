"""Signing in, joining by a link, and setting a forgotten password by one."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm, SetPasswordForm, UserCreationForm
from django.contrib.auth.views import LoginView
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.module_loading import import_string
from django.views.decorators.http import require_safe

from annotator import access
from annotator.actions import accounts, resetting
from annotator.models import Invitation, User
from annotator.views.pages import posted, problems_shown, user_of

PASSWORD_HELP = "At least 10 characters, and not a common password."


def when_needed(name: str) -> Callable[..., HttpResponse]:
    """A view of django-allauth's. Most servers never use them, and they load much cryptography."""
    return lambda request, **named: import_string(name)(request, **named)


def worded(form: SetPasswordForm) -> Any:
    form.fields["new_password1"].help_text = PASSWORD_HELP
    form.fields["new_password2"].label, form.fields["new_password2"].help_text = "New password again", ""
    return form


def to_provider(request: HttpRequest, next_url: str, invitation: Invitation | None = None) -> HttpResponse:
    if not settings.OIDC_PROVIDER:
        raise Http404
    from annotator.signin import sso

    return sso.start(request, next_url, invitation)


@login_not_required
def from_provider(request: HttpRequest, provider_id: str) -> HttpResponse:
    if not provider_id:
        return redirect("login")
    callback = when_needed("allauth.socialaccount.providers.openid_connect.views.callback")
    return callback(request, provider_id=provider_id)


def _let_in(request: HttpRequest, user: User, next_url: str) -> HttpResponse:
    """At once, or after a code if the account has two-factor login."""
    from allauth.account.utils import perform_login

    return perform_login(request, user, redirect_url=next_url)


class SignInForm(AuthenticationForm):
    error_messages = {"invalid_login": "That name and password do not match an account."}

    def clean_username(self) -> str:
        typed: str = self.cleaned_data["username"]
        return user.username if (user := accounts.named(typed)) else typed


class SignIn(LoginView):
    template_name = "accounts/login.html"
    authentication_form = SignInForm

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if "sso" in request.POST:
            return to_provider(request, self.get_success_url())
        return super().post(request, *args, **kwargs)

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        if self.request.user.is_authenticated:
            # Or the first person would still be signed in while the second is asked for their code.
            logout(self.request)
        user: Any = form.get_user()
        return _let_in(self.request, user, self.get_success_url())


class SignUpForm(UserCreationForm):
    password1 = forms.CharField(
        label="Password",
        help_text=PASSWORD_HELP,
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
    password2 = forms.CharField(
        label="Password again", strip=False, widget=forms.PasswordInput({"autocomplete": "new-password"})
    )

    class Meta:
        model = User
        fields = ["username"]
        help_texts = {"username": "Shown beside your codings. Letters, digits and . - _ @ with no spaces."}


@login_not_required
def join(request: HttpRequest, token: str) -> HttpResponse:
    invitation = access.invitation(token)
    if invitation is None:
        return render(request, "accounts/link_used.html", status=404)
    home = reverse("project", args=[invitation.project_id]) if invitation.project else reverse("projects")
    signed_in = request.user.is_authenticated
    if "sso" in request.POST and not signed_in:
        return to_provider(request, home, invitation)
    form = (forms.Form if signed_in else SignUpForm)(**posted(request))
    if form.is_valid():
        with problems_shown(form):
            user = form.save(commit=False) if isinstance(form, SignUpForm) else user_of(request)
            accounts.accept(invitation, user)
            return redirect(home) if signed_in else _let_in(request, user, home)
    return render(request, "accounts/join.html", {"invitation": invitation, "form": form})


@login_not_required
def reset(request: HttpRequest, token: str) -> HttpResponse:
    """It signs nobody in, so two-factor login still stands between the link and the account."""
    link = access.reset_link(token)
    if link is None:
        return render(request, "accounts/link_used.html", status=404)
    form = worded(SetPasswordForm(link.user, **posted(request)))
    if form.is_valid():
        with problems_shown(form):
            resetting.use_link(link, form.cleaned_data["new_password1"])
            messages.success(request, "Your password is set. Sign in with it.")
            return redirect("login")
    return render(request, "accounts/reset.html", {"link": link, "form": form})


@require_safe
def presence(request: HttpRequest) -> HttpResponse:
    """An open page asks who is signed in, so that it does not stay on the screen after they have gone."""
    return HttpResponse(str(user_of(request).key), content_type="text/plain")

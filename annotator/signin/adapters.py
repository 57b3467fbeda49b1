"""django-allauth's hooks for accounts. Those for single sign-on are in `sso`."""

import time
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from annotator.signin.events import PROVED_AT, refused

FRESH_SECONDS = 300


class AccountAdapter(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def add_message(self, *args: Any, **kwargs: Any) -> None:
        """Our pages say what happened in their own words."""

    def is_reauthentication_required(self, **kwargs: Any) -> bool:
        """Not of somebody who has just signed in, or whose only way in is single sign-on."""
        fresh = time.time() - self.request.session.get(PROVED_AT, 0) < FRESH_SECONDS
        return not fresh and bool(self.get_reauthentication_methods(self.request.user))

    def respond_user_inactive(self, request: HttpRequest, user: Any) -> HttpResponse:
        refused("The account is suspended", user)
        messages.error(request, "This account is suspended. Ask whoever runs the site.")
        return redirect("login")

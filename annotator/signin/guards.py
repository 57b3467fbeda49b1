"""Middleware that ends idle sessions, and holds people to two-factor login where it is required."""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.contrib.auth import logout
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import MiddlewareNotUsed
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.utils.deprecation import MiddlewareMixin

from annotator.actions import accounts
from annotator.signin.events import gave_second_factor

View = Callable[[HttpRequest], HttpResponse]

OPEN_BEFORE_SETTING_UP = {"mfa_activate_totp", "account_reauthenticate", "logout", "presence", "health"}


def idle_clock(get_response: View) -> View:
    """Put off the session's end, unless the page asked by itself, as a progress bar does."""

    def middleware(request: Any) -> HttpResponse:
        response = get_response(request)
        polled = request.method == "GET" and "HTTP_HX_REQUEST" in request.META
        if not polled and "HTTP_TURNMARK_BACKGROUND" not in request.META:
            request.session.keep_alive()
        return response

    return middleware


class TwoFactorRequired(MiddlewareMixin):
    def __init__(self, get_response: View) -> None:
        if not settings.REQUIRE_TWO_FACTOR:
            raise MiddlewareNotUsed
        super().__init__(get_response)

    def process_view(self, request: Any, *_: Any) -> HttpResponse | None:
        if not request.user.is_authenticated or gave_second_factor(request):
            return None
        if accounts.has_two_factor(request.user):
            # It was set up in another browser, and this one has shown only a password.
            logout(request)
            response: HttpResponse = redirect_to_login(request.get_full_path())
        elif request.resolver_match.url_name in OPEN_BEFORE_SETTING_UP:
            return None
        else:
            response = redirect("mfa_activate_totp")
        if request.path.startswith("/api/"):
            return JsonResponse({"detail": "This site requires two-factor login."}, status=403)
        return response

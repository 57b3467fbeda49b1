"""Middleware that records which sessions' codes a page, download or API call has shown to a reviewer.

A route counts for all that it could have shown, since a search that finds nothing tells something too.
"""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse

from annotator import access
from annotator.actions import unblinding
from annotator.middleware import View
from annotator.models import Coding, Member
from annotator.queries import worklist

# The editor is not here, since `full_document` records the one coding that it shows.
ONE_SESSION = {"session-report"}
DOUBLE_CODED = {"agreement", "agreement-workbook", "agreement-cell", "api-agreement"}
EVERY_SESSION = {
    *("search", "api-search", "review", "api-review", "export-file", "api-export"),
    *("analysis", "api-analysis", "sequences", "sequence-examples", "comparison"),
}
SHOW_CODES = ONE_SESSION | DOUBLE_CODED | EVERY_SESSION


def recorded(get_response: View) -> View:
    def middleware(request: Any) -> HttpResponse:
        response = get_response(request)
        route = request.resolver_match
        if route and route.url_name in SHOW_CODES and response.status_code == 200 and _asks(request):
            member = access.member_of(request.user, route.kwargs["project_id"])
            if member.can_review:
                shown = _drawn_on(member, route.url_name, route.kwargs)
                unblinding.record(member, shown, getattr(request, "sessions_left_out", frozenset()))
        return response

    return middleware


def left_out(request: Any, sessions: set[int]) -> None:
    """For a view to say which sessions it kept from its reader."""
    request.sessions_left_out = sessions


def _asks(request: Any) -> bool:
    """The search page is an empty form until it is asked something."""
    return request.resolver_match.url_name != "search" or bool(request.GET or request.POST)


def _drawn_on(member: Member, route: str, named: dict[str, Any]) -> QuerySet[Coding]:
    if route in ONE_SESSION:
        return Coding.objects.filter(session=named["session_id"])
    if route in DOUBLE_CODED:
        return Coding.objects.filter(session__in=worklist.double_coded(member.project).values("pk"))
    return Coding.objects.all()

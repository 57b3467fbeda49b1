"""Middleware that tells the audit log who is acting, and records what they are shown or download.

It goes by the shape of a route, so a new page about a session is recorded without having to ask.
"""

from collections.abc import Callable
from ipaddress import ip_address
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from annotator.actions import audit
from annotator.models import Act, AuditEvent, Coding, Project

View = Callable[[HttpRequest], HttpResponse]

PARTS_OF_A_SESSION = {"recording": "Its recording", "session-report": "Its report"}
# Routes that quote from several sessions.
EXCERPTS = {
    "search": "Search",
    "api-search": "Search",
    "agreement-cell": "Disagreements",
    "sequence-examples": "Examples of a sequence",
    "review": "The review list",
    "api-review": "The review list",
    "privacy": "Words to redact",
    "import-preview": "An import's preview",
    "api-upload": "An import's preview",
}
# Empty until they are asked something.
FORMS = {"search", "privacy"}
# They say more about themselves than a download can.
EXPORTS = {"export-file", "api-export"}


def audited(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        with audit.acting(lambda: _actor(request)):
            response = get_response(request)
            if response.status_code in (200, 206) and request.resolver_match:
                _record_what_was_given(request, response)
        return response

    return middleware


def _actor(request: HttpRequest) -> audit.Actor:
    via = AuditEvent.Via.API if getattr(request, "auth", None) else AuditEvent.Via.PAGE
    return audit.Actor(request.user.get_username(), via, _address(request))


def _address(request: HttpRequest) -> str:
    """Behind a proxy, the last address that it names: the visitor can write the ones before."""
    forwarded = request.headers.get("X-Forwarded-For", "") if settings.BEHIND_PROXY else ""
    try:
        return str(ip_address(forwarded.rpartition(",")[2].strip().partition("%")[0]))
    except ValueError:
        return request.META.get("REMOTE_ADDR", "")[:45]


def _record_what_was_given(request: Any, response: HttpResponse) -> None:
    route, named = request.resolver_match.url_name, request.resolver_match.kwargs
    kind = response.get("Content-Type", "")
    if response.get("Content-Disposition", "").startswith("attachment"):
        # Charts are fetched just to be shown, and quote nobody.
        if route not in EXPORTS and not kind.startswith("image/"):
            detail = f"Downloaded: {route.removeprefix('download-').replace('-', ' ')}"
            audit.record(Act.EXPORTED, _project(named), detail, session=named.get("session_id"))
    elif route in EXCERPTS:
        if route not in FORMS or request.GET or request.POST:
            audit.record(Act.EXCERPTS, _project(named), EXCERPTS[route], once=True)
    elif request.method != "GET" and not kind.startswith("text/html"):
        # A save, above all, which must not wait for a second write.
        return
    elif "session_id" in named:
        detail = PARTS_OF_A_SESSION.get(route, "")
        audit.record(Act.VIEWED, _project(named), detail, session=named["session_id"], once=True)
    elif "coding_id" in named:
        coding = Coding.objects.select_related("member__project", "member__user").get(pk=named["coding_id"])
        owner, detail = coding.member, f"In the editor: {coding.kind}"
        audit.record(
            Act.VIEWED, owner.project, detail, session=coding.session_id, person=owner.user, once=True
        )


def _project(named: dict[str, Any]) -> Project | None:
    return Project.objects.get(pk=named["project_id"]) if "project_id" in named else None

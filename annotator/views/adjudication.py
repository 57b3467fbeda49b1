from typing import Any

from django.contrib import messages
from django.db.models import Case, Value, When
from django.db.models.functions import Lower
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from annotator import access
from annotator.actions import adjudicating
from annotator.models import Coding, Member, Role, Session
from annotator.queries import session_list, worklist
from annotator.views.listing import Filters, any_of, listing, words_field
from annotator.views.pages import go, page, problems_shown, project_view

WAITING, IN_PROGRESS, SETTLED = STATES = ("Waiting", "In progress", "Settled")
ORDERS = {"name": Lower("name"), "state": "state"}


class AdjudicationFilters(Filters):
    name = words_field("Name")
    state = any_of(zip(STATES, STATES, strict=True), "Status")

    def narrowed(self, rows: Any, asked: dict[str, Any]) -> Any:
        rows = rows.filter(name__icontains=asked["name"])
        return rows.filter(state=asked["state"]) if asked["state"] else rows


@project_view(Role.REVIEWER)
def index(request: HttpRequest, member: Member) -> HttpResponse:
    state = Case(
        When(worklist.adjudicated(), then=Value(SETTLED)),
        When(worklist.in_progress(), then=Value(IN_PROGRESS)),
        default=Value(WAITING),
    )
    sessions = worklist.adjudicable(member.project).annotate(state=state)
    listed = listing(
        request, sessions.order_by(worklist.adjudicated(), "pk"), AdjudicationFilters(request), ORDERS
    )
    codings = session_list.codings_of(member, list(listed["shown"]))
    return page(
        request,
        member,
        "team/adjudication.html",
        **listed,
        rows=[(session, codings[session.pk]) for session in listed["shown"]],
        waiting=worklist.to_adjudicate(member.project).exists(),
        begun=member.assignments.filter(kind=Coding.Kind.ADJUDICATION).exists(),
    )


@require_POST
@project_view(Role.REVIEWER)
def start(request: HttpRequest, member: Member, session_id: int | None = None) -> HttpResponse:
    with problems_shown(request):
        if session_id is None:
            coding = adjudicating.open_next(member)
        else:
            coding = adjudicating.open_adjudication(member, access.in_project(member, Session, session_id))
        if coding:
            return redirect("editor", coding.pk)
        messages.info(request, "No session is waiting for you to adjudicate it.")
    return go(member, "adjudication")

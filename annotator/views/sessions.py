"""The list of sessions, and one session's page."""

from typing import Any

from django.contrib import messages
from django.db.models.functions import Lower
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from annotator import access
from annotator.actions import opening
from annotator.models import Coding, Member, Role, Session
from annotator.models.sessions import RECORDING_TYPES
from annotator.queries import corpus, session_list, worklist
from annotator.views.listing import Filters, any_id, any_of, listing, words_field
from annotator.views.pages import go, page, problems_shown, project_view

ORDERS = {"name": Lower("name"), "words": "word_count", "coders": "coders"}


class SessionFilters(Filters):
    name = words_field("Name")
    status = any_of(session_list.STATUSES.items())
    coder = any_id()

    def __init__(self, request: HttpRequest, member: Member) -> None:
        super().__init__(request)
        self.member = member
        if member.can_review:
            self.offer("coder", member.project.members.order_by("name").values_list("pk", "name"))
        else:
            del self.fields["coder"]

    def narrowed(self, rows: Any, asked: dict[str, Any]) -> Any:
        rows = rows.filter(session_list.matching(self.member, asked["name"], asked["status"]))
        return rows.filter(session_list.worked_on_by(asked["coder"])) if asked.get("coder") else rows


@project_view(Role.CODER)
def index(request: HttpRequest, member: Member) -> HttpResponse:
    listed = listing(request, session_list.sessions(member), SessionFilters(request, member), ORDERS)
    shown = list(listed["shown"])
    codings, waiting = session_list.codings_of(member, shown), session_list.not_begun(member, shown)
    return page(
        request,
        member,
        "sessions/index.html",
        rows=[(session, codings[session.pk], waiting[session.pk]) for session in shown],
        assignees=session_list.assignees(member),
        hidden=session_list.hidden(member, shown),
        **listed,
    )


@project_view(Role.CODER)
def detail(request: HttpRequest, member: Member, session_id: int) -> HttpResponse:
    session = access.in_project(member, Session, session_id)
    codings = session_list.codings_of(member, [session])[session.pk]
    conversation = corpus.messages_of([session])[session.pk]
    own = next((c for c in codings if c.member == member and c.kind == Coding.Kind.CODING), None)
    return page(
        request,
        member,
        "sessions/detail.html",
        session=session,
        codings=codings,
        own=own,
        unblinded=not own and worklist.is_unblinded(member, session.pk),
        conversation=[(m, corpus.stretches(m)) for m in conversation],
        assignments=session.assignments.select_related("member") if member.can_review else [],
        assignees=session_list.assignees(member),
        is_held=member.can_review and member.assignments.filter(session=session).exists(),
        blind=member.can_review and access.blind_sessions(member).filter(pk=session.pk).exists(),
        adjudicable=member.can_review and worklist.adjudicable(member.project).filter(pk=session.pk).exists(),
        has_times=any(message.start is not None for message in conversation),
        meta=session.meta.items() if access.may_see_metadata(member, session) else (),
        recording_types=",".join(RECORDING_TYPES),
    )


@require_POST
@project_view(Role.CODER)
def start(request: HttpRequest, member: Member, session_id: int) -> HttpResponse:
    session = access.in_project(member, Session, session_id)
    with problems_shown(request):
        return redirect("editor", opening.open_session(member, session).pk)
    return go(member, "session", session.pk)


@require_POST
@project_view(Role.CODER)
def start_next(request: HttpRequest, member: Member) -> HttpResponse:
    if coding := opening.open_next(member, second_coding="second" in request.POST):
        return redirect("editor", coding.pk)
    messages.info(request, "No session is waiting for you.")
    return go(member, "project")

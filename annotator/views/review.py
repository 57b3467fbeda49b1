"""The review list."""

from typing import Any

from django import forms
from django.db.models import QuerySet
from django.db.models.functions import Lower
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST

from annotator import access
from annotator.actions import reviewing
from annotator.models import Disagreement, Member, Role
from annotator.queries import freshness, review
from annotator.queries.codebook import ProjectCodes
from annotator.views.listing import Filters, any_id, listing
from annotator.views.pages import go, page, problems_shown, project_view

ORDERS = {
    "session": Lower("snapshot__coding__session__name"),
    "coded": "coded__code",
    "proposed": "proposed__code",
    "chance": "chance",
}


class ReviewFilters(Filters):
    # An empty list may still have dismissed rows behind it.
    offered_from = 0

    code = any_id()
    coder = any_id()
    dismissed = forms.BooleanField(label="Only those dismissed")

    def __init__(self, request: HttpRequest, member: Member, codes: ProjectCodes) -> None:
        super().__init__(request)
        self.codes = codes
        self.offer("code", ((code.pk, str(code)) for code, _ in codes.tree()))
        self.offer("coder", member.project.members.order_by("name").values_list("pk", "name"))

    def narrowed(self, rows: Any, asked: dict[str, Any]) -> Any:
        return review.narrowed(rows, self.codes, **asked)


def visible(member: Member, codes: ProjectCodes) -> QuerySet[Disagreement]:
    return review.disagreements(access.visible_codings(member), codes)


def one(member: Member, disagreement_id: int) -> Disagreement:
    return get_object_or_404(visible(member, ProjectCodes(member.project_id)), pk=disagreement_id)


@project_view(Role.REVIEWER)
def index(request: HttpRequest, member: Member) -> HttpResponse:
    codes = ProjectCodes(member.project_id)
    rows = visible(member, codes)
    listed = listing(request, rows, ReviewFilters(request, member, codes), ORDERS, dear_to_find=True)
    job = review.last_check(member.project)
    return page(
        request,
        member,
        "review/index.html",
        job=job,
        since=freshness.submitted(member.project).filter(created__gt=job.created).count() if job else 0,
        has_any=bool(listed["shown"]) or rows.exists(),
        **listed,
        entries=review.entries(list(listed["shown"]), codes),
    )


@require_POST
@project_view(Role.REVIEWER)
def check(request: HttpRequest, member: Member) -> HttpResponse:
    with problems_shown(request):
        reviewing.request_check(member.project)
    return go(member, "review")


@require_POST
@project_view(Role.REVIEWER)
def judge(request: HttpRequest, member: Member, disagreement_id: int) -> HttpResponse:
    reviewing.judge(one(member, disagreement_id), dismissed="restore" not in request.POST)
    # It takes the row's place on the page.
    return HttpResponse()

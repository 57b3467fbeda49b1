"""The review list."""

from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST

from annotator import access
from annotator.actions import reviewing
from annotator.models import Disagreement, Member, Role
from annotator.queries import freshness, review
from annotator.queries.codebook import ProjectCodes
from annotator.views.pages import go, page, problems_shown, project_view


class FilterForm(forms.Form):
    code = forms.TypedChoiceField(coerce=int, empty_value=None, required=False)
    coder = forms.TypedChoiceField(coerce=int, empty_value=None, required=False)
    dismissed = forms.BooleanField(label="Only those dismissed", required=False)

    def __init__(self, member: Member, codes: ProjectCodes, data: Any) -> None:
        super().__init__(data)
        fields: Any = self.fields
        fields["code"].choices = [("", "Any"), *((code.pk, str(code)) for code, _ in codes.tree())]
        fields["coder"].choices = [
            ("", "Anyone"),
            *member.project.members.order_by("name").values_list("pk", "name"),
        ]


def visible(member: Member, codes: ProjectCodes) -> QuerySet[Disagreement]:
    return review.disagreements(access.visible_codings(member), codes)


def one(member: Member, disagreement_id: int) -> Disagreement:
    return get_object_or_404(visible(member, ProjectCodes(member.project_id)), pk=disagreement_id)


@project_view(Role.REVIEWER)
def index(request: HttpRequest, member: Member) -> HttpResponse:
    codes = ProjectCodes(member.project_id)
    form, rows = FilterForm(member, codes, request.GET), visible(member, codes)
    chosen = review.narrowed(rows, codes, **form.cleaned_data) if form.is_valid() else rows.none()
    shown = Paginator(chosen, review.PAGE_SIZE).get_page(request.GET.get("page"))
    job = review.last_check(member.project)
    return page(
        request,
        member,
        "review/index.html",
        form=form,
        job=job,
        since=freshness.submitted(member.project).filter(created__gt=job.created).count() if job else 0,
        has_any=rows.exists(),
        shown=shown,
        entries=review.entries(list(shown), codes),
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

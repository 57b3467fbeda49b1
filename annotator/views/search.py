from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse

from annotator import access
from annotator.models import Member, Role
from annotator.queries.codebook import ProjectCodes
from annotator.queries.search import CURSOR, PAGE_SIZE, Criteria, Page, search
from annotator.views.pages import page, project_view


class SearchForm(forms.Form):
    words = forms.CharField(
        required=False, max_length=300, widget=forms.SearchInput({"placeholder": "words, or “a phrase”"})
    )
    code = forms.TypedChoiceField(required=False, coerce=int, empty_value=None)
    speaker = forms.CharField(required=False, max_length=150)
    coder = forms.TypedChoiceField(required=False, coerce=int, empty_value=None)
    flagged = forms.BooleanField(required=False, label="Flagged only")
    after = forms.RegexField(CURSOR, required=False)

    def __init__(self, member: Member, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        fields: Any = self.fields
        tree = ProjectCodes(member.project_id).tree()
        fields["code"].choices = [
            ("", "Any"),
            *((code.pk, "\u2003" * depth + str(code)) for code, depth in tree),
        ]
        if member.can_review:
            fields["coder"].choices = [
                ("", "Any"),
                *member.project.members.order_by("name").values_list("pk", "name"),
            ]
        else:
            del fields["coder"]


@project_view(Role.CODER)
def index(request: HttpRequest, member: Member) -> HttpResponse:
    form = SearchForm(member, data=request.GET)
    context: dict[str, Any] = {}
    if form.is_valid():
        after = form.cleaned_data.pop("after")
        if (criteria := Criteria(**form.cleaned_data)) != Criteria():
            results = search(member, criteria, after, request.GET.get("order", ""))
            context = {"results": results, "terms": criteria.terms, **_paging(request, results)}
            context["is_blind"] = member.can_review and access.blind_sessions(member).exists()
    return page(request, member, "sessions/search.html", form=form, **context)


def _paging(request: HttpRequest, results: Page) -> dict[str, Any]:
    """Counting every hit would mean reading the whole study. So the address keeps where each page began."""
    beginnings = request.GET.getlist("after")
    passed = len(beginnings) * PAGE_SIZE
    return {
        "first": passed + 1,
        "last": passed + len(results.hits),
        "previous": beginnings[:-1],
        "following": [*beginnings, results.following],
    }

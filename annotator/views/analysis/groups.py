"""Asking for a comparison of groups, and reading it."""

from django import forms
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase

from annotator import access
from annotator.actions import analysing
from annotator.models import GroupComparison, Member, Role
from annotator.queries import analysis
from annotator.queries.agreement import CROWD
from annotator.queries.analysis import Selection
from annotator.queries.participants import participant_field
from annotator.views.analysis.common import downloaded, selected, shown, with_proposals
from annotator.views.pages import go, page, posted, problems_shown, project_view
from modelsvc.agreement.wording import count
from modelsvc.analysis import tables, wording
from modelsvc.analysis.shapes import FAMILIES

STILL_CODING = "One group is so small that its figures would show how a session of yours was coded by others."
NO_EFFECTS = (
    "Effect sizes are hidden, since they would show how others coded a session that you have yet to code. "
    "The Sessions page marks it “Others hidden from you”."
)
# The downloads have every row.
MOST_ROWS = 100


class CompareForm(forms.Form):
    """`request_comparison` says if no session has a field, so the choices are needed only to show it."""

    field = forms.CharField(label="Make the groups from", strip=False, widget=forms.Select)
    participant = forms.CharField(
        label="Whose session it is",
        required=False,
        strip=False,
        widget=forms.Select,
        help_text="If anybody has several sessions, choose the field that names them. Otherwise the "
        "comparison can learn to recognise people, and look better than it is.",
    )

    def offer(self, selection: Selection) -> None:
        # Fields with a few values make the best groups, so they come first.
        ranked = sorted(selection.fields.items(), key=lambda pair: (len(pair[1]) < 2, len(pair[1])))
        choices = [(name, f"{name} ({count(len(seen), 'value')})") for name, seen in ranked]
        self.fields["field"].widget.choices = choices
        self.fields["participant"].widget.choices = [
            ("", "Go by the client’s name, where there is one"),
            *choices,
        ]
        self.fields["participant"].initial = participant_field(selection.fields)


@project_view(Role.REVIEWER)
def index(request: HttpRequest, member: Member) -> HttpResponse:
    form = CompareForm(**posted(request))
    if form.is_valid():
        with problems_shown(form):
            asked = analysing.request_comparison(
                member.project, proposals=with_proposals(request), **form.cleaned_data
            )
            return go(member, "comparison", asked.pk)
    selection = selected(request, member)
    form.offer(selection)
    earlier = member.project.comparisons.defer("result").order_by("-asked")
    return shown(request, member, "groups", selection, form=form, earlier=earlier)


@project_view(Role.REVIEWER)
def detail(request: HttpRequest, member: Member, comparison_id: int) -> HttpResponseBase:
    comparison = access.in_project(member, GroupComparison, comparison_id)
    selection, result = Selection(member.project, comparison.proposals), comparison.result
    current = comparison.source == selection.stamp
    if not current or not result:
        if "download" in request.GET:
            raise Http404
        job = (
            None
            if current
            else analysing.working_on(member.project, "analysis" if selection.waiting else "compare")
        )
        return page(request, member, "analysis/comparison.html", comparison=comparison, job=job)
    if crowds := analysis.crowds_of_blind(member, result):
        if min(crowds) < CROWD:
            raise PermissionDenied(STILL_CODING)
        # A group's mean, less the sessions that the member can see, is the one that they cannot.
        result = result | {"effects": [], "notes": [*result["notes"], NO_EFFECTS]}
    basis, folding = (
        analysis.compared_basis(selection, comparison),
        wording.folding(result, comparison.participant),
    )
    if "download" in request.GET:
        return downloaded(
            request,
            f"{member.project.name} by {comparison.field}",
            basis,
            tables.comparison_tables(result),
            [wording.NOT_A_DIAGNOSIS, folding, *result["notes"], wording.comparison_methods(result)],
            (lambda charts, ending: charts.effects(result, basis.label, ending))
            if result["effects"]
            else None,
        )
    return page(
        request,
        member,
        "analysis/comparison.html",
        comparison=comparison,
        result=result,
        basis=basis,
        verdict=wording.verdict(result),
        folding=folding,
        not_a_diagnosis=wording.NOT_A_DIAGNOSIS,
        methods=wording.comparison_methods(result),
        models=[
            (model, list(zip(result["groups"], model["classes"], strict=True))) for model in result["models"]
        ],
        effects=[(effect, FAMILIES[effect["family"]]) for effect in result["effects"][:MOST_ROWS]],
    )

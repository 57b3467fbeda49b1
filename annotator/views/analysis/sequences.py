"""What follows what: the heat map, the text behind a cell, and the export for GSEQ."""

from collections.abc import Mapping
from dataclasses import replace

from django import forms
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.urls import reverse

from annotator.formats.one_way.sdis import sdis_bytes
from annotator.models import Member, Role
from annotator.queries.analysis import Selection
from annotator.queries.sequences import Choice, Examples, sums_of
from annotator.views.analysis import heat_map
from annotator.views.analysis.common import downloaded, selected, shown
from annotator.views.listing import EXAMPLES_A_PAGE, listing
from annotator.views.pages import download, project_view
from modelsvc.agreement.tables import code_label
from modelsvc.analysis import tables, wording
from modelsvc.analysis.chains import DIRECTIONS
from modelsvc.analysis.pooling import LAGS
from modelsvc.analysis.sequences import analyse
from modelsvc.corpus import CodeRoles

MOST_FINDINGS = 8
# The downloads have every row.
MOST_ROWS = 100


class SequenceForm(forms.Form):
    direction = forms.ChoiceField(label="Speakers", choices=DIRECTIONS, required=False)
    lag = forms.TypedChoiceField(
        label="Distance",
        coerce=int,
        required=False,
        choices=[
            (1, "Straight after (lag 1)"),
            *((n, f"{n} segments later") for n in LAGS[1:]),
        ],
    )
    by = forms.ChoiceField(label="Show", choices={"groups": "Groups", "codes": "Codes"}, required=False)


def _choice(request: HttpRequest, selection: Selection) -> Choice:
    form = SequenceForm(request.GET)
    if not form.is_valid():
        raise Http404
    given = form.cleaned_data
    groups = {} if given["by"] == "codes" else selection.codes.scheme.sequence_groups
    return Choice(given["lag"] or 1, given["direction"], groups)


@project_view(Role.REVIEWER)
def index(request: HttpRequest, member: Member) -> HttpResponseBase:
    selection = selected(request, member)
    asked, scheme = _choice(request, selection), selection.codes.scheme
    if request.GET.get("download") == "gseq.sds":
        return _for_gseq(selection, asked)
    # Pooling both directions would mostly rediscover that people take turns.
    for direction in [asked.direction] if asked.direction else ["provider-client", "across", "all"]:
        if sums := sums_of(selection, choice := replace(asked, direction=direction)):
            break
    basis = selection.basis()
    roles = _roles(scheme.roles, choice.groups)
    found = analyse(sums, roles, roles if direction in ("across", "same") else {})
    if "download" in request.GET:
        return downloaded(
            request,
            f"{member.project.name} {direction} lag {choice.lag}",
            basis,
            tables.sequence_tables(found),
            [f"{choice.title}.", wording.sequence_methods(found)],
            (lambda charts, ending: charts.heat_map(found, choice.title, basis.label, ending))
            if sums
            else None,
        )
    form = SequenceForm(initial=choice.query)
    if not scheme.sequence_groups:
        del form.fields["by"]
    strongest = sorted(found.cells, key=lambda cell: (1 if cell.p is None else cell.p, -cell.count))
    # What draws something out matters more to a reader than what does not.
    findings = sorted((cell for cell in strongest if cell.stands_out), key=lambda c: c.count < c.expected)
    names = {label: code_label(label, selection.codes.names) for label in (*found.givens, *found.targets)}
    query = choice.query | ({"proposals": 1} if selection.proposals else {})
    examples_url = reverse("sequence-examples", args=[member.project_id], query=query)
    return shown(
        request,
        member,
        "sequences",
        selection,
        form=form,
        choice=choice,
        examples_url=examples_url,
        found=found,
        findings=[(cell, names[cell.given], names[cell.target]) for cell in findings[:MOST_FINDINGS]],
        strongest=[(cell, wording.p_value(cell.corrected_p)) for cell in strongest[:MOST_ROWS]],
        matrix=[(names[given], cells) for given, cells in heat_map.rows(found, examples_url)],
        methods=wording.sequence_methods(found),
    )


def _roles(code_roles: CodeRoles, groups: Mapping[str, str]) -> CodeRoles:
    """Every label, in the codebook's order. A group has a role if all its codes have that one."""
    found: dict[str, str | None] = {}
    for code, role in code_roles.items():
        label = groups.get(code, code)
        found[label] = role if found.get(label, role) == role else None
    return found


def _for_gseq(selection: Selection, choice: Choice) -> HttpResponseBase:
    roles, basis = selection.codes.scheme.roles, selection.basis()

    def label(code: str, side: str) -> str:
        """A code that either role may use says which did."""
        prefix = "" if roles[code] else {"provider": "P_", "client": "C_"}.get(side, "")
        return prefix + choice.groups.get(code, code)

    sessions = [
        (
            selection.names[pk] + " (proposal)" * selection.is_proposed(pk),
            [
                label(code, chain["sides"][who])
                for code, who in zip(chain["codes"], chain["speakers"], strict=True)
            ],
        )
        for pk, chain in selection.stored("chain").items()
    ]
    remarks = [basis.label, basis.sentence, "Events are in spoken order. Reply links are not in this file."]
    title = f"{selection.project.name} events" + " with proposals" * bool(basis.proposed)
    return download(sdis_bytes(sessions, filter(None, remarks)), "text/plain; charset=us-ascii", title, "sds")


@project_view(Role.REVIEWER)
def examples(request: HttpRequest, member: Member) -> HttpResponse:
    selection = selected(request, member)
    choice = _choice(request, selection)
    choice = replace(choice, direction=choice.direction or "all")
    cell = request.GET.get("first", ""), request.GET.get("then", "")
    listed = listing(request, Examples(selection, choice, cell), size=EXAMPLES_A_PAGE)
    return shown(request, member, "examples", selection, choice=choice, cell=cell, **listed)

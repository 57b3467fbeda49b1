"""Every session's scores."""

from collections import defaultdict
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.views.decorators.http import require_POST

from annotator.actions import analysing
from annotator.formats.tables.grid import META
from annotator.models import Member, Role
from annotator.queries.analysis import Selection
from annotator.views.analysis.cards import remarks, study_card
from annotator.views.analysis.common import downloaded, selected, shown
from annotator.views.listing import NameFilter, listing
from annotator.views.pages import go, project_view
from modelsvc.analysis import tables
from modelsvc.analysis.summary import Summary

# Why no session has a score is told from this many.
REASONS_READ = 50


class SessionFilter(NameFilter):
    """For a list of sessions' ids. It narrows the table, but not the medians or the downloads."""

    def __init__(self, request: HttpRequest, member: Member) -> None:
        super().__init__(request)
        self.sessions = member.project.sessions.all()

    def narrowed(self, rows: list[int], asked: dict[str, Any]) -> list[int]:
        if not asked["name"]:
            return rows
        named = set(super().narrowed(self.sessions, asked).values_list("pk", flat=True))
        return [pk for pk in rows if pk in named]


@project_view(Role.REVIEWER)
def index(request: HttpRequest, member: Member) -> HttpResponseBase:
    selection = selected(request, member)
    scheme = selection.codes.scheme
    if "download" in request.GET:
        about = [*remarks(scheme), *(f"{score.name} = {score.formula}" for score in scheme.scores)]
        found = {"sessions": _session_rows(selection)}
        return downloaded(request, f"{member.project.name} scores", selection.basis(), found, about)

    figures = selection.figures()
    # The underscores keep these apart from the codebook's scores.
    columns = ["_codes", "_client", *(score.name for score in scheme.scores)]
    orders: dict[str, Any] = {name: lambda pk, at=at: figures[pk][at] for at, name in enumerate(columns)}
    orders["_session"] = lambda pk: selection.places_by_name.get(pk)
    listed = listing(request, list(figures), SessionFilter(request, member), orders)
    on_page, first_ones = listed["shown"].object_list, list(figures)[:REASONS_READ]
    summaries: dict[int, Summary] = selection.stored("summary", among=[*on_page, *first_ones])
    reasons = defaultdict(dict, {pk: summary["reasons"] for pk, summary in summaries.items()})
    names = dict(member.project.sessions.filter(pk__in=on_page).values_list("pk", "name"))
    rows = [
        {
            "pk": pk,
            "name": names.get(pk, ""),
            "proposed": selection.is_proposed(pk),
            "codes": codes,
            "client_talk": client_talk,
            "scores": [
                (score.shown(value), reasons[pk].get(score.name))
                for score, value in zip(scheme.scores, values, strict=True)
            ],
        }
        for pk in on_page
        for codes, client_talk, *values in [figures[pk]]
    ]
    by_column = dict(zip(columns, zip(*figures.values(), strict=True), strict=False))
    cards = [
        study_card(score, by_column.get(score.name, ()), [reasons[pk].get(score.name) for pk in first_ones])
        for score in scheme.scores
    ]
    return shown(
        request,
        member,
        "index",
        selection,
        rows=rows,
        cards=cards,
        remarks=remarks(scheme),
        list_id="sessions",
        **listed,
    )


@require_POST
@project_view(Role.REVIEWER)
def again(request: HttpRequest, member: Member) -> HttpResponse:
    """After a job failed or was cancelled."""
    analysing.refresh(member.project)
    return go(member, "analysis")


def _session_rows(selection: Selection) -> tables.Rows:
    return [
        {
            "session": selection.names[pk],
            "codes_from": "proposal" if selection.is_proposed(pk) else "final coding",
        }
        | {META + field: selection.metadata[pk].get(field) for field in selection.fields}
        | tables.session_cells(summary, selection.codes.scheme.roles)
        for pk, summary in selection.stored("summary").items()
    ]

"""Every session's scores, and one session's report."""

from collections import Counter
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.views.decorators.http import require_POST

from annotator import access
from annotator.actions import analysing
from annotator.formats.tables.grid import META
from annotator.models import Member, Role, Session
from annotator.queries.agreement import STILL_CODING
from annotator.queries.analysis import Selection
from annotator.queries.finals import UNSETTLED
from annotator.views.analysis.common import downloaded, selected, shown
from annotator.views.listing import NameFilter, listing
from annotator.views.pages import go, page, project_view
from modelsvc.agreement.tables import code_label
from modelsvc.analysis import tables, wording
from modelsvc.analysis.scheme import Scheme, Score
from modelsvc.analysis.session_report import session_report
from modelsvc.analysis.summary import Summary, summarise

TONES = {"good": "good", "fair": "", "short of fair": "warn"}


class SessionFilter(NameFilter):
    """For a list of sessions' ids. It narrows the table, but not the medians or the downloads."""

    def __init__(self, request: HttpRequest, member: Member) -> None:
        super().__init__(request)
        self.sessions = member.project.sessions

    def narrowed(self, rows: list[int], asked: dict[str, Any]) -> list[int]:
        if not asked["name"]:
            return rows
        named = set(super().narrowed(self.sessions, asked).values_list("pk", flat=True))
        return [pk for pk in rows if pk in named]


def _card(score: Score, value: float | None, **more: Any) -> dict[str, Any]:
    band = score.band(value)
    card = {"score": score, "has_value": value is not None, "value": score.shown(value), "band": band}
    return card | {"tone": TONES.get(band)} | more


def _remarks(scheme: Scheme) -> list[str]:
    has_thresholds = any(score.fair is not None for score in scheme.scores)
    return [wording.THRESHOLDS] * has_thresholds + [wording.VOLLEYS] * bool(scheme.volley_places)


@project_view(Role.REVIEWER)
def index(request: HttpRequest, member: Member) -> HttpResponseBase:
    selection = selected(request, member)
    scheme = selection.codes.scheme
    summaries: dict[int, Summary] = selection.stored("summary")
    if "download" in request.GET:
        about = [*_remarks(scheme), *(f"{score.name} = {score.formula}" for score in scheme.scores)]
        found = {"sessions": _session_rows(selection, summaries)}
        return downloaded(request, f"{member.project.name} scores", selection.basis(), found, about)

    # The underscores keep these apart from the codebook's scores.
    orders: dict[str, Any] = {
        "_session": lambda pk: selection.described[pk][0].casefold(),
        "_codes": lambda pk: sum(summaries[pk]["counts"].values()),
        "_client": lambda pk: summaries[pk]["talk"].get("talk_share:client"),
    }
    orders |= {s.name: lambda pk, name=s.name: summaries[pk]["scores"].get(name) for s in scheme.scores}
    listed = listing(request, list(summaries), SessionFilter(request, member), orders)
    on_page = listed["shown"].object_list
    names = dict(member.project.sessions.filter(pk__in=on_page).values_list("pk", "name"))
    rows = [
        {
            "pk": pk,
            "name": names.get(pk, ""),
            "proposed": selection.sources[pk].proposed,
            "codes": orders["_codes"](pk),
            "client_talk": orders["_client"](pk),
            "scores": [
                (score.shown(summaries[pk]["scores"][score.name]), summaries[pk]["reasons"].get(score.name))
                for score in scheme.scores
            ],
        }
        for pk in on_page
    ]
    cards = []
    for score in scheme.scores:
        value, sessions = wording.typical(score, list(summaries.values()))
        # A card shows bands if the score has thresholds, and a reason if no session has the score.
        banded, unscored = (summaries.values() if shows else () for shows in (score.thresholds, not sessions))
        bands = Counter(score.band(summary["scores"][score.name]) for summary in banded)
        reason = Counter(summary["reasons"].get(score.name) for summary in unscored).most_common(1)
        cards.append(_card(score, value, sessions=sessions, bands=bands, reason=reason and reason[0][0]))
    return shown(
        request, member, "index", selection, rows=rows, cards=cards, remarks=_remarks(scheme), **listed
    )


@require_POST
@project_view(Role.REVIEWER)
def again(request: HttpRequest, member: Member) -> HttpResponse:
    """After a job failed or was cancelled."""
    analysing.refresh(member.project)
    return go(member, "analysis")


def _session_rows(selection: Selection, summaries: dict[int, Summary]) -> tables.Rows:
    return [
        {"session": name, "codes_from": "proposal" if selection.sources[pk].proposed else "final coding"}
        | {META + field: meta.get(field) for field in selection.fields}
        | tables.session_cells(summaries[pk], selection.codes.scheme.roles)
        for pk, (name, meta) in selection.described.items()
        if pk in summaries
    ]


@project_view(Role.REVIEWER)
def report(request: HttpRequest, member: Member, session_id: int) -> HttpResponseBase:
    """Worked out afresh, since one session takes no time."""
    row = access.in_project(member, Session, session_id)
    selection = selected(request, member, row)
    if row.pk in selection.blind:
        raise PermissionDenied(STILL_CODING)
    loaded = next(selection.load(selection.sources), None)
    if not loaded or not loaded.coding.has_codes:
        unsettled = selection.reasons.get(row.pk) == UNSETTLED
        offered = row.pk in selection.proposable and not selection.proposals
        return page(
            request, member, "analysis/no_report.html", session=row, unsettled=unsettled, offered=offered
        )
    (_, session, coding), scheme = loaded, selection.codes.scheme
    found, summary = session_report(session, coding, scheme), summarise(session, coding, scheme)
    basis = wording.Basis(1, selection.sources[row.pk].proposed, {})
    codes = {code.code: code for code in selection.codes.unmerged.values()}
    names = {label: code_label(label, {label: code.name}) for label, code in codes.items()}
    if "download" in request.GET:
        colours = {label: code.colour for label, code in codes.items()}
        return downloaded(
            request,
            f"{row.name} report",
            basis,
            tables.session_tables(found, summary, scheme, selection.codes.names),
            _remarks(scheme),
            lambda charts, ending: charts.timeline(found, names, colours, basis.label, ending),
        )
    return page(
        request,
        member,
        "analysis/report.html",
        session=row,
        coding=coding,
        basis=basis,
        cards=[
            _card(s, summary["scores"][s.name], reason=summary["reasons"].get(s.name)) for s in scheme.scores
        ],
        remarks=_remarks(scheme),
        timed=found.timed,
        speakers=[
            (s, [(use, codes[use.code].colour, names[use.code]) for use in s.uses]) for s in found.speakers
        ],
    )

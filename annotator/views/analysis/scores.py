"""Every session's scores, and one session's report."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import mode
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
    if "download" in request.GET:
        about = [*_remarks(scheme), *(f"{score.name} = {score.formula}" for score in scheme.scores)]
        found = {"sessions": _session_rows(selection)}
        return downloaded(request, f"{member.project.name} scores", selection.basis(), found, about)

    figures = selection.figures()
    # The underscores keep these apart from the codebook's scores.
    columns = ["_codes", "_client", *(score.name for score in scheme.scores)]
    orders: dict[str, Any] = {name: lambda pk, at=at: figures[pk][at] for at, name in enumerate(columns)}
    orders["_session"] = lambda pk: selection.names[pk].casefold()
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
        _study_card(score, by_column.get(score.name, ()), [reasons[pk].get(score.name) for pk in first_ones])
        for score in scheme.scores
    ]
    return shown(
        request, member, "index", selection, rows=rows, cards=cards, remarks=_remarks(scheme), **listed
    )


def _study_card(score: Score, values: Sequence[float | None], reasons: list[str | None]) -> dict[str, Any]:
    """It shows bands if the score has thresholds, and a reason if no session has the score."""
    value, sessions = wording.typical(values)
    bands = Counter(map(score.band, values)) if score.thresholds else {}
    reason = mode(reasons) if reasons and not sessions else None
    return _card(score, value, sessions=sessions, bands=bands, reason=reason)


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


@project_view(Role.REVIEWER)
def report(request: HttpRequest, member: Member, session_id: int) -> HttpResponseBase:
    """Worked out afresh, since one session takes no time."""
    row = access.in_project(member, Session, session_id)
    selection = selected(request, member, row)
    if row.pk in selection.blind:
        raise PermissionDenied(STILL_CODING)
    loaded = next(selection.load(selection.sources), None)
    if not loaded or not loaded.coding.has_codes:
        unsettled = selection.left_out[UNSETTLED]
        offered = selection.proposable and not selection.proposals
        return page(
            request, member, "analysis/no_report.html", session=row, unsettled=unsettled, offered=offered
        )
    (_, session, coding), scheme = loaded, selection.codes.scheme
    found, summary = session_report(session, coding, scheme), summarise(session, coding, scheme)
    basis = wording.Basis(1, selection.is_proposed(row.pk), {})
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

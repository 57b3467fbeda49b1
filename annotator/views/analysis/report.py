"""One session's report."""

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase

from annotator import access
from annotator.models import Member, Role, Session
from annotator.queries.agreement import STILL_CODING
from annotator.queries.finals import UNSETTLED
from annotator.views.analysis.cards import card, remarks
from annotator.views.analysis.common import downloaded, selected
from annotator.views.pages import page, project_view
from modelsvc.agreement.tables import code_label
from modelsvc.analysis import tables, wording
from modelsvc.analysis.session_report import session_report
from modelsvc.analysis.summary import summarise


@project_view(Role.REVIEWER)
def detail(request: HttpRequest, member: Member, session_id: int) -> HttpResponseBase:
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
    codes = selection.codes.by_label
    names = {label: code_label(label, {label: code.name}) for label, code in codes.items()}
    if "download" in request.GET:
        colours = {label: code.colour for label, code in codes.items()}
        return downloaded(
            request,
            f"{row.name} report",
            basis,
            tables.session_tables(found, summary, scheme, selection.codes.names),
            remarks(scheme),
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
            card(s, summary["scores"][s.name], reason=summary["reasons"].get(s.name)) for s in scheme.scores
        ],
        remarks=remarks(scheme),
        timed=found.timed,
        speakers=[
            (s, [(use, codes[use.code].colour, names[use.code]) for use in s.uses]) for s in found.speakers
        ],
    )

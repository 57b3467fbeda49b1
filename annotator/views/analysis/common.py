"""What the analysis pages share: the choice of sessions, and downloads."""

from collections.abc import Callable, Mapping
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase

from annotator.actions import analysing
from annotator.formats.tables.grid import Grid
from annotator.formats.tables.xlsx import Workbook
from annotator.formats.writing import WRITERS
from annotator.models import Member, Session
from annotator.queries.analysis import Selection
from annotator.views import unblinding
from annotator.views.pages import download, page
from modelsvc.analysis.tables import Rows
from modelsvc.analysis.wording import Basis

IMAGES = {"svg": "image/svg+xml", "png": "image/png"}


def with_proposals(request: HttpRequest) -> bool:
    return request.GET.get("proposals") == "1"


def selected(request: HttpRequest, member: Member, only: Session | None = None) -> Selection:
    selection = Selection(member.project, with_proposals(request), member, only)
    unblinding.left_out(request, selection.blind)
    return selection


def shown(
    request: HttpRequest, member: Member, template: str, selection: Selection, **context: Any
) -> HttpResponse:
    job = analysing.working_on(member.project, "analysis") if selection.waiting else None
    defaults = {"selection": selection, "basis": selection.basis(), "job": job}
    return page(request, member, f"analysis/{template}.html", **defaults | context)


def downloaded(
    request: HttpRequest,
    title: str,
    basis: Basis,
    tables: Mapping[str, Rows],
    about: list[str],
    chart: Callable[[Any, str], bytes] | None = None,
) -> HttpResponseBase:
    """A table as CSV, all of them as a workbook, or the chart, which is given the charts module."""
    name, _, ending = request.GET["download"].rpartition(".")
    title += " with proposals" * bool(basis.proposed)
    grids = {name: _grid(rows, basis) for name, rows in tables.items() if rows}
    if chart and ending in IMAGES:
        # matplotlib is slow to import, so only drawing does.
        from modelsvc.analysis import charts

        return download([chart(charts, ending)], IMAGES[ending], title, ending)
    if ending == "csv" and name in grids:
        return download(grids[name].csv(), "text/csv; charset=utf-8", f"{title} {name}", ending)
    if ending == "xlsx":
        notes = Grid(["About"], [{"About": line} for line in (basis.label, basis.sentence, *about) if line])
        sheets = [*((name.title(), grid) for name, grid in grids.items()), ("About", notes)]
        return download(Workbook().chunks(sheets), WRITERS["xlsx"].content_type, title, ending)
    raise Http404


def _grid(rows: Rows, basis: Basis) -> Grid:
    if basis.label:
        rows = [row | {"caution": basis.label} for row in rows]
    return Grid(list({heading: None for row in rows for heading in row}), rows)

"""The reliability report: its page, its downloads, and the text behind a cell of its matrix."""

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404

from annotator import access
from annotator.formats.one_way.agreement_workbook import workbook_bytes
from annotator.formats.tables.xlsx import CONTENT_TYPE
from annotator.models import AgreementReport, Code, Member, Role
from annotator.queries import agreement, worklist
from annotator.queries.codebook import ProjectCodes
from annotator.views import agreement_layout as layout
from annotator.views.listing import EXAMPLES_A_PAGE, listing
from annotator.views.pages import download, page, project_view
from modelsvc.agreement import wording
from modelsvc.agreement.shapes import Report
from modelsvc.agreement.tables import tables

ASSISTED = {"assisted": True, "unassisted": False}


def _basis(request: HttpRequest, report: Report) -> str:
    """Which codings the reader asked for, or else those to trust most."""
    offered = wording.bases(report)
    return asked if (asked := request.GET.get("codings", "")) in offered else next(iter(offered))


@project_view(Role.REVIEWER)
def index(request: HttpRequest, member: Member) -> HttpResponse:
    stored = AgreementReport.objects.filter(project=member.project).first()
    job = member.project.jobs.filter(kind="agreement").order_by("pk").last()
    if stored is None or not stored.figures["sessions"]:
        has_sample = worklist.has_sample(member.project)
        return page(
            request,
            member,
            "agreement/index.html",
            job=job,
            figures=stored and stored.figures,
            has_sample=has_sample,
            sample=has_sample and member.project.sessions.filter(in_sample=True).count(),
        )
    if agreement.would_unblind(member, stored):
        return page(request, member, "agreement/index.html", unfinished=agreement.unfinished(member))
    report: Report = stored.figures
    offered, basis = wording.bases(report), _basis(request, report)
    figures, codes = offered[basis], ProjectCodes(member.project_id)
    return page(
        request,
        member,
        "agreement/report.html",
        job=job,
        computed=stored.computed,
        basis=basis,
        bases={name: title for name, title in wording.BASES.items() if name in offered},
        figures=figures,
        headlines=wording.headlines(figures),
        cautions=wording.cautions(report, basis),
        to_discuss=layout.to_discuss(figures, codes.by_label),
        matrices=layout.matrices(figures, codes.by_label),
        tables=[layout.ShownTable(table) for table in tables(report, basis, codes.names)],
        methods=wording.methods(report, basis),
    )


def _report(member: Member) -> Report:
    stored = get_object_or_404(AgreementReport, project=member.project, figures__sessions__gt=0)
    if agreement.would_unblind(member, stored):
        raise PermissionDenied(agreement.STILL_CODING)
    return stored.figures


@project_view(Role.REVIEWER)
def workbook(request: HttpRequest, member: Member) -> HttpResponseBase:
    report = _report(member)
    content = workbook_bytes(report, _basis(request, report), ProjectCodes(member.project_id).names)
    return download([content], CONTENT_TYPE, f"{member.project.name} agreement", "xlsx")


@project_view(Role.REVIEWER)
def methods(request: HttpRequest, member: Member) -> HttpResponseBase:
    report = _report(member)
    text = wording.methods(report, _basis(request, report)) + "\n"
    return download([text.encode()], "text/plain; charset=utf-8", f"{member.project.name} methods", "txt")


@project_view(Role.REVIEWER)
def cell(request: HttpRequest, member: Member, code_id: int, other_id: int) -> HttpResponse:
    first, second = (access.in_project(member, Code, pk) for pk in (code_id, other_id))
    examples = agreement.Examples(member, first, second, ASSISTED.get(request.GET.get("codings", "")))
    return page(
        request,
        member,
        "agreement/cell.html",
        first=first,
        second=second,
        codes=list(dict.fromkeys((first, second))),
        hidden=agreement.unfinished(member).count(),
        **listing(request, examples, size=EXAMPLES_A_PAGE),
    )

"""The study's progress, and each coder's pace."""

from operator import attrgetter

from django.http import HttpRequest, HttpResponse

from annotator.models import AgreementReport, Member, Role
from annotator.queries import agreement, dashboard
from annotator.views.listing import NameFilter, listing
from annotator.views.pages import page, project_view

ORDERS = {"name": lambda pace: pace.member.name.casefold()} | {
    name: attrgetter(name)
    for name in ("assigned", "submitted", "recent", "minutes_a_session", "segments_an_hour")
}


@project_view(Role.REVIEWER)
def index(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    report = AgreementReport.objects.filter(project=project).first()
    return page(
        request,
        member,
        "team/dashboard.html",
        stages=dashboard.stages(project),
        report=None if report and agreement.would_unblind(member, report) else report,
        **listing(request, dashboard.paces(project), NameFilter(request, "member__name"), ORDERS),
    )

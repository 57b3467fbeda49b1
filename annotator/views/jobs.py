"""The live part of a job's card, and its Cancel button."""

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from annotator import access
from annotator.actions import jobs
from annotator.models import Job, Member, Role
from annotator.views.pages import go, page, project_view

# Where each kind of job is asked for.
PAGES = {"experiment": "experiments", "review": "review", "compare": "comparisons"}


@project_view(Role.REVIEWER)
def progress(request: HttpRequest, member: Member, job_id: int) -> HttpResponse:
    job = access.in_project(member, Job, job_id)
    return (
        page(request, member, "parts/job_progress.html", job=job)
        if job.is_active
        else HttpResponseClientRefresh()
    )


@require_POST
@project_view(Role.ADMIN)
def cancel(request: HttpRequest, member: Member, job_id: int) -> HttpResponse:
    job = access.in_project(member, Job, job_id)
    jobs.cancel(job)
    return go(member, PAGES.get(job.kind, "models"))

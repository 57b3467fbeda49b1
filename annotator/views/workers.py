"""The site admin's view of workers, queues and failed jobs. They need not belong to the projects, so it
shows nothing that anybody typed or uploaded."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from annotator import access
from annotator.actions import workers
from annotator.models import Job
from annotator.queries import jobs
from annotator.views.listing import Filters, NameFilter, any_of, listing
from annotator.views.pages import problems_shown, user_of

ORDERS = {"job": "kind", "project": "project_id", "failed": "finished"}


class JobFilters(Filters):
    offered_from = NameFilter.offered_from

    kind = any_of(sorted(Job.TITLES.items(), key=lambda pair: pair[1]), "Job")
    standing = forms.BooleanField(label="Not run again since")

    def narrowed(self, rows: Any, asked: dict[str, Any]) -> Any:
        rows = rows.filter(kind=asked["kind"]) if asked["kind"] else rows
        return rows.filter(is_overtaken=False) if asked["standing"] else rows


def overview(request: HttpRequest) -> HttpResponse:
    access.require_site_admin(user_of(request))
    context = {
        "workers": jobs.workers_at_work(),
        "queues": jobs.queues(),
        **listing(request, jobs.failed_jobs(), JobFilters(request), ORDERS),
        "list_id": "failed",
        "own_projects": set(access.memberships(user_of(request)).values_list("project", flat=True)),
    }
    return render(request, "site/workers.html", context)


@require_POST
def retry(request: HttpRequest, job_id: int) -> HttpResponse:
    access.require_site_admin(user_of(request))
    with problems_shown(request):
        workers.retry(job_id)
        messages.success(request, "The job is queued again.")
    return redirect("workers")

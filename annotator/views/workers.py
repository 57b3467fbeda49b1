"""The site admin's view of workers, queues and failed jobs. They need not belong to the projects, so it
shows nothing that anybody typed or uploaded."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from annotator import access
from annotator.actions import workers
from annotator.queries import jobs
from annotator.views.listing import listing
from annotator.views.pages import problems_shown, user_of

ORDERS = {"job": "kind", "project": "project_id", "failed": "finished"}


def overview(request: HttpRequest) -> HttpResponse:
    access.require_site_admin(user_of(request))
    context = {
        "workers": jobs.workers_at_work(),
        "queues": jobs.queues(),
        **listing(request, jobs.failed_jobs(), orders=ORDERS),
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

"""Making a backup in the browser, and downloading it."""

from django.contrib import messages
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe
from django_htmx.http import HttpResponseClientRefresh

from annotator import access
from annotator.actions import backups, jobs
from annotator.storage import store
from annotator.views.pages import problems_shown, user_of


def index(request: HttpRequest) -> HttpResponse:
    access.require_site_admin(user_of(request))
    job, ready = backups.latest(), None
    if request.method == "POST":
        with problems_shown(request):
            if "delete" in request.POST:
                backups.delete_ready()
                messages.success(request, "The backup is deleted from the server.")
            elif "cancel" not in request.POST:
                backups.request(user_of(request))
            elif job:
                jobs.cancel(job)
        return redirect("backups")
    if "HX-Request" in request.headers and not (job and job.is_active):
        return HttpResponseClientRefresh()
    with problems_shown(request):
        ready = backups.ready()
    return render(request, "site/backups.html", {"job": job, "ready": ready})


@require_safe
def download(request: HttpRequest) -> FileResponse:
    access.require_site_admin(user_of(request))
    if not (job := backups.ready()):
        raise Http404
    name = f"turnmark-backup-{job.started:%Y-%m-%d-%H%M}.zip"
    return FileResponse(store("backups").open(job.result["file"]), as_attachment=True, filename=name)

"""Jobs, workers and the server's health."""

from django.urls import path

from annotator.views import jobs, status, workers

in_project = [
    path("jobs/<int:job_id>/", jobs.progress, name="job"),
    path("jobs/<int:job_id>/cancel/", jobs.cancel, name="cancel-job"),
]

urlpatterns = [
    path("healthz", status.health, name="health"),
    path("site/workers/", workers.overview, name="workers"),
    path("site/workers/jobs/<int:job_id>/retry/", workers.retry, name="retry-job"),
]

import pytest
from django.utils import timezone

from annotator.actions import jobs, workers
from annotator.models import Job, User, Worker
from tests.study import client_for, run_jobs

PAGE = "/site/workers/"


@pytest.fixture
def operator(study):
    """A site admin who is no member of the study."""
    User.objects.create(username="ops", is_superuser=True)
    return client_for("ops")


def failed(project, kind, **fields):
    job = jobs.enqueue(project, kind, {})
    Job.objects.filter(pk=job.pk).update(state="failed", attempt=3, finished=timezone.now(), **fields)
    return job


def test_it_shows_workers_devices_and_queues(study, operator):
    Job.objects.all().delete()
    for queue in ("light", "proposals", "training"):
        trainer = workers.sign_on(queue)
    Worker.objects.filter(queue="light").update(heartbeat=timezone.now() - 2 * Worker.SILENCE_LIMIT)
    Worker.objects.filter(queue="training").update(pid=7, device="NVIDIA L4")
    job = jobs.enqueue(study.project, "train", {})
    Job.objects.filter(pk=job.pk).update(state="running", worker=trainer, progress=0.4)
    jobs.enqueue(study.project, "agreement", {})
    page = operator.get(PAGE)
    assert all(words in page.text for words in ("Silent", "Asleep", "NVIDIA L4", "Training · 40%"))
    shown = [(row["is_served"], row["running"], row["waiting"]) for row in page.context["queues"]]
    assert shown == [(False, 0, 1), (True, 0, 0), (True, 1, 0)]


def test_it_shows_nothing_that_a_user_wrote(study, operator):
    study.project.name = "Zanzibar clinic"
    study.project.save()
    failed(study.project, "preview", error="Zanzibar.docx is empty.", step="Reading Zanzibar.docx")
    failed(study.project, "train", error="The disk is full.", error_is_text_free=True)
    page = operator.get(PAGE).text
    assert "The disk is full." in page and "Reading the files" in page and "Zanzibar" not in page


def test_retry_runs_a_failed_job_again_once(study, operator):
    job = failed(study.project, "agreement", error="The disk is full.")
    assert "queued again" in operator.post(f"{PAGE}jobs/{job.pk}/retry/", follow=True).text
    run_jobs()
    assert "run again already" in operator.post(f"{PAGE}jobs/{job.pk}/retry/", follow=True).text
    job.refresh_from_db()
    assert (job.state, job.attempt, job.error) == ("done", 1, "")


def test_a_training_that_a_later_one_overtook_cannot_be_retried(study, operator):
    job = failed(study.project, "train")
    jobs.enqueue(study.project, "train", {})
    assert "Run again since" in operator.post(f"{PAGE}jobs/{job.pk}/retry/", follow=True).text
    assert Job.objects.get(pk=job.pk).state == "failed"

import errno
import logging
from datetime import timedelta

import pytest
from django.db import OperationalError
from django.utils import timezone

from annotator.actions import jobs, running, workers
from annotator.logs import TextFreeFormatter
from annotator.models import Job, Project, Worker
from modelsvc.errors import UserError
from tests.study import client_for


@pytest.fixture
def job_that(study, monkeypatch):
    """Queues a job that calls `work` and then, as its effect, adds a mark to the project's description."""

    def queue(work):
        def handler(run):
            work(run)
            with run.finishing():
                Project.objects.update(description=Project.objects.get().description + "x")

        monkeypatch.setattr(running, "import_string", lambda path: handler)
        monkeypatch.setattr(running, "REPORT_EVERY_SECONDS", 0)
        return jobs.enqueue(study.project, "train", {})

    return queue


def outcome(job):
    job.refresh_from_db()
    return job.state, Project.objects.get().description


def fail_with(error):
    def work(run):
        raise error

    return work


def go_silent():
    Job.objects.update(heartbeat=timezone.now() - Worker.SILENCE_LIMIT - timedelta(seconds=1))
    workers.rescue_abandoned()


def test_a_repeated_message_runs_the_job_once(job_that):
    job = job_that(lambda run: None)
    running.run(job.pk)
    running.run(job.pk)
    assert outcome(job) == ("done", "x")


@pytest.mark.parametrize("reports", [True, False])
def test_a_cancelled_job_has_no_effect(job_that, reports):
    def work(run):
        jobs.cancel(run.job)
        if reports:
            run.progress(0.5, "Working")
            pytest.fail("the job went on")

    job = job_that(work)
    running.run(job.pk)
    assert outcome(job) == ("cancelled", "")


def test_a_job_taken_over_from_a_silent_worker_takes_effect_once(job_that):
    def work(run):
        if run.job.attempt == 1:
            go_silent()
            running.run(run.job.pk)

    job = job_that(work)
    running.run(job.pk)
    assert (*outcome(job), job.attempt) == ("done", "x", 2)


def test_a_job_that_keeps_killing_its_worker_is_given_up(job_that):
    job = job_that(lambda run: None)
    Job.objects.update(state="running", attempt=workers.MOST_ATTEMPTS)
    go_silent()
    assert outcome(job) == ("failed", "")
    assert "cut off 3 times" in job.error


def test_stopping_a_worker_puts_its_job_back(job_that):
    job = job_that(fail_with(SystemExit()))
    with pytest.raises(SystemExit):
        running.run(job.pk)
    assert (*outcome(job), job.attempt) == ("queued", "", 0)


@pytest.mark.parametrize(
    ("error", "shown"),
    [
        (UserError("Too few sessions."), "Too few sessions."),
        (OSError(errno.ENOSPC, "No space"), "The disk is full."),
        (KeyError("I drink " + "too much"), "unexpected went wrong (KeyError)"),
    ],
)
def test_a_failure_is_explained_on_the_page_and_logged_without_text(study, job_that, caplog, error, shown):
    caplog.handler.setFormatter(TextFreeFormatter())
    running.run(job_that(fail_with(error)).pk)
    assert shown in client_for("ada").get(f"{study.url}models/").text
    assert "drink too much" not in caplog.text
    assert isinstance(logging.getLogger().handlers[0].formatter, TextFreeFormatter)


def test_the_page_shows_progress_time_left_and_cancel(study, job_that):
    job, now = job_that(lambda run: None), timezone.now()
    Job.objects.update(
        state="running", progress=0.25, step="Reading", started=now - timedelta(minutes=1), heartbeat=now
    )
    client = client_for("ada")
    page = client.get(f"{study.url}models/").text
    assert all(words in page for words in ("Reading · 25%", "About 3 minutes left", "Cancel"))
    client.post(f"{study.url}jobs/{job.pk}/cancel/")
    assert client.get(f"{study.url}jobs/{job.pk}/")["HX-Refresh"] == "true"


def test_pages_say_when_no_worker_is_running(study):
    client = client_for("ada")
    assert "No worker is running." in client.get(study.url).text
    for queue in ("light", "proposals"):
        workers.sign_on(queue)
        assert "No worker is running for" in client.get(study.url).text
    assert "No worker is running for training" in client.get(study.url).text
    workers.sign_on("training")
    assert "No worker" not in client.get(study.url).text
    Worker.objects.update(heartbeat=timezone.now() - 2 * Worker.SILENCE_LIMIT)
    assert "No worker is running." in client.get(study.url).text


def test_a_job_whose_subject_has_gone_does_not_stay_running(job_that):
    job = job_that(fail_with(running.NoLongerOurs()))
    running.run(job.pk)
    assert outcome(job) == ("cancelled", "")


def test_a_job_cut_off_by_the_database_is_tried_again(job_that):
    def work(run):
        if run.job.attempt == 1:
            raise OperationalError("deadlock detected")

    job = job_that(work)
    running.run_to_end(job)
    assert (*outcome(job), job.attempt) == ("done", "x", 2)


def test_a_quiet_job_is_left_with_its_worker_while_that_lives(job_that):
    job = job_that(lambda run: go_silent())
    running.run(job.pk, workers.sign_on("training"))
    assert (*outcome(job), job.attempt) == ("done", "x", 1)


@pytest.mark.parametrize(("kind", "path"), [("compare", "analysis/groups/"), ("review", "review/")])
def test_cancelling_leads_back_to_where_the_job_was_asked_for(study, kind, path):
    job = jobs.enqueue(study.project, kind, {})
    assert client_for("ada").post(f"{study.url}jobs/{job.pk}/cancel/").url == study.url + path

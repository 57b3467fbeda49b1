"""Servers and workers that are killed outright."""

import os
import signal

from annotator.actions import training
from annotator.models import TrainedModel, Worker
from modelsvc.methods import TaggerSettings
from tests.coders import Coder, saving, wait_for_more_saves
from tests.seats import seat
from tests.study import Study, chat


def test_no_acknowledged_edit_is_lost_when_the_server_is_killed_under_ten_coders(site):
    seats = seat(10)
    server = site.serve("--no-workers")
    coders = [Coder(server.url, **each) for each in seats]
    with saving(coders):
        for _ in range(2):
            wait_for_more_saves(coders)
            server.kill()
            server.start()
        wait_for_more_saves(coders)
    assert all(coder.failures and coder.has_lost_nothing() for coder in coders)


def test_a_training_whose_worker_is_killed_runs_again_and_takes_effect_once(site):
    study = Study()
    study.add(chat("one", ["a"]), chat("two", ["a"]))
    job = training.request_training(study.project, None, None, TaggerSettings(method="bilstm"))
    machine = site.worker("training")

    # Only its process dies, as when memory runs out.
    site.signals.wait_for("paused 1")
    os.kill(Worker.objects.get().pid, signal.SIGKILL)
    # Now the whole machine goes, and nobody is left to report it.
    site.signals.wait_for("paused 2")
    machine.kill()
    assert not study.project.versions.exists()

    site.worker("training")
    job = site.ended(job)
    assert (job.state, job.attempt) == ("done", 3)
    assert list(study.project.versions.all()) == [job.project.version]
    assert TrainedModel.objects.count() == 1


def test_a_job_that_always_crashes_is_given_up_and_the_next_one_runs(site):
    crashing, following = site.job("crash"), site.job()
    worker = site.worker()
    crashing = site.ended(crashing)
    assert (crashing.state, site.signals.count(f"started {crashing.pk}")) == ("failed", 3)
    assert "cut off 3 times during this job. It crashed (Segmentation fault" in crashing.error
    assert "in rigged" in worker.output
    assert site.ran_once(following)


def test_a_worker_that_is_told_to_stop_hands_its_job_back(site):
    job, worker = site.job("wait"), site.worker()
    site.signals.wait_for(f"started {job.pk}")
    worker.process.terminate()
    assert worker.process.wait(60) == 0
    job.refresh_from_db()
    assert (job.state, job.attempt, Worker.objects.count()) == ("queued", 0, 0)
    assert "Traceback" not in worker.output

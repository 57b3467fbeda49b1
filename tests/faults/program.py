"""The `turnmark` command with quicker clocks, and with jobs that misbehave to order.

A job and its test speak through a file: see `tests.faults.rig.Signals`.
"""

# ruff: noqa: E402
import ctypes
import os
import resource
import sys
import time
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

import django

sys.path[0] = str(Path(__file__).resolve().parents[2])
os.environ["DJANGO_SETTINGS_MODULE"] = "annotator.settings"
django.setup()

from django.db.models import F, Value
from django.db.models.functions import Concat

from annotator import broker, cli, tasks
from annotator.actions import jobs, running
from annotator.models import Job, Project, Worker
from annotator.serving import crew
from tests.faults.rig import SILENCE_SECONDS, Signals

signals = Signals(os.environ["SIGNALS"])


def rigged(run):
    """Its effect is one more letter in the project's description."""
    signals.send(f"started {run.job.pk}")
    match run.job.params["does"]:
        case "crash":
            ctypes.string_at(0)
        case "wait":
            while not signals.count(f"go {run.job.pk}"):
                run.progress(0.5, "Waiting")
                signals.send(f"reported {run.job.pk}")
                time.sleep(running.REPORT_EVERY_SECONDS)
        case "hog":
            # As a compiled library can: no other thread of this process runs meanwhile.
            ctypes.PyDLL(None).sleep(SILENCE_SECONDS + 3)
    with run.finishing():
        Project.objects.filter(pk=run.job.project_id).update(description=Concat(F("description"), Value("x")))


class PausingRun(running.Run):
    """A real training hangs: at first while it learns, and next with its results all but committed."""

    def progress(self, share, step):
        self._pause(1)
        super().progress(share, step)

    @contextmanager
    def finishing(self):
        with super().finishing():
            yield
            self._pause(2)

    def _pause(self, attempt):
        if self.job.kind == "train" and self.job.attempt == attempt:
            signals.send(f"paused {attempt}")
            time.sleep(600)


def noted(run):
    def noting(job_id, *arguments):
        signals.send(f"delivered {job_id}")
        run(job_id, *arguments)

    return noting


resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
jobs.KINDS["rigged"] = jobs.Kind(Job.Queue.LIGHT, f"{__name__}.rigged")
running.Run, running.run = PausingRun, noted(running.run)
Worker.SILENCE_LIMIT = timedelta(seconds=SILENCE_SECONDS)
crew.PULSE_SECONDS = 1
crew.IDLE_SECONDS[Job.Queue.PROPOSALS] = 2
tasks.RESEND_AFTER = timedelta(seconds=0.5)
tasks.DEAF_AFTER_SECONDS = int(os.environ.get("DEAF_AFTER_SECONDS", tasks.DEAF_AFTER_SECONDS))
broker.REDIS_OPTIONS |= {
    "visibility_timeout": 1,
    "unacked_restore_interval": 1,
    "unacked_restore_throttle": 1,
    # Far longer than a coder's patience, so a request that waited on the broker would fail.
    "socket_timeout": 600,
}

if __name__ == "__main__":
    cli.main()

"""The one Celery task, and the process that serves it."""

import logging
import os
import threading
import time
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from celery.exceptions import WorkerTerminate
from django.db import close_old_connections
from django.db.models.functions import Now

from annotator import broker, datadir
from annotator.actions import running, uploads
from annotator.models import Job, Worker

logger = logging.getLogger(__name__)

RESEND_AFTER = timedelta(seconds=2)
DEAF_AFTER_SECONDS = 45
TIDY_EVERY = timedelta(minutes=1)


class Consumer:
    def __init__(self, worker: Worker) -> None:
        self.worker = worker
        self.busy = False
        self.last_in_order = time.monotonic()

    def serve(self) -> None:
        """Run jobs until the process is told to stop. The solo pool is the one that suits CUDA."""
        try:
            self._prepare()
        except Exception:
            # Carry on, so that the jobs fail where people can see it, rather than wait for ever.
            logger.exception("The worker could not load its libraries.")
        app = broker.app()

        @app.task(name=broker.RUN_JOB)
        def run_job(job_id: int) -> None:
            self._run(job_id)

        controller = app.WorkController(
            hostname=f"{self.worker.queue}-{os.getpid()}@{self.worker.name}",
            queues=[self.worker.queue],
            pool="solo",
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        )
        self.last_in_order = time.monotonic()
        _every(RESEND_AFTER, self._chase_waiting_jobs)
        _every(TIDY_EVERY, datadir.clear_old_scratch)
        if self.worker.queue == Job.Queue.LIGHT:
            _every(TIDY_EVERY, uploads.delete_abandoned)
        controller.start()

    def _prepare(self) -> None:
        if self.worker.queue == Job.Queue.TRAINING:
            from modelsvc.neural import devices

            Worker.objects.filter(pk=self.worker.pk).update(device=devices.describe())
        elif self.worker.queue == Job.Queue.PROPOSALS:
            from annotator.actions import proposal_jobs

            proposal_jobs.warm_up()

    def _clear_up(self) -> None:
        if self.worker.queue == Job.Queue.TRAINING:
            from annotator.actions import fitting

            fitting.release_memory()

    def _run(self, job_id: int) -> None:
        self.busy = True
        try:
            close_old_connections()
            running.run(job_id, self.worker)
            self._clear_up()
        except SystemExit:
            # The solo pool would swallow any other kind of exit, and carry on.
            raise WorkerTerminate(0) from None
        except Exception:
            logger.exception("The worker cannot go on, and leaves job %d to its successor.", job_id)
            raise WorkerTerminate(1) from None
        finally:
            self.last_in_order, self.busy = time.monotonic(), False

    def _chase_waiting_jobs(self) -> None:
        """Send again whatever the broker has lost, or was never given."""
        waiting = Job.objects.filter(
            state=Job.State.QUEUED, queue=self.worker.queue, created__lt=Now() - RESEND_AFTER
        )
        overdue = [] if self.busy else list(waiting.order_by("pk").values_list("pk", flat=True))
        if not overdue:
            self.last_in_order = time.monotonic()
        elif time.monotonic() - self.last_in_order > DEAF_AFTER_SECONDS:
            # Celery waits for ever on a connection that died without being closed.
            logger.warning("No job is arriving from the broker, so the worker starts afresh.")
            os._exit(1)
        for job_id in overdue:
            broker.send(job_id, self.worker.queue)


def _every(interval: timedelta, chore: Callable[[], Any]) -> None:
    def repeat() -> None:
        while True:
            try:
                close_old_connections()
                chore()
            except Exception as error:
                logger.warning(
                    "%s failed (%s), and will be tried again.", chore.__name__, type(error).__name__
                )
            time.sleep(interval.total_seconds())

    threading.Thread(target=repeat, daemon=True).start()

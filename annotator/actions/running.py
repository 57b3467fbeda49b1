"""Running a job, in a worker or in a command, so that it takes effect exactly once."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import InterfaceError, OperationalError, connection, transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Now
from django.utils.module_loading import import_string

from annotator import storage
from annotator.actions import audit, jobs, workers
from annotator.models import Job, Worker
from modelsvc.errors import UserError
from modelsvc.progress import Progress, silent

logger = logging.getLogger(__name__)

REPORT_EVERY_SECONDS = 0.5
# A lost connection, a deadlock or a long wait for a lock: nothing that is wrong with the job.
DATABASE_TROUBLE = (OperationalError, InterfaceError)


class NoLongerOurs(BaseException):
    """The job was cancelled or given to another worker. Not an Exception, so no library swallows it."""


class Run:
    """One attempt at a job: what its handler is given."""

    def __init__(self, job: Job, watcher: Progress) -> None:
        self.job = job
        self._watcher = watcher
        self._reported = time.monotonic()

    @property
    def row(self) -> QuerySet[Job]:
        """The job's row, for as long as this run holds it."""
        return Job.objects.filter(pk=self.job.pk, state=Job.State.RUNNING, attempt=self.job.attempt)

    def progress(self, share: float, step: str) -> None:
        if time.monotonic() - self._reported < REPORT_EVERY_SECONDS:
            return
        self._reported = time.monotonic()
        try:
            if not self.row.update(progress=share, step=step[:200], heartbeat=Now()):
                raise NoLongerOurs
        except DATABASE_TROUBLE:
            if connection.in_atomic_block:
                raise
            # An hour's training is not thrown away for one report.
            _reconnect()
        self._watcher(share, step)

    @contextmanager
    def finishing(self) -> Iterator[None]:
        """Every handler ends in this. Its writes, `job.result` and the job's end commit together."""
        with transaction.atomic():
            yield
            if not self.row.update(state=Job.State.DONE, progress=1, result=self.job.result, finished=Now()):
                raise NoLongerOurs


def run(job_id: int, worker: Worker | None = None, watcher: Progress = silent) -> None:
    """Claim the job and run it. Does nothing if it is not waiting, so a repeated message is harmless."""
    waiting = Job.objects.filter(pk=job_id, state=Job.State.QUEUED)
    with transaction.atomic():
        # A message can outlive its database, and then its number is some other job's.
        if not (waiting.filter(queue=worker.queue) if worker else waiting).update(
            state=Job.State.RUNNING, attempt=F("attempt") + 1, worker=worker, started=Now(), heartbeat=Now()
        ):
            return
        attempt = Run(Job.objects.select_related("project").get(pk=job_id), watcher)
    try:
        with audit.running(attempt.job):
            import_string(jobs.KINDS[attempt.job.kind].handler)(attempt)
    except NoLongerOurs:
        # A handler raises it too, when what it was to work on has gone.
        attempt.row.update(state=Job.State.CANCELLED, finished=Now())
    except Exception as error:
        _record_failure(attempt, error)
    except BaseException:
        workers.hand_back(attempt.row)
        raise


def run_to_end(job: Job, watcher: Progress = silent) -> None:
    """Run the job here or, if a worker has it, wait. Afterwards `job` holds the outcome."""
    while job.is_active:
        run(job.pk, watcher=watcher)
        job.refresh_from_db()
        if job.is_active:
            watcher(job.progress, job.step)
            time.sleep(REPORT_EVERY_SECONDS)
            workers.rescue_abandoned()


def _record_failure(attempt: Run, error: Exception) -> None:
    if isinstance(error, UserError):
        explained = str(error)
    elif isinstance(error, OSError):
        logger.error("Job %d failed.", attempt.job.pk, exc_info=error)
        explained = storage.explain(error)
    elif storage.is_full(error):
        explained = "The database's disk is full. Free some space and try again."
    elif isinstance(error, DATABASE_TROUBLE):
        logger.warning("Job %d was cut off by the database.", attempt.job.pk, exc_info=error)
        _reconnect()
        workers.try_again(attempt.row, "The database did not answer.")
        return
    else:
        logger.error("Job %d failed.", attempt.job.pk, exc_info=error)
        explained = f"Something unexpected went wrong ({type(error).__name__}). The worker's log shows where."
    attempt.row.update(
        state=Job.State.FAILED,
        error=explained,
        error_is_text_free=isinstance(error, storage.StorageError) or not isinstance(error, UserError),
        finished=Now(),
    )


def _reconnect() -> None:
    """Drops a broken connection. The next query opens another."""
    if connection.connection is not None and not connection.is_usable():
        connection.close()

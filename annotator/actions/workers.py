"""The workers' rows, and the jobs of workers that have died.

Times are the database's, so machines whose clocks differ do not take each other for dead.
"""

import socket
from collections.abc import Sequence
from datetime import timedelta

from django.db.models import F, Q, QuerySet
from django.db.models.functions import Now

from annotator.models import Job, Worker
from annotator.queries.jobs import failed_jobs, live_workers
from modelsvc.errors import UserError

MOST_ATTEMPTS = 3
# Until then the workers' page shows that it has gone silent.
FORGET_AFTER = timedelta(minutes=30)


def wake_proposals() -> None:
    """Start the proposals worker if it is asleep, and keep it awake, since a submission is to be expected."""
    unasked = Worker.objects.filter(queue=Job.Queue.PROPOSALS, wanted=False)
    # Read first: on SQLite even an update that changes nothing waits its turn to write.
    if unasked.exists():
        unasked.update(wanted=True)


def sign_on(queue: str) -> Worker:
    Worker.objects.filter(heartbeat__lt=Now() - FORGET_AFTER).delete()
    return Worker.objects.create(name=socket.gethostname(), queue=queue, heartbeat=Now())


def report(workers: Sequence[Worker]) -> None:
    """Say that these are alive."""
    if Worker.objects.filter(pk__in=[worker.pk for worker in workers]).update(heartbeat=Now()) < len(workers):
        # Forgotten during a long silence.
        for worker in workers:
            worker.heartbeat = Now()
            worker.save()


def rescue_abandoned() -> None:
    silent = Job.objects.filter(state=Job.State.RUNNING, heartbeat__lt=Now() - Worker.SILENCE_LIMIT)
    abandoned = silent.exclude(worker__in=live_workers())
    if abandoned.exists():
        try_again(abandoned, "Its machine may have stopped, or lost the network.")


def try_again(interrupted: QuerySet[Job], cause: str) -> None:
    """Queue running jobs afresh, except those that have used up their attempts."""
    running = interrupted.filter(state=Job.State.RUNNING)
    running.filter(attempt__gte=MOST_ATTEMPTS).update(
        state=Job.State.FAILED,
        finished=Now(),
        error=f"The worker was cut off {MOST_ATTEMPTS} times during this job. {cause}",
        error_is_text_free=True,
    )
    running.update(state=Job.State.QUEUED, progress=0, step="")


def hand_back(interrupted: QuerySet[Job]) -> None:
    """For a process that was told to stop: the attempt does not count against the job."""
    interrupted.filter(state=Job.State.RUNNING).update(
        state=Job.State.QUEUED, attempt=F("attempt") - 1, progress=0, step=""
    )


def retry(job_id: int) -> None:
    """Give a failed job all its attempts again, unless that could undo the work of a later one."""
    failed = failed_jobs().filter(Q(is_overtaken=False), pk=job_id)
    if not failed.update(state=Job.State.QUEUED, attempt=0, progress=0, step="", error="", finished=None):
        raise UserError("That job has been run again already.")

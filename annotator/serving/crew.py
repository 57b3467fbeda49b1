"""The workers of one `serve` or `worker` command: starting them when there is work, and answering for them.

Their pulse is taken here, outside their processes, where no job that holds Python's lock can stop it.
"""

import logging
import signal
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from functools import partial

from django import db
from django.db.models import Q
from django.db.models.functions import Now

from annotator.actions import workers
from annotator.models import Job, Worker
from annotator.serving import programs, supervisor

logger = logging.getLogger(__name__)

PULSE_SECONDS = 3
# How long a worker that starts on demand keeps its libraries and models loaded with nothing to do.
IDLE_SECONDS = {Job.Queue.PROPOSALS: 600, Job.Queue.TRAINING: 120}


class Hand(supervisor.Child):
    """A worker's process, with its row."""

    def __init__(self, queue: str, idle_seconds: float | None) -> None:
        self.worker = workers.sign_on(queue)
        super().__init__(f"{queue} worker", partial(programs.worker, queue, self.worker.pk))
        self.idle_seconds = idle_seconds
        self.needed = 0.0
        self.row = Worker.objects.filter(pk=self.worker.pk)

    def tend(self) -> None:
        if self.exit_code is not None:
            workers.try_again(self.worker.jobs.all(), _cause(self.exit_code))
            self.bury()
        if self.process is None:
            if self._is_needed() and self.start():
                self.needed = time.monotonic()
        elif self.idle_seconds is not None:
            self._sleep_if_idle(self.idle_seconds)
        pid = self.process.pid if self.process else None
        if pid != self.worker.pid:
            self.row.update(pid=pid)
            self.worker.pid = pid

    def _is_needed(self) -> bool:
        return self.idle_seconds is None or self._has_work() or self.row.filter(wanted=True).exists()

    def _has_work(self) -> bool:
        waiting = Q(state=Job.State.QUEUED, queue=self.worker.queue)
        return Job.objects.filter(waiting | Q(state=Job.State.RUNNING, worker=self.worker)).exists()

    def _sleep_if_idle(self, limit: float) -> None:
        if self._has_work():
            self.needed = time.monotonic()
        elif time.monotonic() - self.needed > limit:
            # A short job can come and go between two looks.
            recent = self.worker.jobs.filter(finished__gt=Now() - timedelta(seconds=limit))
            if self.row.filter(wanted=True).update(wanted=False) or recent.exists():
                self.needed = time.monotonic()
            else:
                supervisor.stop([self])
                workers.hand_back(self.worker.jobs.all())


class Crew:
    def __init__(self, always: Sequence[str], on_demand: Sequence[Job.Queue]) -> None:
        self.hands = [Hand(queue, None) for queue in always]
        self.hands += [Hand(queue, IDLE_SECONDS[queue]) for queue in on_demand]
        self._pulsed = time.monotonic()
        self._cut_off = False

    def tend(self) -> None:
        try:
            for hand in self.hands:
                hand.tend()
            if time.monotonic() - self._pulsed > PULSE_SECONDS:
                self._pulse()
            self._cut_off = False
        except db.Error as error:
            db.connection.close()
            if not self._cut_off:
                logger.warning("The workers wait for the database (%s).", type(error).__name__)
            self._cut_off = True

    def _pulse(self) -> None:
        workers.report([hand.worker for hand in self.hands])
        previous, self._pulsed = self._pulsed, time.monotonic()
        # After a time without the database everybody looks dead, until they have had a turn to report.
        if self._pulsed - previous < 2 * PULSE_SECONDS:
            workers.rescue_abandoned()

    def sign_off(self) -> None:
        """Call once their processes have stopped."""
        db.connection.close()
        with suppress(db.Error):
            for hand in self.hands:
                workers.hand_back(hand.worker.jobs.all())
                hand.row.delete()


def run(always: Sequence[str], on_demand: Sequence[Job.Queue], *others: supervisor.Child) -> None:
    """Keep workers for these queues, and any other children, until Ctrl-C or SIGTERM."""
    crew = Crew(always, on_demand)
    rounds = [child.keep_running for child in others] + ([crew.tend] if crew.hands else [])
    try:
        supervisor.supervise([*others, *crew.hands], *rounds)
    finally:
        crew.sign_off()


def _cause(exit_code: int) -> str:
    if exit_code == -signal.SIGKILL:
        return "It was killed, which usually means that its machine ran out of memory."
    how = f"crashed ({signal.strsignal(-exit_code)})" if exit_code < 0 else "stopped"
    return f"It {how}, and its log shows where."

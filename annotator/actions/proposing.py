"""Asking for proposals for the sessions that nobody has opened or coded. `proposal_jobs` does the work."""

import threading
import time

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from annotator.actions import jobs
from annotator.models import Job, Member, Project, Session
from annotator.queries import corpus, freshness
from annotator.queries.jobs import unserved_queues

# How long an opening waits for a better proposal, and how long for any, which may need the worker to start.
# Both are within the time that the editor gives a request.
WAIT_SECONDS, FIRST_WAIT_SECONDS = 8, 15
POLL_SECONDS = 0.05
# Half of a web process's threads, so that saves always find one.
_may_wait = threading.BoundedSemaphore(4)


@transaction.atomic
def refresh_all(project: Project) -> Job:
    """Bring every waiting session up to date, with even the latest submission."""
    job = jobs.enqueue_once(project, "propose")
    job.params = {"thorough": True}
    job.save(update_fields=["params"])
    return job


def withdraw(project: Project, **which: object) -> None:
    """Drop the proposals of these unopened sessions, which no longer fit, and ask for new ones.

    An imported proposal cannot be made again, so it goes only for a later parse, whose boundaries it lacks.
    """
    later_parse = corpus.current_snapshots().filter(
        coding__session=OuterRef("pk"),
        created__gt=OuterRef("proposal__created"),
    )
    unfit = Q(proposal__imported=False) | Q(Exists(later_parse))
    project.sessions.filter(unfit, pinned=False, **which).update(proposal=None)
    jobs.enqueue_once(project, "propose")


def learn_from(member: Member) -> None:
    """After the member's submission. Sessions further off learn from it as they are opened."""
    _ask(member.project, "members", member.pk)
    if member.project.queue_order != Project.QueueOrder.IMPORTED:
        jobs.enqueue_once(member.project, "propose")


def improvable(session: Session) -> QuerySet[Session]:
    """The session, for as long as a worker that is there could make it a better proposal."""
    if session.pinned or Job.Queue.PROPOSALS in unserved_queues():
        return Session.objects.none()
    project = session.project
    return freshness.out_of_date(project, freshness.newest_lesson(project)).filter(pk=session.pk)


def wait_for(session: Session, due: QuerySet[Session], since: float) -> None:
    """Until it has left `due`, or it is clear that it will not soon. Not inside a transaction."""
    job = Job.objects.filter(pk=_ask(session.project, "sessions", session.pk).pk, state__in=Job.ACTIVE)
    if not _may_wait.acquire(blocking=False):
        return
    try:
        deadline = since + (WAIT_SECONDS if session.proposal_id else FIRST_WAIT_SECONDS)
        while time.monotonic() < deadline and job.exists() and due.exists():
            time.sleep(POLL_SECONDS)
    finally:
        _may_wait.release()


@transaction.atomic
def _ask(project: Project, what: str, pk: int) -> Job:
    """Requests share one job until a worker starts it."""
    job = jobs.enqueue_once(project, "adapt")
    job.params = {"members": [], "sessions": []} | job.params
    if pk not in job.params[what]:
        job.params[what].append(pk)
        job.save(update_fields=["params"])
    return job

"""Asking for background work, and calling it off. `running` does the work."""

from typing import Any, NamedTuple

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from annotator import broker
from annotator.models import Job, Project, User


class Kind(NamedTuple):
    queue: Job.Queue
    # Named, not imported: some of these load torch.
    handler: str


KINDS = {
    "train": Kind(Job.Queue.TRAINING, "annotator.actions.fitting.train"),
    "experiment": Kind(Job.Queue.TRAINING, "annotator.actions.fitting.experiment"),
    "evaluate": Kind(Job.Queue.TRAINING, "annotator.actions.fitting.evaluate"),
    "review": Kind(Job.Queue.TRAINING, "annotator.actions.reviewing.check"),
    "propose": Kind(Job.Queue.PROPOSALS, "annotator.actions.proposal_jobs.refresh"),
    "adapt": Kind(Job.Queue.PROPOSALS, "annotator.actions.proposal_jobs.adapt"),
    "tag": Kind(Job.Queue.PROPOSALS, "annotator.actions.tagging.answer"),
    "preview": Kind(Job.Queue.LIGHT, "annotator.actions.import_jobs.preview"),
    "find-names": Kind(Job.Queue.TRAINING, "annotator.actions.import_jobs.preview"),
    "import": Kind(Job.Queue.LIGHT, "annotator.actions.import_jobs.carry_out"),
    "agreement": Kind(Job.Queue.LIGHT, "annotator.actions.agreement.compute"),
    "analysis": Kind(Job.Queue.LIGHT, "annotator.actions.analysing.update_sessions"),
    "compare": Kind(Job.Queue.TRAINING, "annotator.actions.analysing.update_comparison"),
    "backup": Kind(Job.Queue.TRAINING, "annotator.actions.backups.make"),
    "wipe": Kind(Job.Queue.LIGHT, "annotator.actions.wiping.wipe"),
}


def enqueue(project: Project | None, kind: str, params: dict[str, Any], actor: User | None = None) -> Job:
    job = Job.objects.create(
        project=project, kind=kind, queue=KINDS[kind].queue, params=params, requested_by=actor
    )
    if settings.SEND_JOBS_AT_ONCE:
        transaction.on_commit(lambda: broker.send(job.pk, job.queue))
    return job


@transaction.atomic
def enqueue_once(project: Project, kind: str) -> Job:
    """For work that reads the project afresh: a job that has not started yet will do."""
    # Locked, so that no worker starts it before the caller's changes are there to be read.
    waiting = project.jobs.select_for_update().filter(kind=kind, state=Job.State.QUEUED)
    return waiting.first() or enqueue(project, kind, {})


def cancel(job: Job) -> None:
    """Takes effect at once: a run notices at its next report, and can no longer finish."""
    Job.objects.filter(pk=job.pk, state__in=Job.ACTIVE).update(
        state=Job.State.CANCELLED, finished=timezone.now()
    )

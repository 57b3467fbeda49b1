from typing import Any

from django.db.models import BigIntegerField, Count, Exists, Min, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce, Now

from annotator.models import Job, Worker


def live_workers() -> QuerySet[Worker]:
    return Worker.objects.filter(heartbeat__gte=Now() - Worker.SILENCE_LIMIT)


def unserved_queues() -> list[str]:
    served = set(live_workers().values_list("queue", flat=True))
    return [queue for queue in Job.Queue.values if queue not in served]


def workers_at_work() -> list[tuple[Worker, Job | None]]:
    """Each worker, marked `is_alive` or not, with the job that it is running."""
    running = {job.worker_id: job for job in Job.objects.filter(state=Job.State.RUNNING)}
    everyone = Worker.objects.annotate(is_alive=Exists(live_workers().filter(pk=OuterRef("pk"))))
    return [(worker, running.get(worker.pk)) for worker in everyone.order_by("queue", "name", "pk")]


def queues() -> list[dict[str, Any]]:
    waiting = Q(state=Job.State.QUEUED)
    counted = (
        Job.objects.filter(state__in=Job.ACTIVE)
        .values("queue")
        .annotate(
            waiting=Count("pk", filter=waiting),
            running=Count("pk", filter=~waiting),
            oldest=Min("created", filter=waiting),
        )
    )
    found, unserved = {row["queue"]: dict(row) for row in counted}, unserved_queues()
    return [
        {
            "queue": queue,
            "waiting": 0,
            "running": 0,
            "is_served": queue not in unserved,
            **found.get(queue, {}),
        }
        for queue in Job.Queue.values
    ]


def failed_jobs() -> QuerySet[Job]:
    """The latest first. One `is_overtaken` if its project has asked for the same kind of work since."""
    owned = Job.objects.annotate(owner=Coalesce("project", 0, output_field=BigIntegerField()))
    # Each experiment stands by itself.
    later = owned.filter(owner=OuterRef("owner"), kind=OuterRef("kind"), pk__gt=OuterRef("pk")).exclude(
        kind="experiment"
    )
    return owned.filter(state=Job.State.FAILED).annotate(is_overtaken=Exists(later)).order_by("-finished")

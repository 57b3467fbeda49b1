from django.db.models import QuerySet
from django.db.models.functions import Now

from annotator.models import Job, Worker


def live_workers() -> QuerySet[Worker]:
    return Worker.objects.filter(heartbeat__gte=Now() - Worker.SILENCE_LIMIT)


def unserved_queues() -> list[str]:
    served = set(live_workers().values_list("queue", flat=True))
    return [queue for queue in Job.Queue.values if queue not in served]

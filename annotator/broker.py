"""The Celery app: on Redis if there is one, or else on a SQLite file in the data folder."""

import logging
import threading
from functools import cache
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any

from django.conf import settings

if TYPE_CHECKING:
    from celery import Celery

logger = logging.getLogger(__name__)

RUN_JOB = "run_job"
REDIS_OPTIONS = {"max_retries": 0, "socket_connect_timeout": 1, "socket_timeout": 5}


@cache
def app() -> "Celery":
    # It takes a while to import, and most commands never need it.
    from celery import Celery

    options: dict[str, Any] = {
        "task_ignore_result": True,
        "worker_prefetch_multiplier": 1,
        "worker_enable_remote_control": False,
        "broker_connection_retry_on_startup": True,
        "broker_connection_max_retries": None,
        # A job that could not be sent stays in its table, where an idle worker finds it.
        "task_publish_retry": False,
    }
    if settings.REDIS_URL:
        options |= {"broker_url": settings.REDIS_URL, "broker_transport_options": REDIS_OPTIONS}
        if settings.REDIS_URL.startswith("rediss:"):
            # Kombu would otherwise give the password to any server that answers.
            options["broker_use_ssl"] = {"ssl_cert_reqs": "required", "ssl_check_hostname": True}
    else:
        # The URL is unused, but Kombu warns without one.
        options |= {"broker_url": "localhost", "broker_transport": "annotator.embedded_broker:Transport"}
    # Jobs look after their own database connections, so Celery's Django hooks stay out.
    celery = Celery("turnmark", fixups=[])
    celery.conf.update(options)
    return celery


def send(job_id: int, queue: str) -> None:
    """Returns at once. A thread does the sending, so that no request waits on a dead broker."""
    _outbox().put((job_id, queue))


@cache
def _outbox() -> SimpleQueue[tuple[int, str]]:
    outbox: SimpleQueue[tuple[int, str]] = SimpleQueue()
    threading.Thread(target=_post, args=[outbox], daemon=True).start()
    return outbox


def _post(outbox: SimpleQueue[tuple[int, str]]) -> None:
    while True:
        job_id, queue = outbox.get()
        try:
            app().send_task(RUN_JOB, args=[job_id], queue=queue)
        except Exception as error:
            logger.warning("Job %d waits for the broker (%s).", job_id, type(error).__name__)
            # Each of the others would take as long to fail.
            while not outbox.empty():
                outbox.get()

"""What the supervised processes run. Each imports its own libraries, which keeps the others small."""

import gc
import os
import socket
import sys
from typing import Any

from django.conf import settings

from annotator.serving.supervisor import end_with_parent
from modelsvc.errors import UserError

PROCESSES, THREADS_IN_EACH = 2, 8
# Coders' saves come first, and a training, which takes every core, last.
NICENESS = {"light": 3, "proposals": 3, "training": 12}
# An import makes millions of small objects, in no cycles, and the default is to collect after every 700.
OBJECTS_BETWEEN_COLLECTIONS = 50_000


def free_address(host: str, port: int) -> str:
    """The host's numeric address. Checked first, because the server would share a busy port silently."""
    try:
        family, _, _, _, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        socket.create_server((str(address[0]), port), family=family).close()
    except (OSError, OverflowError) as error:
        raise UserError(f"Cannot listen on {host}, port {port}: {error}. Try another --port.") from None
    return str(address[0])


def web(address: str, port: int) -> None:
    from granian import Granian
    from granian.constants import Interfaces

    # Here first, so that its forked processes share the time and the memory.
    _load()
    Granian(
        "annotator.wsgi:application",
        address=address,
        port=port,
        interface=Interfaces.WSGI,
        workers=PROCESSES,
        blocking_threads=THREADS_IN_EACH,
        websockets=False,
        log_enabled=False,
        workers_kill_timeout=2,
    ).serve(target_loader=_application, wrap_loader=False)


def _application() -> Any:
    end_with_parent()
    # A save gives up Python's lock at each statement, and must not wait 5 ms each time behind an export.
    sys.setswitchinterval(0.001)
    return _load()


def _load() -> Any:
    from django.db import connections
    from django.urls import get_resolver

    from annotator.wsgi import application

    # Loads the views now, rather than during the first request.
    get_resolver().check()
    connections.close_all()
    # Otherwise a long session's many small objects make the collector walk all of Django as well.
    gc.freeze()
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    return application


def worker(queue: str, worker_id: int) -> None:
    from annotator.models import Worker
    from annotator.tasks import Consumer

    settings.SEND_JOBS_AT_ONCE = True
    os.nice(NICENESS[queue])
    Consumer(Worker.objects.get(pk=worker_id)).serve()

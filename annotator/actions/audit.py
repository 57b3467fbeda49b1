"""Writing the audit log. An entry point says who is acting, and an action says what was done."""

import getpass
import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from datetime import timedelta
from typing import NamedTuple

from django.utils import timezone

from annotator.models import Act, AuditEvent, Job, Project, User

REPEATS_WITHIN = timedelta(minutes=10)


class Actor(NamedTuple):
    actor: str
    via: str
    address: str = ""


def _at_the_command_line() -> Actor:
    try:
        name = getpass.getuser()
    except (KeyError, OSError):
        # A container's user may have no name.
        name = str(os.getuid())
    return Actor(name, AuditEvent.Via.COMMAND)


# A function, because a request's user is known only once its view has begun.
_actor: ContextVar[Callable[[], Actor]] = ContextVar("actor", default=_at_the_command_line)


@contextmanager
def acting(who: Callable[[], Actor]) -> Iterator[None]:
    earlier = _actor.set(who)
    try:
        yield
    finally:
        _actor.reset(earlier)


def running(job: Job) -> AbstractContextManager[None]:
    """What a job does is put down to whoever asked for it."""
    if job.requested_by_id is None and job.worker_id is None:
        return nullcontext()
    return acting(lambda: Actor(job.requested_by.username if job.requested_by else "", AuditEvent.Via.WORKER))


def record(
    act: Act,
    project: Project | None = None,
    detail: str = "",
    *,
    session: int | None = None,
    person: User | None = None,
    once: bool = False,
) -> None:
    """Call it inside the transaction that does the deed.

    `detail` is our own wording, with numbers: never text, a file's or session's name, or anything typed.
    `once` is for what is repeated without being news, as when a page is reloaded.
    """
    fields = {
        "act": act,
        "project": project,
        "project_name": project.name if project else "",
        "detail": detail[:300],
        "session_number": session,
        "person": person.username if person else "",
        **_actor.get()()._asdict(),
    }
    if once and AuditEvent.objects.filter(time__gt=timezone.now() - REPEATS_WITHIN, **fields).exists():
        return
    AuditEvent.objects.create(**fields)

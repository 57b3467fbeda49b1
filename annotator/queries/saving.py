"""The statements that run for every key press. They are plain SQL, which SQLite and PostgreSQL both
take, because the ORM spends ten times longer composing each one than the database spends on it."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from uuid import UUID

import orjson
from django.conf import settings
from django.db import connection

from annotator.models import Coding


@contextmanager
def turn() -> Iterator[None]:
    """Saves queue here, since SQLite's own way to wait is to sleep, ever longer, and look again."""
    if connection.vendor != "sqlite":
        yield
        return
    with (settings.DATA_DIR / "saving.lock").open("ab", buffering=0) as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def run(sql: str, *parameters: Any) -> list[Any]:
    with connection.cursor() as cursor:
        # SQLite keeps a UUID as bare hex, and PostgreSQL reads that form too.
        cursor.execute(sql, [each.hex if isinstance(each, UUID) else each for each in parameters])
        return cursor.fetchall() if cursor.description else []


def is_stored(edit: UUID) -> bool:
    return bool(run('SELECT 1 FROM annotator_edit WHERE "key" = %s', edit))


def head(coding: Coding, target: str) -> UUID | None:
    """The key of a target's latest edit."""
    sql = 'SELECT "key" FROM annotator_edit WHERE coding_id = %s AND target = %s ORDER BY id DESC LIMIT 1'
    return next((UUID(str(key)) for (key,) in run(sql, coding.pk, target)), None)


def text_and_skips(coding: Coding, index: int) -> tuple[str, list[list[int]]] | None:
    sql = 'SELECT text, details FROM annotator_message WHERE session_id = %s AND "index" = %s'
    for text, details in run(sql, coding.session_id, index):
        return text, orjson.loads(details).get("skip", [])
    return None


def code_ids(coding: Coding) -> set[int]:
    sql = """SELECT code.id FROM annotator_code code
        JOIN annotator_member member ON member.project_id = code.project_id WHERE member.id = %s"""
    return {pk for (pk,) in run(sql, coding.member_id)}


def revision(coding: Coding) -> int:
    return run("SELECT revision FROM annotator_session WHERE id = %s", coding.session_id)[0][0]

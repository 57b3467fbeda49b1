"""The statements that run for every key press. They are plain SQL, which SQLite and PostgreSQL both
take, because the ORM spends ten times longer composing each one than the database spends on it."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar
from uuid import UUID

import orjson
from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, connection
from django.db.models import Model

from annotator.models import Coding

Row = TypeVar("Row", bound=Model)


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


def first(model: type[Row], names: tuple[str, ...], clauses: str, *parameters: Any) -> Row | None:
    """As `objects.raw` would give it, in a third of the time. The clauses call the model's table `own`."""
    select, loaded, converters = _reading(model, names)
    for row in map(list, run(f"{select} {clauses}", *parameters)):
        for at, column, convert in converters:
            row[at] = convert(row[at], column, connection)
        return model.from_db(DEFAULT_DB_ALIAS, loaded, row)
    return None


@cache
def _reading(model: type[Model], names: tuple[str, ...]) -> tuple[str, list[str], list[Any]]:
    """For the named fields, or all if none is named."""
    fields = [field for field in model._meta.concrete_fields if field.name in names or not names]
    columns = [field.cached_col for field in fields]
    converters = [
        (at, column, convert)
        for at, column in enumerate(columns)
        for convert in connection.ops.get_db_converters(column) + column.get_db_converters(connection)
    ]
    listed = ", ".join(f'own."{field.column}"' for field in fields)
    return f"SELECT {listed} FROM {model._meta.db_table} own", [field.attname for field in fields], converters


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


def code_ids(coding: Coding) -> dict[int, int | None]:
    """Each with the id of the code that it is merged into, if it is."""
    sql = """SELECT code.id, code.merged_into_id FROM annotator_code code
        JOIN annotator_member member ON member.project_id = code.project_id WHERE member.id = %s"""
    return dict(run(sql, coding.member_id))


def revision(coding: Coding) -> int:
    return run("SELECT revision FROM annotator_session WHERE id = %s", coding.session_id)[0][0]

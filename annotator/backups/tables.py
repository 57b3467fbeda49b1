"""Rows to lines of JSON and back. Plain SQL, since a model instance for each row is many times slower."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from typing import Any

import orjson
from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Field, Model

from annotator.backups.archive import Table

# Backed up without their rows.
LEFT_OUT = {
    # Their files hold text that has not been masked yet.
    "annotator.upload",
    # Processes of the installation that made the backup.
    "annotator.worker",
    # A login session's key would let whoever reads the backup in.
    "sessions.session",
    # Wrong passwords of the last few minutes.
    "annotator.cacheentry",
    "axes.accessattempt",
    "axes.accessattemptexpiration",
    "axes.accessfailurelog",
    "axes.accesslog",
}
# Written as text. SQLite keeps these in a spelling of its own.
SPELT_OUT = {"DateField", "DateTimeField", "UUIDField"}
CHUNK_BYTES = 2**20

_quote = connection.ops.quote_name


class Snapshot:
    """The database at one moment, on a connection of its own. Others go on writing."""

    def __init__(self, database: BaseDatabaseWrapper) -> None:
        self._database = database

    def describe(self, model: type[Model]) -> Table:
        table = model._meta.db_table
        ((rows,),) = self._rows(f"SELECT count(*) FROM {_quote(table)}")
        return Table(
            columns=columns(model), rows=0 if _is_left_out(model) else rows, last_id=self._last_id(model)
        )

    def lines(self, model: type[Model]) -> Iterator[tuple[int, bytes]]:
        """In chunks, each with its number of rows."""
        if _is_left_out(model):
            return
        selected = ", ".join(
            "NULL" if field.related_model and _is_left_out(field.related_model) else _quote(field.column)
            for field in _fields(model)
        )
        order, chunk, count = _quote(str(model._meta.pk.column)), bytearray(), 0
        for row in self._rows(f"SELECT {selected} FROM {_quote(model._meta.db_table)} ORDER BY {order}"):
            chunk += orjson.dumps(row, option=orjson.OPT_NAIVE_UTC | orjson.OPT_APPEND_NEWLINE)
            count += 1
            if len(chunk) >= CHUNK_BYTES:
                yield count, bytes(chunk)
                chunk, count = bytearray(), 0
        yield count, bytes(chunk)

    def values(self, model: type[Model], column: str) -> list[str]:
        rows = self._rows(f"SELECT DISTINCT {_quote(column)} FROM {_quote(model._meta.db_table)} ORDER BY 1")
        return [value for (value,) in rows if value]

    def _last_id(self, model: type[Model]) -> int:
        if not (counter := model._meta.auto_field):
            return 0
        with self._database.cursor() as cursor:
            if self._database.vendor == "sqlite":
                cursor.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [model._meta.db_table])
            else:
                cursor.execute(
                    "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))",
                    [_quote(model._meta.db_table), counter.column],
                )
            return cursor.fetchone()[0] or 0

    def _rows(self, sql: str) -> Iterator[tuple[Any, ...]]:
        with self._database.chunked_cursor() as cursor:
            cursor.execute(sql)
            yield from cursor


@contextmanager
def snapshot() -> Iterator[Snapshot]:
    with closing(connections.create_connection(DEFAULT_DB_ALIAS)) as database:
        # Not `atomic`, which on SQLite would take the lock that every save needs.
        level = "DEFERRED" if database.vendor == "sqlite" else "ISOLATION LEVEL REPEATABLE READ READ ONLY"
        with database.cursor() as cursor:
            cursor.execute(f"BEGIN {level}")
        yield Snapshot(database)


def columns(model: type[Model]) -> list[str]:
    return [field.column for field in _fields(model)]


def load(model: type[Model], table: Table, lines: Iterable[bytes], source: str) -> None:
    """Fill the table, in place of any rows that a migration put there. `source` is the kind of database."""
    name, listed = _quote(model._meta.db_table), ", ".join(map(_quote, table["columns"]))
    with connection.cursor() as cursor:
        cursor.execute(f"DELETE FROM {name}")
        if connection.vendor == "sqlite":
            by_column = {field.column: field for field in _fields(model)}
            rows = _for_sqlite(
                map(orjson.loads, lines), [by_column[each] for each in table["columns"]], source
            )
            insert = f"INSERT INTO {name} ({listed}) VALUES ({', '.join(['%s'] * len(by_column))})"
            # SQLite takes any iterable, which keeps a large table out of memory.
            cursor.executemany(insert, rows)  # type: ignore[arg-type]
        else:
            with connection.wrap_database_errors, cursor.copy(f"COPY {name} ({listed}) FROM STDIN") as copy:
                for line in lines:
                    copy.write_row(orjson.loads(line))
    if table["last_id"]:
        _count_on_from(model, table["last_id"])


def _for_sqlite(rows: Iterable[list[Any]], fields: list[Field], source: str) -> Iterator[list[Any]]:
    respellings = [
        (at, respell) for at, field in enumerate(fields) if (respell := _respelling(field, source))
    ]
    for row in rows:
        for at, respell in respellings:
            if row[at] is not None:
                row[at] = respell(row[at])
        yield row


def _respelling(field: Field, source: str) -> Callable[[str], Any] | None:
    kind, database = field.get_internal_type(), connections[DEFAULT_DB_ALIAS]
    if kind == "UUIDField":
        return lambda text: text.replace("-", "")
    if kind in SPELT_OUT:
        return lambda text: field.get_db_prep_save(text, database)
    if kind == "JSONField" and source != "sqlite":
        # SQLite finds a key only if it is escaped as Django escapes it.
        return lambda text: text if text.isascii() else json.dumps(json.loads(text))
    return None


def _count_on_from(model: type[Model], last_id: int) -> None:
    table = model._meta.db_table
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
            cursor.execute("INSERT INTO sqlite_sequence (name, seq) VALUES (%s, %s)", [table, last_id])
        else:
            cursor.execute(
                "SELECT setval(pg_get_serial_sequence(%s, %s), %s)",
                [_quote(table), model._meta.pk.column, last_id],
            )


def _fields(model: type[Model]) -> list[Any]:
    return [field for field in model._meta.local_fields if field.concrete]


def _is_left_out(model: type[Model]) -> bool:
    return model._meta.label_lower in LEFT_OUT

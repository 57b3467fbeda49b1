"""Reading thousands of rows, where Django's own decoding would take most of the time."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import orjson
from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast


def as_text(column: str) -> Cast:
    """A JSON column, for `values_list`. Decode it with `orjson.loads` or `decoded`."""
    return Cast(column, TextField())


def decoded(texts: Iterable[str]) -> list[Any]:
    return orjson.loads(f"[{','.join(texts)}]")


def plain_rows(rows: QuerySet[Any, Any]) -> list[tuple[Any, ...]]:
    """A `values_list` of numbers and text as the database gives it, which for a truth value may be 0 or 1."""
    with suppress(EmptyResultSet), connection.cursor() as cursor:
        cursor.execute(*rows.query.sql_with_params())
        return cursor.fetchall()
    return []

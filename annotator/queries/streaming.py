"""One query whose rows are read only as far as the caller goes."""

from collections.abc import Iterator
from contextlib import nullcontext, suppress
from typing import Any

from django.db import connection, transaction
from django.db.models import QuerySet

ROWS_AT_ONCE = 20


def streamed(rows: QuerySet[Any, Any]) -> Iterator[Any]:
    """The caller may read the database meanwhile, but must not write."""
    # Outside a transaction, PostgreSQL works out every row first. Inside one, SQLite holds up every save.
    lazily = transaction.atomic() if connection.vendor == "postgresql" else nullcontext()
    # Stopping early is no reason to roll back.
    with lazily, suppress(GeneratorExit):
        yield from rows.iterator(ROWS_AT_ONCE)

"""A database's tables as its own migrations left them, which may be older than the models of today."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from django.db import connection
from django.db.migrations import Migration
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Model

from modelsvc.errors import UserError

# An app's label and a migration's name.
Step = tuple[str, str]


@contextmanager
def counters_kept() -> Iterator[None]:
    """SQLite alters a table by copying it, and would then give out the ids of its last deleted rows again."""
    counters = []
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite" and connection.introspection.table_names():
            counters = cursor.execute("SELECT seq, name FROM sqlite_sequence").fetchall()
    yield
    with connection.cursor() as cursor:
        for counter in counters:
            cursor.execute("UPDATE sqlite_sequence SET seq = max(seq, %s) WHERE name = %s", counter)


class Schema:
    def __init__(self) -> None:
        self._executor = MigrationExecutor(connection, self._after_each)
        self._loader = self._executor.loader
        self.applied: set[Step] = self.known & set(self._loader.applied_migrations)

    @property
    def known(self) -> set[Step]:
        return set(self._loader.graph.nodes)

    @property
    def pending(self) -> list[Migration]:
        return [migration for migration, _ in self._executor.migration_plan(self._loader.graph.leaf_nodes())]

    def refuse_if_newer(self) -> None:
        """Old code would write rows that the newer tables do not expect, and back up only part of them."""
        unknown = set(self._loader.applied_migrations) - self.known
        if any(app == "annotator" for app, _ in unknown):
            raise UserError("This database was last used by a newer Turnmark. Upgrade this one.")

    def models(self) -> list[type[Model]]:
        """One for each table, whichever app it belongs to."""
        state = self._loader.project_state(sorted(self.applied))
        every = state.apps.get_models(include_auto_created=True)
        return [model for model in every if model._meta.managed and not model._meta.proxy]

    def migrate_to(self, steps: Collection[Step]) -> None:
        plan = [(each, False) for each in self.pending if (each.app_label, each.name) in steps]
        with counters_kept():
            self._executor.migrate([], plan)

    @staticmethod
    def _after_each(action: str, migration: Migration | None = None, fake: bool | None = False) -> None:
        if action == "apply_success" and connection.vendor == "postgresql":
            # Within one transaction, it will not alter a table that has checks outstanding.
            connection.check_constraints()

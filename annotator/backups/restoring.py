"""Reading a backup into an empty installation: all of it, or nothing."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from django.conf import settings
from django.core.files import File
from django.db import DataError, IntegrityError, connection, transaction
from django.db.models import Model
from django.utils import timezone

from annotator.backups import archive, tables
from annotator.backups.archive import Manifest, Reader
from annotator.backups.schema import Schema
from annotator.models import Worker
from annotator.storage import disk_failures_explained, store
from annotator.storage.disk import replacing
from modelsvc.errors import UserError
from modelsvc.progress import Progress, part, silent


@contextmanager
def restored(path: Path, progress: Progress = silent) -> Iterator[Manifest]:
    """The block runs on today's tables, just before everything commits.

    The tables are built as the backup's release had them, filled, and then migrated like any others.
    """
    with archive.reading(path) as backup:
        schema = Schema()
        schema.refuse_if_newer()
        present = schema.models()
        _refuse_if_in_use(present)
        steps = {(app, name) for app, name in backup.manifest["migrations"]}
        if steps - schema.known:
            raise archive.newer(backup.manifest["turnmark"])
        _refuse_another_key(backup, path)
        for done, name in enumerate(backup.checksums):
            progress(0.2 * done / len(backup.checksums), "Checking the backup")
            backup.verify(name)
        # SQLite can change its tables inside a transaction only if its checks were put off beforehand.
        with (
            disk_failures_explained(),
            ExitStack() as undo,
            connection.constraint_checks_disabled(),
        ):
            _put_files(backup, undo, part(progress, 0.2, 0.5))
            with transaction.atomic():
                _drop(present)
                _put_secret_key(backup.secret_key, undo)
                Schema().migrate_to(steps)
                _put_rows(backup, Schema().models(), part(progress, 0.5, 1))
                Schema().migrate_to(schema.known)
                yield backup.manifest
            undo.pop_all()


def _refuse_if_in_use(models: list[type[Model]]) -> None:
    rows = {model._meta.label: model._default_manager for model in models}
    if any(rows[label].exists() for label in ("annotator.Project", "annotator.User") if label in rows):
        raise UserError(
            "This installation already has projects or accounts, and a restore never overwrites data. "
            "Set TURNMARK_DATA_DIR to an empty folder, or DATABASE_URL to an empty database."
        )
    heard = timezone.now() - Worker.SILENCE_LIMIT
    if "annotator.Worker" in rows and rows["annotator.Worker"].filter(heartbeat__gt=heard).exists():
        raise UserError("Turnmark is running on this database. Stop it, and try again in a minute.")


def _refuse_another_key(backup: Reader, path: Path) -> None:
    if backup.secret_key == settings.SECRET_KEY:
        return
    if os.environ.get("TURNMARK_SECRET_KEY"):
        raise UserError(
            "The backup was made with another secret key, without which its masked names and redactions "
            f"are not recognised. Set TURNMARK_SECRET_KEY to what this prints: unzip -p {path} secret-key"
        )
    if unused_embedded_database():
        raise UserError(
            f"{settings.DATA_DIR} holds another installation's database and secret key. "
            "Set TURNMARK_DATA_DIR to an empty folder."
        )


def unused_embedded_database() -> Path | None:
    path = settings.DATA_DIR / "turnmark.sqlite3"
    return path if path.exists() and str(path) != str(connection.settings_dict["NAME"]) else None


def _put_files(backup: Reader, undo: ExitStack, progress: Progress) -> None:
    """They are there already if only the database is new, as on moving up to PostgreSQL."""
    files = backup.files
    for done, (name, checksum) in enumerate(files.items()):
        progress(done / len(files), "Restoring recordings and models")
        if store().exists(name):
            with store().open(name) as file:
                if archive.checksum_of(file.file) != checksum:
                    raise UserError(f"The storage has another file named {name}. Restore into an empty one.")
        else:
            undo.callback(store().delete, name)
            with backup.open(archive.FILES + name) as member:
                store().save(name, File(member))


def _put_secret_key(key: str, undo: ExitStack) -> None:
    def use(key: str) -> None:
        with replacing(settings.DATA_DIR / "secret-key") as draft:
            draft.write_text(key)
        # A migration may need it.
        settings.SECRET_KEY = key

    if key != (earlier := settings.SECRET_KEY):
        use(key)
        undo.callback(use, earlier)


def _drop(models: list[type[Model]]) -> None:
    """The empty tables that an earlier command left."""
    if not models:
        return
    names = [connection.ops.quote_name(model._meta.db_table) for model in models]
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute(f"LOCK TABLE {', '.join(names)}")
        # Again, now that nobody else can write.
        _refuse_if_in_use(models)
        for name in names:
            cursor.execute(connection.SchemaEditorClass.sql_delete_table % {"table": name})
        cursor.execute("DELETE FROM django_migrations")


def _put_rows(backup: Reader, models: list[type[Model]], progress: Progress) -> None:
    held = backup.manifest["tables"]
    expected = {model._meta.db_table: set(tables.columns(model)) for model in models}
    if expected != {name: set(table["columns"]) for name, table in held.items()}:
        raise archive.damaged("its tables are not those of the release that made it")
    total, done = sum(table["rows"] for table in held.values()) or 1, 0
    for model in models:
        name = model._meta.db_table
        member = f"{archive.TABLES}{name}.jsonl"
        progress(done / total, "Restoring the database")
        if member not in backup.checksums:
            raise archive.damaged(f"{member} is missing")
        try:
            with backup.open(member) as lines:
                tables.load(model, held[name], lines, backup.manifest["database"])
        except (DataError, IntegrityError) as error:
            raise UserError(f"The database refused a row of {name}: {str(error).splitlines()[0]}") from None
        done += held[name]["rows"]
    try:
        connection.check_constraints()
    except IntegrityError:
        raise archive.damaged("some of its rows refer to rows that it does not hold") from None

"""The copy of the embedded database that is made before it is migrated."""

from pathlib import Path

from django.conf import settings
from django.db import OperationalError, connection
from django.db.migrations import Migration

from annotator.storage.disk import replacing
from modelsvc.errors import UserError

KEPT = 3


def folder() -> Path:
    return settings.DATA_DIR / "backups" / "upgrades"


def copy_before(migration: Migration) -> Path:
    """A plain SQLite file, which the earlier release can open.

    It is named for the migration, so that one which fails at every start does not push the others out.
    """
    path = folder() / f"before-{migration.app_label}-{migration.name}.sqlite3"
    try:
        for each in (folder().parent, folder()):
            each.mkdir(mode=0o700, exist_ok=True)
        with replacing(path) as draft, connection.cursor() as cursor:
            cursor.execute("VACUUM INTO %s", [str(draft)])
    except (OSError, OperationalError) as error:
        raise UserError(
            f"The database was not upgraded, because no copy of it could be made in {folder()} ({error}). "
            "Free some space and try again."
        ) from None
    for old in sorted(folder().iterdir(), key=lambda each: each.stat().st_mtime)[:-KEPT]:
        old.unlink()
    return path

"""Making and restoring backups, and deleting those that Turnmark keeps."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from django.conf import settings
from django.db import connection, transaction
from django.utils import timezone

from annotator.actions import audit, jobs
from annotator.actions.running import Run
from annotator.backups import archive, making, restoring, upgrading
from annotator.backups.archive import Manifest
from annotator.backups.schema import Schema
from annotator.models import Act, Job, User
from annotator.storage import disk_failures_explained, store
from modelsvc.progress import Progress, part

# In the storage of backups. It holds the latest one that was made in the browser.
FOR_DOWNLOAD = "browser"
# These read an upload or write a backup, and neither is in a backup.
NOT_RESUMED = ("preview", "find-names", "import", "backup")


def back_up(path: Path, progress: Progress) -> Manifest:
    manifest = making.to_path(path, progress)
    # A database that awaits its upgrade is left as it is.
    if not Schema().pending:
        audit.record(Act.BACKED_UP)
    return manifest


def restore(path: Path, progress: Progress) -> Manifest:
    with restoring.restored(path, progress) as manifest:
        active = Job.objects.filter(state__in=Job.ACTIVE)
        active.filter(kind__in=NOT_RESUMED).update(state=Job.State.CANCELLED, finished=timezone.now())
        active.update(state=Job.State.QUEUED, attempt=0, progress=0, step="")
        audit.record(Act.RESTORED, detail=f"Made on {manifest['made'][:10]}")
    return manifest


def latest() -> Job | None:
    return Job.objects.filter(kind="backup").order_by("pk").last()


@transaction.atomic
def request(actor: User | None) -> Job:
    waiting = Job.objects.filter(kind="backup", state__in=Job.ACTIVE).first()
    return waiting or jobs.enqueue(None, "backup", {}, actor)


def make(run: Run) -> None:
    name = f"{FOR_DOWNLOAD}/{run.job.pk}-{run.job.attempt}.zip"
    try:
        with disk_failures_explained(), tempfile.TemporaryFile() as file:
            manifest = making.write(file, part(run.progress, 0, 0.9))
            size = file.tell()
            store("backups").save(name, file)
        with run.finishing():
            run.job.result = {"file": name, "bytes": size, "missing": len(manifest["missing"])}
            audit.record(Act.BACKED_UP)
    except BaseException:
        store("backups").delete(name)
        raise
    for earlier in set(store("backups").contents(FOR_DOWNLOAD)) - {name}:
        store("backups").delete(earlier)


def ready() -> Job | None:
    """The job whose backup can be downloaded."""
    job = Job.objects.filter(kind="backup", state=Job.State.DONE).order_by("pk").last()
    return job if job and store("backups").exists(job.result["file"]) else None


def delete_ready() -> None:
    if job := ready():
        store("backups").delete(job.result["file"])


def delete_kept(before: datetime) -> None:
    """Every backup within Turnmark's reach that was written before then. The browser's is made again."""
    for name in store("backups").contents(FOR_DOWNLOAD):
        with suppress(FileNotFoundError):
            if store("backups").get_modified_time(name) <= before:
                store("backups").delete(name)
                request(None)
    for path in (*upgrading.folder().glob("*"), *_in_the_data_folder()):
        with suppress(FileNotFoundError):
            if path.stat().st_mtime <= before.timestamp():
                path.unlink()


def delete_upgrade_copies() -> None:
    """Nobody asked for these, so nobody would think of them when deleting what they hold."""
    for path in upgrading.folder().glob("*"):
        path.unlink(missing_ok=True)


def _in_the_data_folder() -> Iterator[Path]:
    # Closing any handle on a SQLite file would drop the locks that this process holds on it.
    databases = (Path(connection.settings_dict["NAME"]).name, "broker.sqlite3")
    for folder, _, names in os.walk(settings.DATA_DIR):
        for path in (Path(folder, name) for name in names if not name.startswith(databases)):
            with suppress(FileNotFoundError, PermissionError):
                if path.is_file() and archive.is_backup(path):
                    yield path

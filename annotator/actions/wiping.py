"""Clearing what deleted rows leave behind: their files, the database's old pages, and backups."""

import time
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta

from django.apps import apps
from django.db import OperationalError, connection, transaction
from django.utils import timezone

from annotator.actions import backups, jobs
from annotator.actions.running import Run
from annotator.models import Job, TrainedModel
from annotator.storage import store
from modelsvc.progress import Progress

# How long a job waits for others to stop reading, before it gives way to the rest of the queue.
PATIENCE_SECONDS = 15
# A model has its files before its row, but not for this long.
STRAY_AFTER = timedelta(minutes=10)
STEP = "Clearing the database's old pages"


def request(names: Sequence[str], *, with_backups: bool = False) -> None:
    """Call it in the transaction that deletes the rows which name these files and model folders.

    What is quick is done on commit. A job does the rest, and all of it if this process dies first.
    """
    if with_backups:
        # One that is being made has read the old text.
        Job.objects.filter(kind="backup", state=Job.State.RUNNING).update(
            state=Job.State.QUEUED, progress=0, step=""
        )
    jobs.enqueue(None, "wipe", {"names": list(names), "backups": with_backups})

    def at_once() -> None:
        _delete(names, timezone.now() if with_backups else None)
        if connection.vendor == "sqlite" and not connection.in_atomic_block:
            _empty_the_log()

    transaction.on_commit(at_once, robust=True)


def wipe(run: Run) -> None:
    params = run.job.params
    _delete(params["names"], run.job.created if params["backups"] else None)
    _delete_stray_models()
    left_to_another = Job.objects.filter(kind="wipe", state=Job.State.QUEUED).exists()
    is_done = left_to_another or connection.in_atomic_block or _clear_old_pages(run.progress)
    with run.finishing():
        if not is_done:
            Job.objects.filter(kind="wipe", state=Job.State.DONE).delete()
            jobs.enqueue(None, "wipe", {"names": [], "backups": False})


def _delete(names: Sequence[str], backups_before: datetime | None) -> None:
    if backups_before:
        backups.delete_kept(backups_before)
    for name in filter(None, names):
        if name.startswith("models/"):
            store().delete_folder(name)
        else:
            store().delete(name)


def _delete_stray_models() -> None:
    """A worker that was killed as it stored a model leaves a vocabulary that no row leads to."""
    stored = {name.rpartition("/")[0]: name for name in store().contents("models")}
    for folder in stored.keys() - set(TrainedModel.objects.values_list("folder", flat=True)) - {"models"}:
        if store().get_modified_time(stored[folder]) < timezone.now() - STRAY_AFTER:
            store().delete_folder(folder)


def _clear_old_pages(progress: Progress) -> bool:
    """False if somebody, such as a backup, is still reading the database as it was."""
    deadline = time.monotonic() + PATIENCE_SECONDS

    def eventually(attempt: Callable[[], bool]) -> bool:
        while not attempt():
            if time.monotonic() > deadline:
                return False
            progress(0, STEP)
            time.sleep(0.5)
        return True

    if connection.vendor == "sqlite":
        return eventually(_empty_the_log)
    (now,) = _row("SELECT txid_current()")
    if not eventually(lambda: _nobody_sees_before(now)):
        return False
    # The planner's statistics quote samples of each column, and analysing leaves their old rows too.
    names = [
        *(model._meta.db_table for model in apps.get_app_config("annotator").get_models()),
        "pg_statistic",
    ]
    for done, name in enumerate(names):
        progress(done / len(names), STEP)
        deadline = time.monotonic() + PATIENCE_SECONDS
        if not eventually(lambda table=name: _rewrite(table)):  # type: ignore[misc]
            return False
    return True


def _empty_the_log() -> bool:
    """SQLite's write-ahead log still holds the old pages."""
    # Truncating holds up every save while it waits for a reader, so it is tried only if none is behind.
    busy, pages, copied = _row("PRAGMA wal_checkpoint(PASSIVE)")
    if busy or copied < pages:
        return False
    (usual,) = _row("PRAGMA busy_timeout")
    _row("PRAGMA busy_timeout = 250")
    try:
        return not _row("PRAGMA wal_checkpoint(TRUNCATE)")[0]
    finally:
        _row(f"PRAGMA busy_timeout = {usual}")


def _nobody_sees_before(transaction_id: int) -> bool:
    """PostgreSQL keeps an old row, even through VACUUM FULL, while any transaction could still read it."""
    (is_past,) = _row(
        """SELECT txid_snapshot_xmin(txid_current_snapshot()) > %s AND NOT EXISTS (
            SELECT FROM pg_stat_activity WHERE datname = current_database() AND usesysid IS NOT NULL
            AND age(backend_xmin) >= age(%s::text::xid))""",
        transaction_id,
        transaction_id % 2**32,
    )
    return bool(is_past)


def _rewrite(table: str) -> bool:
    """An ordinary VACUUM only marks the space as free."""
    with connection.cursor() as cursor:
        # Saves would queue behind it for as long as it waited for its lock.
        cursor.execute("SET lock_timeout = '250ms'")
        try:
            cursor.execute(f"VACUUM (FULL, ANALYZE) {connection.ops.quote_name(table)}")
        except OperationalError as error:
            if getattr(error.__cause__, "sqlstate", None) == "55P03":
                return False
            raise
        finally:
            cursor.execute("RESET lock_timeout")
    return True


def _row(sql: str, *params: int) -> tuple[int, ...]:
    with connection.cursor() as cursor:
        cursor.execute(sql, params or None)
        return cursor.fetchone()

"""What Turnmark's commands share: a ready database, plain errors, and jobs run in the foreground."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, call_command
from django.db import OperationalError, connection
from filelock import FileLock

from annotator.actions import jobs, running
from annotator.backups import upgrading
from annotator.backups.schema import Schema, counters_kept
from annotator.models import Job, Project
from modelsvc.errors import UserError
from modelsvc.progress import Progress


class Command(BaseCommand):
    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        "--version", "--verbosity", "--settings", "--pythonpath",
        "--traceback", "--no-color", "--force-color",
    }  # fmt: skip
    migrates_first = True

    def execute(self, *args: Any, **options: Any) -> None:
        try:
            if self.migrates_first:
                migrate()
            super().execute(*args, **options)
        except UserError as problem:
            raise CommandError(str(problem)) from None
        except OperationalError as problem:
            raise CommandError(f"The database cannot be used: {problem}") from None
        except BrokenPipeError:
            sys.stdout = None
            sys.exit(1)
        except OSError as problem:
            raise CommandError(f"{problem.filename or 'A file'}: {problem.strerror}.") from None
        except KeyboardInterrupt:
            raise CommandError("Stopped.", returncode=130) from None

    def notice(self, text: str) -> None:
        self.stderr.write(text, style_func=str)

    def write_json(self, value: object) -> None:
        self.stdout.write(json.dumps(value, indent=1, ensure_ascii=False))

    def shown_progress(self) -> Progress:
        shown = -1

        def show(share: float, step: str) -> None:
            nonlocal shown
            if int(share * 10) > shown:
                shown = int(share * 10)
                self.notice(f"{share:4.0%} {step}")

        return show

    def run_here(self, job: Job) -> dict[str, Any]:
        """Run the job in this process, or wait for the worker that got to it first."""
        try:
            running.run_to_end(job, self.shown_progress())
        except KeyboardInterrupt:
            jobs.cancel(job)
            raise
        if job.state != Job.State.DONE:
            raise UserError(job.error or "The job was cancelled.")
        return job.result


@contextmanager
def migration_lock() -> Iterator[None]:
    """Processes that start together take turns, also on machines that share only PostgreSQL."""
    if connection.vendor == "sqlite":
        with FileLock(settings.DATA_DIR / "migrate.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(hashtext('turnmark migrations'))")
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock_all()")


def migrate() -> None:
    with migration_lock():
        schema = Schema()
        schema.refuse_if_newer()
        if pending := schema.pending:
            if schema.applied and connection.vendor == "sqlite":
                copy = upgrading.copy_before(pending[0])
                print(f"Upgrading the database. A copy of it as it was is in {copy}.", file=sys.stderr)
            with counters_kept():
                call_command("migrate", verbosity=0, skip_checks=True)


def find_project(name: str) -> Project | None:
    return Project.objects.filter(name__iexact=name.strip()).first()


def named_project(name: str) -> Project:
    if project := find_project(name):
        return project
    names = ", ".join(f"“{other}”" for other in Project.objects.values_list("name", flat=True))
    raise UserError(
        f"There is no project “{name}”. "
        + (f"There are: {names}." if names else "Import some sessions first.")
    )

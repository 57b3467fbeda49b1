from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotator.actions import backups
from annotator.backups.archive import summary
from annotator.backups.restoring import unused_embedded_database
from annotator.management import base


class Command(base.Command):
    help = "Read a backup into an empty installation, on either database. It never overwrites data."
    # The backup says which tables to build.
    migrates_first = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        with base.migration_lock():
            manifest = backups.restore(file, self.shown_progress())
        for name in manifest["missing"]:
            self.notice(f"{name} had been lost before the backup was made.")
        if old := unused_embedded_database():
            self.notice(
                f"Delete {old} once all is well: it is no longer used, and redaction cannot reach it."
            )
        made = manifest["made"][:16].replace("T", " ")
        self.stdout.write(f"Restored {summary(manifest)}, as they were at {made} UTC.")

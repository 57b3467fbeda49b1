from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings

from annotator.actions import backups
from annotator.backups.archive import summary
from annotator.backups.schema import Schema
from annotator.management import base


class Command(base.Command):
    help = "Write the database, recordings, models and secret key to one file. People can go on working."
    # So that it can be run just before an upgrade, by either release.
    migrates_first = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="replaces an earlier backup of this installation")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        if not Schema().applied:
            base.migrate()
        manifest = backups.back_up(file, self.shown_progress())
        for name in manifest["missing"]:
            self.notice(f"{name} is missing from the storage, so it is not in the backup.")
        if file.resolve().is_relative_to(settings.DATA_DIR):
            self.notice("Move it out of the data folder: the next redaction or erasure deletes it there.")
        self.stdout.write(f"Backed up {summary(manifest)} to {file}.")

import sys
from argparse import ArgumentParser
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from annotator.actions import audit
from annotator.formats.writing import WRITERS
from annotator.management import base
from annotator.models import Act
from annotator.queries.export_choices import CHOICES, STATUSES, Options
from annotator.queries.exports import Export
from modelsvc.errors import UserError


class Command(base.Command):
    help = "Write a project's sessions with their final codings, all submitted codings, or proposals."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        parser.add_argument(
            "--format", choices=list(WRITERS), help="default: by FILE's ending, or else jsonl"
        )
        parser.add_argument("--what", choices=list(CHOICES), default="final")
        parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="replaced if it exists")
        only = parser.add_argument_group("filters", "all but --status can be given more than once")
        only.add_argument("--status", choices=list(STATUSES), default="")
        only.add_argument("--coder", dest="coders", action="append", default=[], metavar="NAME")
        only.add_argument("--meta", action="append", default=[], metavar="FIELD=VALUE")
        only.add_argument("--session", dest="sessions", action="append", default=[], metavar="ID")
        parser.add_argument(
            "--pseudonymise", "--pseudonymize", action="store_true", help="give coders numbers for names"
        )
        parser.add_argument("--seed", type=int, default=0, help="for the bundle's splits; default: 0")

    def handle(self, *args: Any, output: Path | None, **options: Any) -> None:
        file_format = options["format"] or _format_of(output)
        if not output and sys.stdout.isatty() and WRITERS[file_format].extension in ("xlsx", "qdpx", "zip"):
            raise UserError("This format is not text. Name a file for it with -o.")
        asked = Options(**{field.name: options[field.name] for field in fields(Options)})
        export = Export(base.named_project(options["project"]), options["what"], asked)
        chunks = export.chunks(file_format)
        audit.record(Act.EXPORTED, export.project, f"{file_format}, {export.what}: {export.summary}")
        if output:
            _replace(output, chunks)
        else:
            sys.stdout.buffer.writelines(chunks)
            sys.stdout.buffer.flush()
        self.notice(f"Exported {export.statement(file_format)}")


def _format_of(output: Path | None) -> str:
    ending = output.suffix.lstrip(".").lower() if output else ""
    return next((name for name, writer in WRITERS.items() if writer.extension == ending), "jsonl")


def _replace(path: Path, chunks: Iterable[bytes]) -> None:
    """An export that fails half-way leaves the earlier file as it was."""
    if path.exists() and not path.is_file():
        with path.open("wb") as device:
            device.writelines(chunks)
        return
    path = path.resolve()
    if not path.parent.is_dir():
        raise UserError(f"There is no folder {path.parent}.")
    with TemporaryDirectory(dir=path.parent) as scratch:
        draft = Path(scratch) / path.name
        draft.touch(mode=0o600)
        with draft.open("wb") as file:
            file.writelines(chunks)
        draft.replace(path)

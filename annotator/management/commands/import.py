import time
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any

from django.core import files
from django.db import transaction

from annotator.actions import codebook, importing, masked_terms, metadata, projects, recordings
from annotator.actions.import_staging import Known, Staging
from annotator.formats.choices import GROUPINGS, MASKS, MEANINGS, ROLE_CHOICES, Choices, listed
from annotator.formats.codebook import BUILT_IN
from annotator.formats.errors import quoted
from annotator.formats.reading import File
from annotator.formats.source import Source
from annotator.formats.tables.spreadsheet import column_key
from annotator.formats.values.spelling import folded
from annotator.management import base
from annotator.models import Project
from modelsvc.errors import UserError


class Command(base.Command):
    help = (
        "Read sessions into a project, creating it if it is new. Mail is de-identified. "
        "If any file has a problem, nothing changes."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("project")
        add("files", nargs="*", type=Path, metavar="FILE")
        add("--codebook", metavar="NAME_OR_FILE", help=f"a CSV file, or {', '.join(BUILT_IN)}")
        add("--grain", choices=Project.Grain.values, help="the size of proposed segments")
        add("--metadata", type=Path, metavar="FILE", help="a sheet with a row for each session id")
        add(
            "--recordings",
            nargs="+",
            type=Path,
            default=[],
            metavar="FILE",
            help="audio or video, each named after its session's id",
        )
        add("--group", choices=GROUPINGS, default="thread", help="what makes a session of emails")
        add("--unfold", action="store_true", help="make a message of each earlier email that is only quoted")
        for option, left, values in (("column", "HEADING", MEANINGS), ("role", "SPEAKER", ROLE_CHOICES)):
            form, about = f"{left}=VALUE", f"one of {', '.join(values)}; may be repeated"
            add(f"--{option}", action="append", type=_pair(values), default=[], metavar=form, help=about)
        add("--mask", choices=MASKS, default="mail", help="which files to de-identify (default: mail)")
        add("--terms", type=Path, metavar="FILE", help="words to mask in every file, one on each line")
        add("--keep", type=Path, metavar="FILE", help="words never to mask, one on each line")
        add("--find-names", action="store_true", help="also mask the names that a local model finds")
        add("--include-erased", action="store_true", help="bring back sessions that were erased")
        add("--preview", action="store_true", help="say what would be imported, and store nothing")

    def handle(self, *args: Any, **options: Any) -> None:
        paths, sheet = options["files"], options["metadata"]
        sounds = [_Recording(path) for path in options["recordings"]]
        if not paths and not sheet and not sounds:
            raise UserError("Name at least one file to import, a sheet with --metadata, or --recordings.")
        if not paths and not sheet:
            base.named_project(options["project"])
        # The codebook helps to read a table, but is only stored with the sessions.
        with transaction.atomic():
            known = Known.of(_project(options))
            transaction.set_rollback(True)
        staging = Staging(known, _choices(options), self._progress(), surveying=options["preview"])
        with importing.prepared(staging, _opened(paths), len(paths)) as ready, transaction.atomic():
            self._refuse_unused(staging)
            project = _project(options)
            imported = importing.store(project, ready) if paths else None
            if not paths:
                project.lock()
                masked_terms.follow(project, staging.choices)
            results: list[object] = [imported] if imported else []
            for file in _opened([sheet] if sheet else []):
                results.append(metadata.add_sheet(project, *file, masks_people=options["mask"] != "none"))
            # Checked with the sessions, but copied afterwards: gigabytes must not hold the database's lock.
            attached = recordings.attach_by_name(project, sounds, storing=False) if sounds else None
            transaction.set_rollback(options["preview"])
        if attached and not options["preview"]:
            attached = recordings.attach_by_name(project, sounds)
        results += [attached] if attached else []
        for notice in (notice for each in (imported, attached) if each for notice in each.notices):
            self.notice(notice)
        if imported and imported.erased_left_out:
            self.notice("To bring back sessions that were erased by mistake, add --include-erased.")
        if options["preview"]:
            self._show_guesses(staging)
        for result in results:
            self.stdout.write(str(result))

    def _progress(self) -> Callable[[float, str], None]:
        shown = time.monotonic()

        def show(share: float, step: str) -> None:
            nonlocal shown
            if time.monotonic() - shown > 5:
                shown = time.monotonic()
                self.notice(f"{share:4.0%} {step}")

        return show

    def _refuse_unused(self, staging: Staging) -> None:
        """A mistyped name would otherwise be passed over in silence."""
        headings = {column_key(heading) for heading in staging.reading.columns}
        for heading in staging.choices.columns:
            if column_key(heading) not in headings:
                raise UserError(f"No table has a column {quoted(heading)}.")
        for speaker in staging.choices.roles:
            if folded(speaker) not in staging.reading.speakers:
                raise UserError(
                    f"No file has a speaker {quoted(speaker)}. For mail, give a name or an address."
                )

    def _show_guesses(self, staging: Staging) -> None:
        for heading, (meaning, _) in staging.reading.columns.items():
            self.stdout.write(f"Column {quoted(heading)}: {meaning or 'empty'}")
        for finding, count in staging.masker.findings.most_common():
            outcome = f"becomes {finding.placeholder}" if finding.placeholder else "is not masked"
            self.stdout.write(f"{quoted(finding.text)} {outcome} ({count:,})")
        self.stdout.write("Nothing was stored. Without --preview, the result would be:")


class _Recording(files.File):
    """Open only while it is copied, since a process may have few files open at once."""

    def __init__(self, path: Path) -> None:
        super().__init__(None, path.name)
        with path.open("rb"):
            self.path, self.size = path, path.stat().st_size

    def __enter__(self) -> "_Recording":
        self.file = self.path.open("rb")
        return self


def _pair(values: Collection[str]) -> Callable[[str], tuple[str, str]]:
    def pair(argument: str) -> tuple[str, str]:
        name, _, value = argument.rpartition("=")
        if not name or value not in values:
            raise ArgumentTypeError(f"write NAME=VALUE, where VALUE is one of {', '.join(values)}")
        return name, value

    return pair


def _choices(options: dict[str, Any]) -> Choices:
    def lines(path: Path | None) -> list[str]:
        texts = [Source(*file).text for file in _opened([path] if path else [])]
        return listed("".join(texts))

    return Choices(
        columns=dict(options["column"]),
        roles=dict(options["role"]),
        terms=lines(options["terms"]),
        keep=lines(options["keep"]),
        **{name: options[name] for name in ("group", "unfold", "mask", "find_names", "include_erased")},
    )


def _project(options: dict[str, Any]) -> Project:
    project = base.find_project(options["project"]) or projects.create_project(None, options["project"])
    if options["grain"]:
        projects.set_grain(project, options["grain"])
    if options["codebook"]:
        _apply_codebook(project, options["codebook"])
    return project


def _apply_codebook(project: Project, name: str) -> None:
    if name.lower() in BUILT_IN:
        codebook.apply_built_in(project, name.lower())
    elif Path(name).is_file():
        with Path(name).open("rb") as stream:
            codebook.apply_file(project, name, stream)
    else:
        raise UserError(f"The codebook “{name}” is neither a file nor one of {', '.join(BUILT_IN)}.")


def _opened(paths: list[Path]) -> Iterator[File]:
    for path in paths:
        with path.open("rb") as stream:
            if not stream.seekable():
                raise UserError(f"{path}: A pipe cannot be imported. Save it as a file first.")
            yield path.name, stream

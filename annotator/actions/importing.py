"""Importing sessions: all of them or, at the first problem, none.

Coders are saving meanwhile, so all that is slow is staged in a nameless file before the transaction.
"""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO

import orjson
from django.conf import settings
from django.db import transaction

from annotator.actions import audit, derived, erased, jobs, masked_terms, projects
from annotator.actions.import_staging import MASKING_WARNING, Known, Staged, Staging, staged
from annotator.actions.import_storing import Imported, Importer
from annotator.formats.choices import Choices
from annotator.formats.reading import File
from annotator.models import Act, MailKey, Project
from modelsvc.errors import UserError


@dataclass(frozen=True)
class Ready:
    staging: Staging
    lines: IO[bytes]


def import_files(project: Project, files: Iterable[File], choices: Choices | None = None) -> Imported:
    with prepared(Staging(Known.of(project), choices or Choices()), files) as ready:
        return store(project, ready)


@contextmanager
def prepared(staging: Staging, files: Iterable[File], count: int = 1) -> Iterator[Ready]:
    with tempfile.TemporaryFile(dir=settings.DATA_DIR) as lines:
        for found, session in staging.sessions(files, count):
            lines.write(orjson.dumps(staged(found, session), option=orjson.OPT_APPEND_NEWLINE))
        yield Ready(staging, lines)


@transaction.atomic
def store(project: Project, ready: Ready) -> Imported:
    project.lock()
    _store_placeholders(project, ready)
    masked_terms.follow(project, ready.staging.choices)
    importer = Importer(project, saves=True)
    ready.lines.seek(0)
    for line in ready.lines:
        importer.add(Staged(**orjson.loads(line)))
    summary = importer.finish()
    if ready.staging.choices.include_erased:
        erased.forget(project, ready.staging.erased_keys)
    else:
        summary.erased_left_out = ready.staging.erased_sessions
    summary.notices = ready.staging.notices + [MASKING_WARNING] * bool(ready.staging.masker.findings)
    if not project.grain:
        has_email = project.sessions.filter(kind="email").exists()
        projects.set_grain(project, Project.Grain.THOUGHT if has_email else Project.Grain.ACT)
    jobs.enqueue_once(project, "propose")
    if summary.codings:
        derived.refresh(project)
    audit.record(Act.IMPORTED, project, str(summary))
    return summary


def _store_placeholders(project: Project, ready: Ready) -> None:
    """Another import may have given the same numbers to other people, or stored the same mail.

    An erasure may have taken sessions that this import would bring back.
    """
    known, added = ready.staging.known, ready.staging.placeholders.added
    stored_mail = MailKey.objects.filter(session__project=project).values("digest").distinct()
    if (
        (added and project.placeholders.count() != len(known.placeholders))
        or (ready.staging.reading.has_mail and stored_mail.count() != len(known.mail))
        or project.erased_keys.count() != len(known.erased)
    ):
        raise UserError(
            "The project's sessions changed during this import, so nothing was stored. Try again."
        )
    masked_terms.store_placeholders(project, added)

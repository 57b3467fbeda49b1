"""A session's audio or video."""

import uuid
from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePath
from typing import NamedTuple

from django.core.files import File
from django.db import transaction

from annotator.actions import audit
from annotator.formats.errors import quoted
from annotator.formats.values.spelling import folded
from annotator.models import Act, Project, Session
from annotator.models.sessions import RECORDING_TYPES
from annotator.storage import store
from modelsvc.errors import UserError

LARGEST_GIGABYTES = 4


def attach(session: Session, upload: File) -> None:
    """Replaces any earlier recording. The file's own name is dropped, since it often names a participant."""
    name = store().save(f"recordings/{uuid.uuid4().hex}{_checked_extension(upload)}", upload)
    try:
        with transaction.atomic():
            _replace(session, name)
            audit.record(Act.IMPORTED, session.project, "A recording", session=session.pk)
    except BaseException:
        store().delete(name)
        raise


def _checked_extension(upload: File) -> str:
    extension = PurePath(upload.name or "").suffix.lower()
    if extension not in RECORDING_TYPES:
        raise UserError(f"Browsers can play these kinds of recording: {', '.join(RECORDING_TYPES)}.")
    if upload.size > LARGEST_GIGABYTES * 2**30:
        raise UserError(f"A recording can be up to {LARGEST_GIGABYTES} GB. Convert it to .mp3 first.")
    return extension


class Attached(NamedTuple):
    """The files' names, by what became of them."""

    attached: list[str]
    unmatched: list[str]
    had_one: list[str]


def attach_by_name(project: Project, uploads: Sequence[File]) -> Attached:
    """A file goes to the one session whose id, or else whose CHAT `media`, it bears. None is replaced."""
    by_id, by_media = defaultdict(list), defaultdict(list)
    for session in project.sessions.only("project", "name", "meta", "recording"):
        by_id[folded(session.name)].append(session)
        by_media[folded(session.meta.get("media", "").partition(",")[0])].append(session)
    outcome = Attached([], [], [])
    pairs: dict[Session, File] = {}
    for upload in uploads:
        name = upload.name or ""
        try:
            _checked_extension(upload)
        except UserError as problem:
            raise UserError(f"{quoted(name)} cannot be attached, so nothing was. {problem}") from None
        stem = folded(PurePath(name).stem)
        matches = by_id[stem] or (by_media[stem] if stem else [])
        if len(matches) != 1:
            outcome.unmatched.append(name)
        elif matches[0].recording:
            outcome.had_one.append(name)
        elif pairs.setdefault(matches[0], upload) is not upload:
            raise UserError(
                f"Two files are for {quoted(matches[0].name)}, so nothing was attached. Choose one."
            )
    for session, upload in pairs.items():
        attach(session, upload)
        outcome.attached.append(upload.name or "")
    return outcome


@transaction.atomic
def remove(session: Session) -> None:
    _replace(session, "")
    audit.record(Act.ERASED, session.project, "Only its recording", session=session.pk)


def _replace(session: Session, name: str) -> None:
    """The earlier file goes after the row has changed, so that no row in a backup names one that has gone."""
    row = Session.objects.select_for_update(no_key=True).filter(pk=session.pk)
    earlier = row.values_list("recording", flat=True).first()
    if not row.update(recording=name):
        raise UserError("This session has just been erased.")
    session.recording = name
    if earlier:
        transaction.on_commit(lambda: store().delete(earlier))

"""A session's audio or video."""

import uuid
from pathlib import PurePath

from django.core.files import File

from annotator.models import Session
from annotator.models.sessions import RECORDING_TYPES
from annotator.storage import store
from modelsvc.errors import UserError

LARGEST_GIGABYTES = 4


def attach(session: Session, upload: File) -> None:
    """Replaces any earlier recording. The file's own name is dropped, since it often names a participant."""
    extension = PurePath(upload.name or "").suffix.lower()
    if extension not in RECORDING_TYPES:
        raise UserError(f"Browsers can play these kinds of recording: {', '.join(RECORDING_TYPES)}.")
    if upload.size > LARGEST_GIGABYTES * 2**30:
        raise UserError(f"A recording can be up to {LARGEST_GIGABYTES} GB. Convert it to .mp3 first.")
    _set(session, store().save(f"recordings/{uuid.uuid4().hex}{extension}", upload))


def remove(session: Session) -> None:
    _set(session, "")


def _set(session: Session, name: str) -> None:
    """The row changes first, so that no row, here or in a backup, names a file that has gone."""
    earlier, session.recording = session.recording.name, name
    session.save(update_fields=["recording"])
    if earlier:
        store().delete(earlier)

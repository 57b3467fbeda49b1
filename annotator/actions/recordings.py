"""A session's audio or video."""

import uuid
from pathlib import PurePath

from django.core.files import File
from django.db import transaction

from annotator.actions import audit
from annotator.models import Act, Session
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
    name = store().save(f"recordings/{uuid.uuid4().hex}{extension}", upload)
    try:
        with transaction.atomic():
            _replace(session, name)
            audit.record(Act.IMPORTED, session.project, "A recording", session=session.pk)
    except BaseException:
        store().delete(name)
        raise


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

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
from modelsvc.agreement.wording import count
from modelsvc.errors import UserError

LARGEST_GIGABYTES = 4
NAMES_SHOWN = 10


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

    def __str__(self) -> str:
        return f"Attached {count(len(self.attached), 'recording')}."

    @property
    def notices(self) -> list[str]:
        reasons = {
            "whose name fits no single session": self.unmatched,
            "whose session has a recording already": self.had_one,
        }
        return [
            f"Left out {count(len(names), 'file')} {why}: {', '.join(map(quoted, names[:NAMES_SHOWN]))}"
            f"{', …' * (len(names) > NAMES_SHOWN)}. "
            "You can attach or replace a recording on its session's page."
            for why, names in reasons.items()
            if names
        ]


def attach_by_name(project: Project, uploads: Sequence[File], storing: bool = True) -> Attached:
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
        if storing:
            with upload:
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

"""Files that wait outside the project, with the admin's choices, until they are imported or abandoned."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict
from datetime import timedelta
from typing import Any, BinaryIO, cast

import orjson
from django.core.files.base import ContentFile
from django.db import transaction
from django.utils import timezone

from annotator.actions import jobs
from annotator.formats.choices import Choices
from annotator.formats.reading import File
from annotator.models import Job, Member, Upload
from annotator.storage import store
from modelsvc.errors import UserError

ABANDONED_AFTER = timedelta(hours=1)
# Even if no worker ever came for it.
LONGEST_WAIT = timedelta(days=1)
# A new upload has its files before its row, and a large one takes a while to store.
STRAY_AFTER = timedelta(minutes=15)


def create(member: Member, files: Iterable[File], choices: Choices) -> Upload:
    upload = Upload(project=member.project)
    try:
        names = []
        for number, (name, stream) in enumerate(files):
            names.append(name)
            store("uploads").save(f"{upload.folder}/{number}", stream)
        write(upload, "names", names)
        write(upload, "choices", asdict(choices))
        with transaction.atomic():
            _start_preview(member, upload, choices)
    except BaseException:
        delete_files(upload)
        raise
    return upload


@transaction.atomic
def choose(member: Member, upload: Upload, choices: Choices) -> None:
    """Preview the same files again, with other choices."""
    _lock_unless_confirmed(upload)
    jobs.cancel(upload.job)
    write(upload, "choices", asdict(choices))
    _start_preview(member, upload, choices)


@transaction.atomic
def confirm(member: Member, upload: Upload) -> None:
    _lock_unless_confirmed(upload)
    preview = preview_of(upload)
    if preview is None or preview["problems"]:
        raise UserError("Only a finished preview with no problems can be imported.")
    upload.job = jobs.enqueue(member.project, "import", {}, member.user)
    upload.save()


@transaction.atomic
def discard(upload: Upload) -> None:
    jobs.cancel(upload.job)
    upload.delete()
    delete_files(upload)


def _start_preview(member: Member, upload: Upload, choices: Choices) -> None:
    upload.job = jobs.enqueue(
        member.project, "find-names" if choices.find_names else "preview", {}, member.user
    )
    upload.save()


def _lock_unless_confirmed(upload: Upload) -> None:
    upload.refresh_from_db(from_queryset=Upload.objects.select_for_update())
    if upload.is_imported or (upload.job.kind == "import" and upload.job.is_active):
        raise UserError("These files have been confirmed already.")
    if not names_of(upload):
        raise UserError("These files have been deleted. Upload them again.")


def touch(upload: Upload) -> None:
    Upload.objects.filter(pk=upload.pk).update(touched=timezone.now())


def delete_files(upload: Upload) -> None:
    store("uploads").delete_folder(upload.folder)


def delete_abandoned() -> None:
    """Also the folders that a crash, or the deletion of a project, left behind."""
    now = timezone.now()
    for upload in Upload.objects.filter(touched__lt=now - ABANDONED_AFTER).select_related("job"):
        just_ended = upload.job.finished and upload.job.finished > now - ABANDONED_AFTER
        if upload.touched < now - LONGEST_WAIT or not (upload.job.is_active or just_ended):
            discard(upload)
    storage = store("uploads")
    if folders := {name.partition("/")[0] for name in storage.contents()}:
        waiting = {each.folder for each in Upload.objects.select_related("job") if not each.is_imported}
        for folder in folders - waiting:
            with suppress(FileNotFoundError):
                written = [storage.get_modified_time(name) for name in storage.contents(folder)]
                if written and max(written) < now - STRAY_AFTER:
                    storage.delete_folder(folder)


def read(upload: Upload, name: str) -> Any:
    try:
        with store("uploads").open(f"{upload.folder}/{name}.json") as file:
            return orjson.loads(file.read())
    except FileNotFoundError:
        return None


def write(upload: Upload, name: str, value: object) -> None:
    store("uploads").save(f"{upload.folder}/{name}.json", ContentFile(orjson.dumps(value)))


def choices_of(upload: Upload) -> Choices:
    return Choices(**read(upload, "choices") or {})


def names_of(upload: Upload) -> list[str]:
    return read(upload, "names") or []


def size_of(upload: Upload) -> int:
    return sum(store("uploads").size(f"{upload.folder}/{number}") for number in range(len(names_of(upload))))


def files_of(upload: Upload) -> Iterator[File]:
    for number, name in enumerate(names_of(upload)):
        with store("uploads").open(f"{upload.folder}/{number}") as stored:
            yield name, cast(BinaryIO, stored.file)


def preview_of(upload: Upload) -> dict[str, Any] | None:
    """None while a job is at work, or if the latest preview failed."""
    job = upload.job
    is_ready = job.state == Job.State.DONE or (job.kind == "import" and not job.is_active)
    return read(upload, "preview") if is_ready else None

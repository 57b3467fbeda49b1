"""Writing a backup while people work."""

from collections.abc import Iterable, Iterator
from importlib.metadata import version
from pathlib import Path
from typing import IO, NamedTuple

from django.conf import settings
from django.db import connection
from django.db.models import FileField, Model
from django.utils import timezone

from annotator.backups import archive, tables
from annotator.backups.archive import Manifest
from annotator.backups.schema import Schema
from annotator.models import Project
from annotator.storage import disk_failures_explained, store
from annotator.storage.disk import replacing
from modelsvc.errors import UserError
from modelsvc.progress import Progress, part, silent

ATTEMPTS = 5


class Stored(NamedTuple):
    """A file, or a model's folder, that a row names."""

    model: type[Model]
    field: str
    name: str

    @property
    def is_folder(self) -> bool:
        return self.field == "folder"

    @property
    def is_still_named(self) -> bool:
        return self.model._default_manager.filter(**{self.field: self.name}).exists()


class _Overtaken(Exception):
    """A file that the snapshot's rows name has been deleted since."""


def to_path(path: Path, progress: Progress = silent) -> Manifest:
    path = path.resolve()
    if not path.parent.is_dir():
        raise UserError(f"There is no folder {path.parent}.")
    _refuse_to_replace_another(path)
    with disk_failures_explained(), replacing(path) as draft, draft.open("wb") as file:
        return write(file, progress)


def write(file: IO[bytes], progress: Progress = silent) -> Manifest:
    """A stored file never changes and outlives its row, so it fits the snapshot unless it has gone."""
    for _ in range(ATTEMPTS):
        file.seek(0)
        file.truncate()
        try:
            with archive.writing(file) as writer:
                return _write(writer, progress)
        except _Overtaken:
            continue
    raise UserError("Recordings or models kept being deleted during the backup. Try again in a while.")


def _write(writer: archive.Writer, progress: Progress) -> Manifest:
    schema = Schema()
    schema.refuse_if_newer()
    models, made = schema.models(), timezone.now()
    writer.add(archive.SECRET_KEY, [settings.SECRET_KEY.encode()])
    with tables.snapshot() as snapshot:
        described = {model._meta.db_table: snapshot.describe(model) for model in models}
        stored = list(_stored(snapshot, models))
        middle = 0.5 if stored else 1
        total, done = sum(table["rows"] for table in described.values()) or 1, 0

        def chunks(model: type[Model]) -> Iterator[bytes]:
            nonlocal done
            for count, chunk in snapshot.lines(model):
                done += count
                progress(middle * done / total, "Copying the database")
                yield chunk

        for model in models:
            writer.add(f"{archive.TABLES}{model._meta.db_table}.jsonl", chunks(model))
    manifest = Manifest(
        turnmark=version("turnmark"),
        made=made.isoformat(),
        database=connection.vendor,
        migrations=sorted(schema.applied),
        tables=described,
        missing=_add_files(writer, stored, part(progress, middle, 1)),
    )
    writer.finish(manifest)
    return manifest


def _stored(snapshot: tables.Snapshot, models: list[type[Model]]) -> Iterator[Stored]:
    for model in models:
        for field in model._meta.local_fields:
            if isinstance(field, FileField) or str(field) == "annotator.TrainedModel.folder":
                yield from (Stored(model, field.name, name) for name in snapshot.values(model, field.name))


def _add_files(writer: archive.Writer, stored: list[Stored], progress: Progress) -> list[str]:
    """Returns the names that were lost already, since one lost file must not stop every later backup."""
    missing = []
    # Models first, since they are the likeliest to be deleted meanwhile.
    for done, each in enumerate(sorted(stored, key=lambda each: not each.is_folder)):
        try:
            if not (names := store().contents(each.name) if each.is_folder else [each.name]):
                raise FileNotFoundError
            for name in names:
                with store().open(name) as file:
                    chunks = _reporting(file.chunks(tables.CHUNK_BYTES), progress, done / len(stored))
                    writer.add(archive.FILES + name, chunks)
        except FileNotFoundError:
            missing.append(each.name)
        # A folder may have been listed half-way through its deletion.
        if (each.is_folder or each.name in missing) and not each.is_still_named:
            raise _Overtaken
    return missing


def _refuse_to_replace_another(path: Path) -> None:
    """Typing `backup` for `restore` on a new machine must not destroy the only copy."""
    if not path.exists() or (path.is_file() and not path.stat().st_size):
        return
    if not path.is_file() or not archive.is_backup(path):
        raise UserError(f"{path} exists and is not a backup. Give the name of a new file.")
    try:
        with archive.reading(path) as earlier:
            is_ours = earlier.secret_key == settings.SECRET_KEY
            had_projects = earlier.manifest["tables"][Project._meta.db_table]["rows"] > 0
    except UserError:
        return
    if not is_ours:
        raise UserError(f"{path} is a backup of another installation. Give the name of a new file.")
    if had_projects and not Project.objects.exists():
        raise UserError(
            f"This database has no project, and {path} is a backup of one that had. "
            "Check DATABASE_URL and TURNMARK_DATA_DIR, or give the name of a new file."
        )


def _reporting(chunks: Iterable[bytes], progress: Progress, done: float) -> Iterator[bytes]:
    """So that a long recording can be cancelled, and its worker is seen to be alive."""
    for chunk in chunks:
        progress(done, "Copying recordings and models")
        yield chunk

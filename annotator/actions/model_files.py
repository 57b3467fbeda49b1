"""Trained models in Django's storage. Only `store` and `load` bring in the modelling libraries."""

import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from annotator import storage
from modelsvc.errors import UserError
from modelsvc.protocols import Segmenter, Tagger

MISSING = "A model's files are missing. Use another version, or train again."


class Damaged(UserError):
    """The model's own files cannot be used, as opposed to the storage being out of reach."""


def new_folder() -> str:
    return f"models/{uuid.uuid4().hex}"


def store(model: Segmenter | Tagger, folder: str) -> None:
    from safetensors import SafetensorError

    from modelsvc import artifacts

    with _whole_or_absent(folder), TemporaryDirectory() as scratch:
        try:
            artifacts.save(model, Path(scratch))
        except SafetensorError as error:
            # It reports the system's failures only in its message.
            if found := re.search(r"os error (\d+)", str(error)):
                raise OSError(int(found[1]), os.strerror(int(found[1]))) from None
            raise
        for path in Path(scratch).iterdir():
            with path.open("rb") as file:
                storage.store().save(f"{folder}/{path.name}", file)


@lru_cache(maxsize=4)
def load(folder: str) -> Any:
    from modelsvc import artifacts

    with storage.store().local(folder) as path:
        if not path.exists():
            raise Damaged(MISSING)
        try:
            return artifacts.load(path)
        except UserError as problem:
            raise Damaged(str(problem)) from None


def copy(folder: str) -> str:
    files, target = storage.store(), new_folder()
    if not (names := files.contents(folder)):
        raise Damaged(MISSING)
    with _whole_or_absent(target):
        for name in names:
            with files.open(name) as file:
                files.save(name.replace(folder, target, 1), file)
    return target


def delete(folder: str) -> None:
    storage.store().delete_folder(folder)


@contextmanager
def _whole_or_absent(folder: str) -> Iterator[None]:
    try:
        with storage.disk_failures_explained():
            yield
    except BaseException:
        with suppress(storage.StorageError):
            delete(folder)
        raise

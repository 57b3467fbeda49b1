"""Stored files, in a folder or an S3 bucket. Nothing outside this package knows which."""

import errno
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Literal, cast

from django.core.files.storage import Storage, storages

from modelsvc.errors import UserError


class StorageError(UserError):
    """The disk or the bucket failed. It says nothing about the file that was asked for."""


class Store(Storage, ABC):
    """Django's storage API, in which `save` replaces a file whole or not at all."""

    @abstractmethod
    def contents(self, folder: str = "") -> list[str]:
        """The full names of all files under the folder. One that does not exist has none."""

    @abstractmethod
    def delete_folder(self, folder: str) -> None: ...

    @abstractmethod
    def local(self, name: str) -> AbstractContextManager[Path]:
        """A file or folder on this machine's disk, for libraries that need a path. It may not exist."""


def store(alias: Literal["default", "uploads", "backups"] = "default") -> Store:
    return cast(Store, storages[alias])


def is_full(error: BaseException | None) -> bool:
    """By the system's number for it, SQLite's name or PostgreSQL's code."""
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT)
    driver = error and error.__cause__
    said = getattr(driver, "sqlite_errorname", None) or getattr(driver, "sqlstate", None)
    return said in ("SQLITE_FULL", "53100")


def explain(error: OSError) -> str:
    """With no file name, since that could name a person."""
    if is_full(error):
        return "The disk is full. Free some space and try again."
    if error.errno == errno.EFBIG:
        return "The disk has no room for a file this large. Make room and try again."
    return f"A file could not be read or written: {error.strerror or type(error).__name__}."


@contextmanager
def disk_failures_explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageError(explain(error)) from None

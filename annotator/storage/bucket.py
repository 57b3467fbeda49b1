"""Files in an S3 bucket. Only an installation that has one imports this module, and so boto3."""

import io
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from boto3.exceptions import Boto3Error
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.core.files import File
from storages.backends.s3 import S3Storage

from annotator.storage import StorageError, Store, disk_failures_explained

# What one request fetches, at the least.
BLOCK_BYTES = 4 * 2**20


@contextmanager
def _failures_explained() -> Iterator[None]:
    try:
        yield
    except (Boto3Error, BotoCoreError, ClientError) as error:
        cause = error.response["Error"]["Code"] if isinstance(error, ClientError) else type(error).__name__
        if cause in ("404", "NoSuchKey"):
            raise FileNotFoundError from None
        raise StorageError(
            f"The S3 bucket cannot be used ({cause}). Ask whoever runs the server to check it."
        ) from None


class Bucket(S3Storage, Store):
    def __init__(self, **options: Any) -> None:
        patience = Config(connect_timeout=5, read_timeout=30, retries={"mode": "standard"})
        super().__init__(client_config=patience, **options)

    @_failures_explained()
    def _open(self, name: str, mode: str = "rb") -> File:
        """django-storages would download all of a recording to give one range of it."""
        stored = self.bucket.Object(self._normalize_name(name))
        file = File(io.BufferedReader(_Ranges(stored), BLOCK_BYTES), name)
        file.size = stored.content_length
        return file

    @_failures_explained()
    def _save(self, name: str, content: File) -> str:
        return super()._save(name, content)

    @_failures_explained()
    def delete(self, name: str) -> None:
        super().delete(name)

    @_failures_explained()
    def exists(self, name: str) -> bool:
        return super().exists(name)

    @_failures_explained()
    def size(self, name: str) -> int:
        return super().size(name)

    @_failures_explained()
    def get_modified_time(self, name: str) -> datetime:
        return super().get_modified_time(name)

    def url(self, *args: Any, **kwargs: Any) -> str:
        raise NotImplementedError("A stored file has no address. A view checks access, and serves it.")

    @_failures_explained()
    def contents(self, folder: str = "") -> list[str]:
        prefix = self._normalize_name(folder).rstrip("/") + "/"
        keys = (each.key for each in self.bucket.objects.filter(Prefix=prefix))
        return [key.removeprefix(f"{self.location}/") for key in keys if not key.endswith("/")]

    def delete_folder(self, folder: str) -> None:
        for name in self.contents(folder):
            self.delete(name)

    @contextmanager
    def local(self, name: str) -> Iterator[Path]:
        with TemporaryDirectory() as scratch:
            with disk_failures_explained():
                for each in [name] if self.exists(name) else self.contents(name):
                    copy = Path(scratch, each)
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    with self.open(each) as stored, copy.open("wb") as file:
                        shutil.copyfileobj(stored, file, BLOCK_BYTES)
            yield Path(scratch, name)


class _Ranges(io.RawIOBase):
    """An S3 object, of which each read fetches only its own bytes."""

    def __init__(self, stored: Any) -> None:
        self._stored, self._position = stored, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = offset + (0, self._position, self._stored.content_length)[whence]
        if position < 0:
            raise OSError("That is before the start of the file.")
        self._position = position
        return position

    def readinto(self, buffer: Any) -> int:
        data = self._fetch(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def readall(self) -> bytes:
        return self._fetch(self._stored.content_length)

    @_failures_explained()
    def _fetch(self, count: int) -> bytes:
        end = min(self._position + count, self._stored.content_length)
        if end <= self._position:
            return b""
        # Through the client, since the object's own `get` forgets its length.
        answer = self._stored.meta.client.get_object(
            Bucket=self._stored.bucket_name,
            Key=self._stored.key,
            Range=f"bytes={self._position}-{end - 1}",
            IfMatch=self._stored.e_tag,
        )
        self._position = end
        return answer["Body"].read()

"""Zips written as they are sent, so that an export is never held whole in memory or on disk."""

import io
import re
import time
import unicodedata
import zipfile
from collections.abc import Iterable, Iterator
from typing import IO, Any, cast

UNSAFE = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*]')
WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
STEM_BYTES = 150

Content = bytes | Iterable[bytes]


def zipped(files: Iterable[tuple[str, Content]]) -> Iterator[bytes]:
    """A zip with no folders. Each name, which may hold users' text, is made safe and unique."""
    taken: set[str] = set()
    return zipped_paths((_unique(name, taken), content) for name, content in files)


def zipped_paths(files: Iterable[tuple[str, Content]]) -> Iterator[bytes]:
    """A zip whose paths are taken as they are, so they must not come from users."""
    outbox = _Outbox()
    with zipfile.ZipFile(cast(IO[bytes], outbox), "w") as archive:
        for path, content in files:
            entry = zipfile.ZipInfo(path, time.localtime()[:6])
            entry.compress_type = zipfile.ZIP_DEFLATED
            with archive.open(entry, "w") as member:
                for chunk in [content] if isinstance(content, bytes) else content:
                    member.write(chunk)
                    yield from outbox.emptied()
    yield from outbox.emptied()


def _unique(name: str, taken: set[str]) -> str:
    stem, dot, extension = UNSAFE.sub("_", unicodedata.normalize("NFC", name)).rpartition(".")
    if not dot:
        stem, extension = extension, ""
    stem = stem.encode()[:STEM_BYTES].decode(errors="ignore").strip(". ") or "_"
    if WINDOWS_DEVICE.match(stem):
        stem = f"_{stem}"
    name, copy = f"{stem}{dot}{extension}", 1
    # Windows and macOS take names that differ only in case for one file.
    while name.casefold() in taken:
        copy += 1
        name = f"{stem} ({copy}){dot}{extension}"
    taken.add(name.casefold())
    return name


class _Outbox(io.RawIOBase):
    """Cannot seek, so zipfile writes each file's size after it and never goes back."""

    def __init__(self) -> None:
        self.chunks: list[bytes] = []

    def write(self, data: Any) -> int:
        self.chunks.append(bytes(data))
        return len(data)

    def emptied(self) -> Iterator[bytes]:
        data, self.chunks = b"".join(self.chunks), []
        if data:
            yield data

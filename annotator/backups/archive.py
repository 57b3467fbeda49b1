"""The backup file: a ZIP archive with a manifest of checksums. docs/backups.md describes it."""

import hashlib
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, TypedDict
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

import orjson

from modelsvc.errors import UserError

FORMAT = 1
MARKER, MANIFEST, SECRET_KEY = "turnmark-backup", "manifest.json", "secret-key"
TABLES, FILES = "tables/", "files/"
# No part is empty or starts with a dot, so that no name leads out of its folder.
_MEMBER = re.compile(r"secret-key|tables/\w+\.jsonl|files(/\w[\w.-]*)+", re.ASCII)


class Table(TypedDict):
    columns: list[str]
    rows: int
    # The highest id ever given out. JSON fields and the audit log also hold ids of rows that have gone.
    last_id: int


class Manifest(TypedDict):
    turnmark: str
    made: str
    database: str
    migrations: list[tuple[str, str]]
    tables: dict[str, Table]
    # Files that rows name, but that had been lost before the backup was made.
    missing: list[str]


def summary(manifest: Manifest) -> str:
    counts = {
        noun: manifest["tables"][f"annotator_{model}"]["rows"]
        for noun, model in {
            "project": "project",
            "session": "session",
            "coding": "coding",
            "account": "user",
        }.items()
    }
    return ", ".join(f"{count:,} {noun}{'s' * (count != 1)}" for noun, count in counts.items())


def is_backup(path: Path) -> bool:
    """Also one that was cut short: the first member's name is at a fixed place in a ZIP file."""
    with path.open("rb") as file:
        head = file.read(30 + len(MARKER))
    return head.startswith(b"PK") and head[30:] == MARKER.encode()


class Writer:
    def __init__(self, archive: ZipFile) -> None:
        self._zip, self._checksums = archive, dict[str, str]()

    def add(self, name: str, chunks: Iterable[bytes]) -> None:
        # Recordings and weights hardly shrink, and trying would take most of the time.
        self._zip.compression = ZIP_STORED if name.startswith(FILES) else ZIP_DEFLATED
        checksum = hashlib.sha256()
        with self._zip.open(name, "w", force_zip64=True) as member:
            for chunk in chunks:
                checksum.update(chunk)
                member.write(chunk)
        self._checksums[name] = checksum.hexdigest()

    def finish(self, manifest: Manifest) -> None:
        whole = {"format": FORMAT, **manifest, "sha256": self._checksums}
        self._zip.writestr(MANIFEST, orjson.dumps(whole, option=orjson.OPT_INDENT_2), ZIP_DEFLATED)


@contextmanager
def writing(file: IO[bytes]) -> Iterator[Writer]:
    with ZipFile(file, "w", compresslevel=1) as archive:
        archive.writestr(MARKER, "Read this file with `turnmark restore`.\n")
        file.flush()
        yield Writer(archive)


def damaged(cause: str) -> UserError:
    return UserError(f"This backup is damaged: {cause}. Use another copy of it.")


@contextmanager
def _damage_reported(cause: str) -> Iterator[None]:
    try:
        yield
    # Besides its own error, zipfile raises any of these, according to which byte is wrong.
    except (BadZipFile, zlib.error, EOFError, OSError, RuntimeError, KeyError, TypeError, ValueError):
        raise damaged(cause) from None


class Reader:
    def __init__(self, archive: ZipFile) -> None:
        self._zip = archive
        with _damage_reported("its manifest cannot be read"):
            whole: Any = orjson.loads(archive.read(MANIFEST))
            if whole["format"] > FORMAT:
                raise newer(whole["turnmark"])
            self.checksums: dict[str, str] = dict(whole["sha256"])
            self.manifest: Manifest = whole
            if Manifest.__required_keys__ - whole.keys():
                raise KeyError
        if not all(map(_MEMBER.fullmatch, {*self.checksums, *archive.namelist()} - {MARKER, MANIFEST})):
            raise damaged("it names a file outside the folders that a backup may hold")

    @property
    def files(self) -> dict[str, str]:
        """Each stored file's name, with its checksum."""
        return {
            name.removeprefix(FILES): own for name, own in self.checksums.items() if name.startswith(FILES)
        }

    @property
    def secret_key(self) -> str:
        self.verify(SECRET_KEY)
        return self._zip.read(SECRET_KEY).decode()

    def verify(self, name: str) -> None:
        with _damage_reported(f"{name} is missing or does not match its checksum"), self.open(name) as member:
            if checksum_of(member) != self.checksums[name]:
                raise ValueError

    def open(self, name: str) -> IO[bytes]:
        return self._zip.open(name)


@contextmanager
def reading(path: Path) -> Iterator[Reader]:
    if not is_backup(path):
        raise UserError(f"{path} is not a Turnmark backup. Those are made by `turnmark backup`.")
    with _damage_reported("it was cut short, perhaps while it was being copied"):
        archive = ZipFile(path)
    with archive:
        yield Reader(archive)


def newer(version: str) -> UserError:
    return UserError(f"This backup was made by a newer Turnmark ({version}). Upgrade, then restore it.")


def checksum_of(file: Any) -> str:
    return hashlib.file_digest(file, "sha256").hexdigest()

"""The files inside .gz and .zip archives, within the limits on size and nesting."""

import gzip
import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import BinaryIO, cast

from annotator.formats import limits
from annotator.formats.source import Source

# What operating systems, editors and authors leave beside the data.
CLUTTER = re.compile(
    r"(^|/)(__MACOSX/|\.[^./]|~\$|(thumbs\.db|desktop\.ini|swda-metadata\.csv|source\.md|table_of_contents"
    r"|[^/]+\.msf)$"
    r"|(read[-_ ]?me|licen[cs]e|copying|citation|changelog|codebook)(?!.*\.(eml|msg)$)([-_ .][^/]*)?$)",
    re.IGNORECASE,
)
# Documents that happen to be zips, which are not opened as archives.
DOCUMENT_PART = re.compile(r"\[Content_Types\]\.xml|mimetype|[^/]+\.qde", re.IGNORECASE)
DAMAGE = (OSError, EOFError, ValueError, OverflowError, NotImplementedError, zlib.error, zipfile.BadZipFile)


@dataclass
class Allowance:
    """What one upload may still unpack, over all the archives inside it."""

    size: int
    files: int

    def spend(self, source: Source, size: int, files: int = 0) -> None:
        self.size -= size
        self.files -= files
        if self.size < 0 or self.files < 0:
            raise source.error(
                f"The archive unpacks to over {limits.UNPACKED_BYTES // limits.MB} MB or "
                f"{limits.ARCHIVE_FILES:,} files. Split it into smaller ones."
            )


def plain_files(name: str, stream: BinaryIO) -> Iterator[Source]:
    """The file itself or, for an archive, each file in it. One is readable until the next is taken."""
    source = Source(name, stream, _title(name.replace("\\", "/").rpartition("/")[2]))
    if stream.seek(0, io.SEEK_END) > limits.FILE_BYTES:
        raise source.error(
            f"The file is over {limits.FILE_BYTES // limits.MB} MB. Split it into smaller files."
        )
    yield from _unpack(source, Allowance(limits.UNPACKED_BYTES, limits.ARCHIVE_FILES), 0)


def _title(path: str) -> str:
    return re.sub(r"(?<=.)(\.[a-z]{2,6}|\.textgrid)?(\.gz)?$", "", path, count=1, flags=re.IGNORECASE)


def _unpack(source: Source, allowance: Allowance, depth: int) -> Iterator[Source]:
    is_gzip = source.head.startswith(b"\x1f\x8b")
    if not is_gzip and not source.is_zip:
        yield source
        return
    if depth == limits.ARCHIVE_DEPTH:
        raise source.error(f"Archives are nested more than {limits.ARCHIVE_DEPTH} deep. Unpack them first.")
    try:
        for inner in _gzipped(source, allowance) if is_gzip else _zipped(source, allowance, depth):
            yield from [inner] if inner is source else _unpack(inner, allowance, depth + 1)
    except DAMAGE:
        raise source.error("The archive is damaged or incomplete. Make or download it again.") from None


def _gzipped(source: Source, allowance: Allowance) -> Iterator[Source]:
    source.stream.seek(0)
    with gzip.GzipFile(fileobj=source.stream, mode="rb") as unpacked:
        # Reading through once finds damage or excess before any session is handed on.
        while block := unpacked.read(limits.MB):
            allowance.spend(source, len(block))
        yield Source(source.name, cast(BinaryIO, unpacked), source.title)


def _zipped(source: Source, allowance: Allowance, depth: int) -> Iterator[Source]:
    # A zip is read by jumping about, which is slow inside another archive.
    with zipfile.ZipFile(io.BytesIO(source.whole()) if depth else source.stream) as archive:
        if any(DOCUMENT_PART.fullmatch(name) for name in archive.namelist()):
            yield source
            return
        members = {
            member: member.filename.replace("\\", "/")
            for member in sorted(archive.infolist(), key=lambda member: member.filename)
            if not member.filename.endswith(("/", "\\"))
        }
        members = {member: path for member, path in members.items() if not CLUTTER.search(path)}
        allowance.spend(source, sum(member.file_size for member in members), len(members))
        titles = Counter(_title(PurePosixPath(path).name) for path in members.values())
        for member, path in members.items():
            _refuse_unreadable(source, member)
            title = _title(PurePosixPath(path).name)
            with archive.open(member) as unpacked:
                while unpacked.read(limits.MB):
                    pass  # The checksum is only checked at the end.
                # Folders tell apart files of one name, such as each participant's visit1.txt.
                title = title if titles[title] == 1 else _title(path)
                yield Source(f"{source.name}/{path}", cast(BinaryIO, unpacked), title)


def _refuse_unreadable(source: Source, member: zipfile.ZipInfo) -> None:
    if member.flag_bits & 1:
        raise source.error("It is protected by a password. Unpack it, or save it again without one.")
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise source.error("It uses an unusual compression. Unpack it, or save it again.")


def part_names(source: Source) -> list[str]:
    """What a document that is a zip holds. Nothing, if it is no zip or a damaged one."""
    if source.is_zip:
        with suppress(*DAMAGE), zipfile.ZipFile(source.stream) as archive:
            return archive.namelist()
    return []


def read_part(source: Source, archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    """May raise any of DAMAGE."""
    _refuse_unreadable(source, member)
    if member.file_size > limits.WHOLE_BYTES:
        raise source.error(f"A part of it unpacks to over {limits.WHOLE_BYTES // limits.MB} MB. Split it up.")
    # Asking for no more than the stated size keeps a zip that lies about it from filling memory.
    with archive.open(member) as part:
        return part.read(member.file_size + 1)

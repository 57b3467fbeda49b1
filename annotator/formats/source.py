"""A file on its way in, and a session found in it."""

import codecs
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any, BinaryIO

from charset_normalizer import from_bytes

from annotator.formats import limits
from annotator.formats.errors import FormatError
from annotator.formats.values.people import Person
from modelsvc.corpus import Session

UNNAMED_CODER = "imported"


@dataclass(frozen=True, slots=True)
class Found:
    session: Session
    file: str
    line: int | None
    # What the user should be told about this file, such as columns that were left out.
    notices: tuple[str, ...] = ()
    # For mail: everyone whom it names, and for each message the hashes by which a repeat is known.
    people: tuple[Person, ...] = ()
    mail_keys: tuple[tuple[str, ...], ...] = ()
    # Also true of a table of emails, whose sessions are told apart by their ids and so have no hashes.
    is_mail: bool = False


def decoded(data: bytes) -> str | None:
    try:
        return data.decode()
    except UnicodeDecodeError:
        # Given UTF-8 as one choice, the library sometimes takes “£” for Windows' “Â£”.
        match = from_bytes(data, cp_isolation=["utf_16", "cp1252"]).best()
        return str(match) if match else None


@dataclass
class Source:
    name: str
    stream: BinaryIO
    # The id for a session that the file itself does not name.
    title: str = ""
    # What the admin says that a table's columns hold, by heading.
    chosen_columns: Mapping[str, str] = field(default_factory=dict)
    # Filled in by readers: each heading with its meaning and a sample, and notices about no one session.
    columns: dict[str, tuple[str, str]] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    # A workbook's sheets, kept because several readers look at them.
    sheets: list[Any] | None = None

    @property
    def extension(self) -> str:
        return PurePosixPath(self.name.lower().removesuffix(".gz")).suffix

    @cached_property
    def head(self) -> bytes:
        """Enough of the start to recognise a format by."""
        self.stream.seek(0)
        return self.stream.read(8192).removeprefix(codecs.BOM_UTF8)

    @cached_property
    def opening(self) -> str:
        """The head as text, readable enough to tell its format, also in UTF-16."""
        return self.head.lstrip(b"\xff\xfe").replace(b"\0", b"").decode(errors="replace").lstrip()

    @property
    def is_zip(self) -> bool:
        return self.head.startswith((b"PK\x03\x04", b"PK\x05\x06"))

    def whole(self) -> bytes:
        self.stream.seek(0)
        data = self.stream.read(limits.WHOLE_BYTES + 1)
        if len(data) > limits.WHOLE_BYTES:
            raise self.error(
                f"The file is over {limits.WHOLE_BYTES // limits.MB} MB, the most for its kind. "
                "Split it into smaller files."
            )
        if max(data.count(b"\n"), data.count(b"\r")) > limits.LINES:
            raise self.too_many_lines()
        return data

    @cached_property
    def text(self) -> str:
        text = decoded(self.whole())
        if text is None or "\0" in text:
            raise self.error("This is not a text file, or it is damaged. Save it again as UTF-8 text.")
        return text.lstrip("\ufeff")

    def error(self, cause: str, line: int | None = None) -> FormatError:
        return FormatError(self.name, line, cause)

    def too_many_lines(self) -> FormatError:
        return self.error(f"The file has over {limits.LINES:,} lines. Split it into smaller files.")

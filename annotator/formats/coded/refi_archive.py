"""The files of a REFI-QDA project: its XML, and the texts that lie beside that in the zip."""

import codecs
import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PureWindowsPath

from annotator.formats import limits
from annotator.formats.containers.archives import DAMAGE, Allowance, part_names, read_part
from annotator.formats.containers.xml import Element, parse_xml
from annotator.formats.source import Source

BOMS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def holds_project(source: Source) -> bool:
    return any(map(_is_project, part_names(source)))


def _is_project(path: str) -> bool:
    """The standard says project.qde, but ATLAS.ti names it after the project."""
    return path.lower().endswith(".qde") and not PureWindowsPath(path).name.startswith(".")


class ProjectFiles:
    def __init__(self, source: Source, archive: zipfile.ZipFile | None) -> None:
        self.source, self.archive = source, archive
        self.allowance = Allowance(limits.UNPACKED_BYTES, limits.ARCHIVE_FILES)
        members = archive.infolist() if archive else []
        # Programs differ in the folder's name and in case, and each file's own name is unique.
        self.members = {PureWindowsPath(member.filename).name.lower(): member for member in members}

    def project(self) -> Element:
        if self.archive is None:
            return parse_xml(self.source.name, self.source.whole())
        names = [name for name in self.members if _is_project(name)]
        if len(names) != 1:
            raise self.source.error("A REFI-QDA project holds exactly one .qde file. Export it again.")
        return parse_xml(self.source.name, self._bytes(names[0]))

    def text(self, holder: Element) -> tuple[str, bool] | None:
        """A source's or a note's text, and whether it had a byte order mark. Nothing outside is opened."""
        name = PureWindowsPath(holder.get("plainTextPath", "").partition("://")[2].lstrip("/")).name.lower()
        if name in self.members:
            data = self._bytes(name)
            return Source(f"{self.source.name}/{name}", io.BytesIO(data)).text, data.startswith(BOMS)
        inline = holder.findtext("PlainTextContent")
        return None if inline is None else (inline, False)

    def _bytes(self, name: str) -> bytes:
        assert self.archive is not None
        self.allowance.spend(self.source, self.members[name].file_size)
        return read_part(self.source, self.archive, self.members[name])


@contextmanager
def opened(source: Source) -> Iterator[ProjectFiles]:
    if not source.is_zip:
        yield ProjectFiles(source, None)
        return
    try:
        with zipfile.ZipFile(source.stream) as archive:
            yield ProjectFiles(source, archive)
    except DAMAGE:
        raise source.error("The project is damaged or incomplete. Export or download it again.") from None

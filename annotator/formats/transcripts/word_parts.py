"""The paragraphs and tables of a .docx file, as they read with tracked changes accepted."""

import re
import zipfile
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from annotator.formats.containers.archives import DAMAGE, part_names, read_part
from annotator.formats.containers.xml import parse_xml
from annotator.formats.source import Source

Table = list[list[str]]

DOCUMENT = re.compile(r"word/document\d?\.xml")
CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Deleted words, tab stops, and text boxes, in which Teams puts each speaker's initials.
# Of a choice and its fallback, only the fallback gives an emoji as text.
UNREAD = {"del", "moveFrom", "pPr", "rPr", "drawing", "pict", "Choice", "rt"}
ASIDES = {
    "commentReference": "comments",
    "footnoteReference": "footnotes",
    "endnoteReference": "endnotes",
    "txbxContent": "text boxes",
}
LONGEST_INITIALS = 3


def document_name(source: Source) -> str | None:
    return next(filter(DOCUMENT.fullmatch, part_names(source)), None)


def blocks(source: Source) -> list[str | Table]:
    """Notes on the source what else the document holds."""
    name = document_name(source)
    if name is None:
        raise source.error(
            "This is not a .docx document, or it has a password. Open it in Word, and save it as .docx "
            "with no password."
        )
    try:
        with zipfile.ZipFile(source.stream) as archive:
            data = read_part(source, archive, archive.getinfo(name))
    except DAMAGE:
        raise source.error("The document is damaged. Open it in Word, and save it again.") from None
    root = parse_xml(source.name, data)
    if unread := sorted({ASIDES[each.tag] for each in root.iter() if _is_aside(each)}):
        source.notices.append(f"{source.name}: its {' and '.join(unread)} were left out.")
    return [_text(block) if block.tag == "p" else _table(block) for block in _outermost(root, {"p", "tbl"})]


def _is_aside(element: Element) -> bool:
    if element.tag == "txbxContent":
        return len(_text(element)) > LONGEST_INITIALS
    return element.tag in ASIDES


def _outermost(parent: Element, tags: set[str]) -> Iterator[Element]:
    """Looks through content controls, links and insertions, which wrap what they hold."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif child.tag not in UNREAD:
            yield from _outermost(child, tags)


def _text(paragraph: Element) -> str:
    return "".join(
        CHARACTERS.get(part.tag, part.text or "") for part in _outermost(paragraph, {"t", *CHARACTERS})
    )


def _table(table: Element) -> Table:
    return [
        [text for cell in _outermost(row, {"tc"}) for text in _cell(cell)]
        for row in _outermost(table, {"tr"})
    ]


def _cell(cell: Element) -> list[str]:
    """The cell's text, and an empty cell for each further column that it spans."""
    span = cell.find("tcPr/gridSpan")
    width = next(iter(span.attrib.values()), "") if span is not None else ""
    text = "\n".join(_text(paragraph) for paragraph in _outermost(cell, {"p"})).strip()
    return [text, *[""] * (int(width) - 1 if re.fullmatch(r"[1-9]\d?", width) else 0)]

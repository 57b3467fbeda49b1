"""Kinds of file that are not read, told apart so that none is mistaken for a transcript."""

import re
from typing import NamedTuple

from annotator.formats.source import Source

AS_TEXT = "Save it as plain text, with “Speaker: text” on each line."
AS_CSV = "Save it as .xlsx without a password, or as CSV."
AS_TABLE = "Put its conversation in a CSV with speaker and text columns."


class Kind(NamedTuple):
    name: str
    advice: str
    extensions: str
    # Matched at the start of the file.
    opening: bytes = rb"(?!)"


KINDS = (
    Kind("a word processor's document", "Save it as .docx.", ".doc .odt .rtf .pages", rb"\{\\rtf"),
    Kind("a workbook in another format or with a password", AS_CSV, ".xlsx .xlsm .xlsb .xls .ods .numbers"),
    Kind("a PDF", AS_TEXT, ".pdf", rb"%PDF-"),
    Kind("a mail program's own store", "Save its emails as .msg, .eml or .mbox.", ".pst .ost .olm", rb"!BDN"),
    Kind("a REFI-QDA codebook", "Export the whole project, as .qdpx.", ".qdc"),
    Kind("an NVivo, MAXQDA or ATLAS.ti project", "Export it as .qdpx.", ".nvp .nvpx .mqda .mx24 .atlproj"),
    Kind("a CoNLL file", AS_TABLE, ".conll .conllu", rb"(\S+\t){3}\d+\t\S+\t\d+\t\d+\t[BI_]"),
    Kind("a corpus bundle's checksums", "Unpack it, and import the .jsonl files.", "", rb"\w{64}  \S"),
    Kind("a web page or XML", AS_TEXT, ".html .htm .xml", rb"\s*<(\?xml|(?i:!doctype|html))"),
    Kind(
        "a recording",
        "Import its transcript first, then attach it on the Import page.",
        ".mp3 .wav .m4a .mp4 .mov .ogg .flac .wma",
    ),
    Kind("a picture", AS_TEXT, ".png .jpg .jpeg .gif .tif .tiff .heic", rb"\x89PNG|\xff\xd8\xff"),
    Kind(
        "an archive other than zip or gzip",
        "Unpack it, and import its files.",
        ".tar .tgz .7z .rar .bz2 .xz",
        rb"(?s:.{257})ustar(\x0000|  \x00)|7z\xbc\xaf|Rar!\x1a|\xfd7zXZ",
    ),
    Kind("an office document", "Save it as plain text or CSV.", "", rb"PK\x03\x04|\xd0\xcf\x11\xe0"),
)


def other_kind(source: Source) -> Kind | None:
    by_name = (kind for kind in KINDS if source.extension in kind.extensions.split())
    heads = (source.head, source.opening.encode())
    by_content = (kind for kind in KINDS if any(re.match(kind.opening, head) for head in heads))
    return next(by_name, None) or next(by_content, None)

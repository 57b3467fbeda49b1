"""One email as plain values, and the people named in its headers."""

import re
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from typing import NamedTuple

from annotator.formats.mail.quoting import not_codable
from annotator.formats.values.people import words_of
from modelsvc.corpus import Span, codable_spans

ADDRESS = re.compile(r"[^\s<>()\[\],;:\"'@][^\s<>()\[\],;:\"@]{0,80}@[\w-]+(?:\.[\w-]+)*")
# Mailing list archives write “jo at example.org (Jo Bloggs)”.
SPELT_OUT = re.compile(r"(?<=\S) at (?=[\w-]+\.[\w.-]+(?:\s*[(>]|$))")
ENTRY = re.compile(r"""(?:"[^"]*"|<[^<>]*>|\([^()]*\)|[^,;])+""")
REPLY_PREFIX = r"(?:re|aw|sv|vs|antw|odp|res|rif|r|ynt|回复|回覆|答复|ответ)"
PREFIXES = re.compile(
    rf"(?:\s*(?:(?:{REPLY_PREFIX}|fwd?|wg|tr|rv|enc|vb|转发) ?(?:\[\d+\])? ?[:：]|\[(?:ext|external)\]))*",
    re.IGNORECASE,
)
INVISIBLE = re.compile("[\0\ufeff\u200b\u00ad\ud800-\udfff]")


class Party(NamedTuple):
    name: str = ""
    address: str = ""


@dataclass(frozen=True)
class Letter:
    file: str
    line: int | None
    text: str
    sender: Party = field(default_factory=Party)
    to: tuple[Party, ...] = ()
    copied: tuple[Party, ...] = ()
    subject: str = ""
    sent: datetime | None = None
    id: str = ""
    references: tuple[str, ...] = ()
    # Letters that were written down together are one thread, in this order unless all have dates.
    thread: str = ""
    # The id of their session, if the file gives one.
    title: str = ""
    # How much of the text is its own header, as in a pasted thread.
    header_length: int = 0
    # Whether it was taken from another letter's quotation.
    recovered: bool = False
    attachments: int = 0

    @cached_property
    def skip(self) -> tuple[Span, ...]:
        return not_codable(self.text, self.header_length, self.sender.name)

    @cached_property
    def own_text(self) -> str:
        return "\n".join(self.text[start:end] for start, end in codable_spans(self.text, self.skip))

    @property
    def moment(self) -> float:
        return self.sent.replace(tzinfo=self.sent.tzinfo or UTC).timestamp() if self.sent else float("inf")

    @property
    def topic(self) -> str:
        """The subject without “Re:” and its like."""
        return PREFIXES.sub("", self.subject, count=1).strip()

    @property
    def is_reply(self) -> bool:
        return bool(re.match(rf"(\[[^\]]*\]\s*)?{REPLY_PREFIX} ?(\[\d+\])? ?[:：]", self.subject, re.I))


def tidy(text: str) -> str:
    return INVISIBLE.sub("", re.sub(r"\r\n?", "\n", text)).strip()


def one_line(text: str) -> str:
    return " ".join(tidy(text).split())


def party(entry: str) -> Party:
    entry = SPELT_OUT.sub("@", one_line(entry)[:500])
    addresses = ADDRESS.findall(entry)
    name = re.sub(r"</[oO]=[^>]*>?|mailto:|\\", "", ADDRESS.sub("", entry))
    name = " ".join(re.sub(r'[<>\[\]"*]|\(\s*\)', " ", name).split()).strip("' ,")
    name = name[1:-1] if name.startswith("(") and name.endswith(")") else name
    return Party(name[:100] if words_of(name) else "", addresses[-1].lower() if addresses else "")


def entries(header: str) -> list[str]:
    """Each recipient in a header. Outlook writes “Bloggs, Jo <jo@example.org>; Lee, Sam”."""
    header = re.sub(r"(?i)undisclosed[- ]recipients:?", "", header[:20_000])
    found: list[str] = []
    for part in header.split(";"):
        pieces = [piece for piece in ENTRY.findall(part) if piece.strip()]
        if len(pieces) == 2 and len(pieces[0].split()) == 1 and not re.search("[@<]", pieces[0]):
            pieces = [part]
        found += pieces
    return found


def parties(header: str) -> tuple[Party, ...]:
    return tuple(filter(any, map(party, entries(header))))

"""Internet mail: one message in a .eml, or many in an mbox."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from email import message_from_bytes
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.utils import parsedate_to_datetime
from itertools import chain, pairwise
from typing import cast

from annotator.formats import limits
from annotator.formats.mail.dates import written_date
from annotator.formats.mail.letters import Letter, Party, entries, one_line, party, tidy
from annotator.formats.mail.markup import html_text
from annotator.formats.source import Source

# The usual form, with a full date. Thunderbird may give less or nothing, and then a header must follow.
SEPARATOR = re.compile(
    rb"From (?:\S.{0,300}? \w{3},? +\w{1,3} +\w{1,3} .{0,8}\d\d?:\d\d:\d\d"
    rb"|(?:.{0,300}\d:\d\d.{0,40}|-? ?)\r?\n[\w-]{1,80}: )"
)
HEADERS = re.compile(rb"\s*(?:[!-9;-~]{1,80}:.*\n(?:[ \t].*\n)*)+")
TECHNICAL = re.compile(
    rb"^(mime-version|message-id|return-path|content-type|received|delivered-to|x-mailer):", re.I | re.M
)
# Apple Mail's .emlx starts with the email's length, and has its own notes after the email.
APPLE_LENGTH = re.compile(rb"\A\d{1,10} *\n")
UNSENT = re.compile(r"(^|,)\s*(Drafts?|Spam)\s*(,|$)")
ENCODED_WORD = re.compile(r"=\?[^?\s]+\?[bq]\?[^?]*\?=(?:\s+=\?[^?\s]+\?[bq]\?[^?]*\?=)*", re.IGNORECASE)

# Mail that claims one of these is often in another of them.
WESTERN = ("us-ascii", "iso-8859-1", "windows-1252", "utf-8")
# Names that Python does not know, or that mail programs use for a larger set of characters.
CODECS = {
    "gb2312": "gb18030",
    "ks_c_5601-1987": "cp949",
    "euc-kr": "cp949",
    "shift_jis": "cp932",
    "iso-2022-jp": "iso2022_jp_ext",
    "windows-874": "cp874",
    "iso-8859-8-i": "iso8859-8",
}


def recognises(source: Source) -> bool:
    headers = HEADERS.match(APPLE_LENGTH.sub(b"", source.head))
    return bool(SEPARATOR.match(source.head.lstrip())) or bool(
        headers and (source.extension == ".eml" or TECHNICAL.search(headers[0]))
    )


def read(source: Source) -> Iterator[Letter]:
    is_mailbox = SEPARATOR.match(source.head.lstrip())
    for line, data in _mailbox(source) if is_mailbox else [(None, _single(source.whole()))]:
        try:
            message = message_from_bytes(data.removeprefix(BOM_UTF8).lstrip())
            yield from _letters(source, line, message)
        except (RecursionError, AssertionError, ValueError, LookupError):
            raise source.error("The email is damaged. Save it again from the mail program.", line) from None


def _single(data: bytes) -> bytes:
    length = APPLE_LENGTH.match(data)
    return data[length.end() : length.end() + int(length[0])] if length else data


def _mailbox(source: Source) -> Iterator[tuple[int | None, bytes]]:
    """Split here because Python's `mailbox` needs a path, and takes any “From ” for a new email."""
    source.stream.seek(0)
    first, data = 1, bytearray()
    lines = chain(iter(lambda: source.stream.readline(limits.MB), b""), [b""])
    for number, (line, following) in enumerate(pairwise(lines), 1):
        if SEPARATOR.match(line.removeprefix(BOM_UTF8) + following):
            if data.strip():
                yield first, bytes(data)
            first, data = number, bytearray()
            continue
        data += line[1:] if line.startswith(b">") and line.lstrip(b">").startswith(b"From ") else line
        if len(data) > limits.WHOLE_BYTES or number - first > limits.LINES:
            raise source.error(f"This email is over {limits.WHOLE_BYTES // limits.MB} MB. Remove it.", first)
    yield first, bytes(data)


def _letters(source: Source, line: int | None, message: Message) -> Iterator[Letter]:
    headers = {name.lower(): value for name, value in reversed(list(message.raw_items()))}
    if UNSENT.search(headers.get("x-gmail-labels", "")):
        source.notices.append(f"{source.name}: drafts and spam were left out.")
        return
    enclosed: list[Message] = []
    attached: list[Message] = []
    text = "\n\n".join(_texts(message, enclosed, attached))
    if "encrypted" in message.get_content_type() or "pkcs7-mime" in message.get_content_type():
        text = ""
    yield letter_from(source, line, headers, text, len(attached))
    for inner in enclosed:
        yield from _letters(source, line, inner)


def letter_from(
    source: Source, line: int | None, headers: dict[str, str], text: str, attached: int
) -> Letter:
    def people(*names: str) -> tuple[Party, ...]:
        listed = (entry for name in names for entry in entries(headers.get(name, "")))
        return tuple(filter(any, (party(_unencoded(entry)) for entry in listed)))

    return Letter(
        source.name,
        line,
        tidy(text),
        sender=party(_unencoded(headers.get("from") or headers.get("sender", ""))),
        to=people("to"),
        copied=people("cc", "bcc", "reply-to"),
        subject=one_line(_unencoded(headers.get("subject", ""))),
        sent=_date(headers.get("date", "")),
        id="".join(message_ids(headers.get("message-id", ""))[:1]),
        references=message_ids(f"{headers.get('references', '')} {headers.get('in-reply-to', '')}"),
        attachments=attached,
    )


def message_ids(header: str) -> tuple[str, ...]:
    return tuple(re.findall(r"<([^<>\s]+)>", tidy(header)))


def _date(header: str) -> datetime | None:
    try:
        return parsedate_to_datetime(header)
    except (ValueError, OverflowError, IndexError):
        return written_date(header, None)


def _text(data: bytes, charset: str | None) -> str:
    if charset and charset not in WESTERN:
        with suppress(LookupError, ValueError):
            return data.decode(CODECS.get(charset, charset), "replace")
    # One character cut in half must not garble all the others.
    text = data.decode(errors="replace")
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    mostly_damage = 0 < beyond_ascii <= 2 * (text.count("\ufffd") - data.count("\ufffd".encode()))
    return data.decode("cp1252", "replace") if mostly_damage else text


def _unencoded(header: str) -> str:
    def decode(match: re.Match[str]) -> str:
        with suppress(HeaderParseError, ValueError):
            parts = decode_header(match[0])
            return "".join(
                _text(part, charset) if isinstance(part, bytes) else part for part, charset in parts
            )
        return match[0]

    return ENCODED_WORD.sub(decode, _text(header[:20_000].encode(errors="surrogateescape"), None))


def _texts(part: Message, enclosed: list[Message], attached: list[Message]) -> list[str]:
    """The readable text of a part. Emails and files that are attached to it go into the lists."""
    kind = part.get_content_type()
    if part.is_multipart():
        children = cast(list[Message], part.get_payload())
        if kind == "message/rfc822":
            enclosed += children
            return []
        if kind != "multipart/alternative":
            return [text for child in children for text in _texts(child, enclosed, attached)]
        forms = [texts for child in children if (texts := _texts(child, enclosed, attached))]
        # The plain form comes first, but is sometimes only a line that points to the HTML.
        is_stub = len(forms) > 1 and len(forms[0][0]) < 200 and "html" in forms[0][0].lower()
        return forms[is_stub] if forms else []
    is_text = kind in ("text/plain", "text/html") or kind.startswith("multipart/")
    if part.get_content_disposition() == "attachment" or not is_text:
        attached += [part] * ("signature" not in kind)
        return []
    text = tidy(_text(cast(bytes, part.get_payload(decode=True) or b""), part.get_content_charset()))
    if kind == "text/html":
        text = html_text(text)
    elif str(part.get_param("format")).lower() == "flowed":
        text = _unflowed(text, str(part.get_param("delsp")).lower() == "yes")
    return [text] if text.strip() else []


def _unflowed(text: str, delete_space: bool) -> str:
    """In flowed text (RFC 3676), a line that ends with a space runs on. Quoted lines are left alone."""
    lines = text.split("\n")
    pieces = []
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        runs_on = line.endswith(" ") and line != "-- " and following and ">" not in (line[0], following[0])
        line = line.removeprefix(" ")
        pieces.append((line[:-1] if delete_space else line) if runs_on else f"{line}\n")
    return "".join(pieces)

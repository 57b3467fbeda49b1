"""Identifiers that are known by their shape: email and street addresses, links, phone numbers and ids."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from annotator.formats.values.times import DAY_AND_MONTH

EMAIL = re.compile(
    r"(?<![\w.+%-])(?<!cid:)[\w+%-][\w.+%'-]{0,80}(?:@[\w-]+(?:\.[\w-]+)+"
    r"|(?: ?[\[(]at[\])] ?)[\w-]+(?:(?:\.| ?[\[(]dot[\])] ?)[\w-]+)+"
    r"| at [\w-]+(?: dot \w+)* dot (?:com|org|net|edu|uk)\b)"
)
ENDINGS = r"(?:com|org|net|edu|gov|info|io|(?:co|ac|org|nhs|gov)\.uk|com\.au)"
LINK = re.compile(
    r"(?:(?i:https?|ftp)://|\b(?i:www)\.)[^\s<>\"\]]*[^\s<>\"'’”.,;:!?)\]*]"
    rf"|(?<![\w@.-])(?:[a-z0-9-]{{1,60}}\.){{1,5}}(?:{ENDINGS}\b|[a-z]{{2,3}}(?=/\w))(?:/[^\s<>\"\]]*[\w/])?"
)
HANDLE = re.compile(r"(?<![\w@.])@[A-Za-z]\w{2,30}(?:\.\w+)*")
# A slash or a spaced dash after a whole number parts it from the next.
DIGITS = re.compile(
    r"(?:(?<![\w.,/+-])|(?<=[A-Za-z][.,/-])|(?<=\d{4}/))\+? ?\(?\d"
    r"(?:(?!(?<=\d[\d .-]{6}\d)(?: ?/ ?| [-–] )\(?\d[\d ).-]{8})[\d \xa0()./\-–]){2,24}"
    r"\d(?!\d)(?: ?(?:x|ext\.?) ?\d{1,5}\b)?"
)
NORTH_AMERICAN = re.compile(r"(?:1[ .-]?)?\(?[2-9]\d\d\)?[ .\-–/]{0,3}\d{3}[ .\-–]{0,3}\d{4}(?!\d)")
# Not a range of round numbers, such as 800-1200 calories.
LOCAL = re.compile(r"(?!\d\d0-\d{3}0)[2-9]\d\d-\d{4}$")
ISO_DATE = re.compile(r"(19|20)\d\d[/.-]\d\d?[/.-]\d\d?")
CALLED = re.compile(
    r"(?i)\b(?:call|ring|text|reach|phone|telefon|téléphone|mobile|cell|whatsapp|number)\b[^\d.?!\n]{0,25}$"
)
LABELLED = re.compile(
    r"(?i)(?:\b(?:ph|tel|fax|mob|ext|extension)\b[.:]{0,2}|\b(?:phone|cell|mobile|[tmpf]):) ?$"
)
STREET = re.compile(
    r"\b\d{1,5}[A-Za-z]?,? (?:(?!Each |One )(?:[A-Z][\w'’]*\.?|\d+(?:st|nd|rd|th)) ){1,3}"
    r"(?:Street|St|Road|Rd|Avenue|Ave|Lane|Ln|Drive|Boulevard|Blvd|Court|Ct|Place|Way|Close|Terrace|Crescent"
    r"|Square|Gardens|Parkway|Highway|Grove|Mews|Circle|Parade|View|Pkwy|Hwy)\b"
    r"(?:,? (?:Apt|Apartment|Suite|Unit|Flat)\.? ?#?\w{1,5})?"
    r"(?:(?:,? [A-Z][A-Za-z]{1,20}){1,4},? \d{5}(?:-\d{4})?\b)?"
    # In lower case, only where an address would stand, and not in “up to 5 mile road races”.
    r"|(?<=\b(?:at|to|is) )\d{1,4}[a-z]? (?!(?:miles?|min\w*|hours?|the|down)\b)"
    r"[a-z]{3,20} (?:street|road|lane|avenue|crescent|terrace)\b"
    r"|\b[A-ZÄÖÜ][\w-]{1,30}(?:stra(?:ß|ss)e|str\.|weg|gasse|platz|straat|laan|gatan|vägen) \d{1,4}[a-z]?\b"
    r"|\b\d{1,4},? (?:rue|avenue|boulevard) (?:de la |de |du |des )?[A-ZÉ][\w-]+(?: [A-ZÉ][\w-]+)?"
    r"|\bP\.? ?O\.? Box \d+|\b[A-Z]{1,2}\d[A-Z\d]? \d[ABD-HJLNP-UW-Z]{2}\b|\b[A-Z]\d[A-Z] \d[A-Z]\d\b"
    r"|(?<=, )[A-Z]{2} \d{5}(?:-\d{4})?\b"
)
ID_LABEL = (
    r"(?:d\.?o\.?b\.?|date[ _]of[ _]birth|birth[ _]?date|mrn|ssn"
    r"|(?:nhs|hospital|medical[ _]record|social[ _]security|insurance|medicare)[ _](?:number|no\.?|id))"
)
ID = re.compile(
    rf"(?i)\b(?:{ID_LABEL}|born(?: on)?)(?: is)?[ :#]{{1,3}}(?:the )?"
    r"(?P<labelled>\d\d?(?:\w\w)? (?:of )?[a-z]{3,9},? \d{4}|[a-z]{3,9} \d\d?(?:\w\w)?, \d{4}"
    r"|[a-z]{0,3}\d(?:[ ./-]?\d){4,14}[a-z]?)\b"
    r"|(?<![\d-])(?P<american>\d{3}-\d\d-\d{4})(?![\d-])"
)
# Scripts that put no spaces between words.
UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u9fff\uac00-\ud7af]")


class Hit(NamedTuple):
    start: int
    end: int
    kind: str
    # The same for each way of writing one thing.
    key: str


def contact_details(text: str) -> Iterator[Hit]:
    """Of two hits that overlap, the first is the better."""
    links = list(LINK.finditer(text)) if re.search(r"\.\w|://", text) else []
    for match in links:
        if "/" in match[0]:
            yield Hit(*match.span(), "Link", re.sub(r"^\w+://(www\.)?|^www\.|/$", "", match[0]))
    if "@" in text or "at]" in text or "at)" in text or " dot " in text:
        yield from (Hit(*match.span(), "Email", match[0].lower()) for match in EMAIL.finditer(text))
        yield from (Hit(*match.span(), "Link", match[0].lower()) for match in HANDLE.finditer(text))
    yield from (Hit(*match.span(), "Link", match[0].lower().removeprefix("www.")) for match in links)
    if re.search(r"\d", text):
        for match in ID.finditer(text):
            yield keyed("Id", text, *match.span(match.lastindex or 0))
        yield from (Hit(*match.span(), "Address", match[0].lower()) for match in STREET.finditer(text))
        yield from _phones(text)


def keyed(kind: str, text: str, start: int, end: int) -> Hit:
    return Hit(start, end, kind, re.sub(r"\W", "", text[start:end].lower()))


def _phones(text: str) -> Iterator[Hit]:
    for match in DIGITS.finditer(text):
        start = match.start() + match[0].startswith(" ")
        # A full stop and a space end a sentence, whatever digits follow.
        number = re.split(r"\. ", text[start : match.end()])[0]
        number = number[1:] if number.startswith("(") and ")" not in number else number
        start = text.index(number, start)
        inside = [each.span() for each in NORTH_AMERICAN.finditer(number)]
        whole = _is_phone(number, text[max(0, start - 40) : start])
        for first, last in [(0, len(number))] if whole and len(inside) < 2 else inside:
            digits = re.sub(r"\D", "", number[first:last])
            # The last digits are the same with and without a country code.
            yield Hit(start + first, start + last, "Phone", digits[-9:])


def _is_phone(number: str, before: str) -> bool:
    digits = sum(map(str.isdigit, number))
    if LABELLED.search(before):
        return True
    is_date = ISO_DATE.match(number) or (
        DAY_AND_MONTH.match(number) and not re.fullmatch(r"0\d(\.\d\d){4}", number)
    )
    if digits < 7 or is_date:
        return False
    if number.startswith("+") or LOCAL.match(number) or NORTH_AMERICAN.match(number):
        return True
    if CALLED.search(before) and not re.fullmatch(r"\d+00 ?[-–] ?\d+00", number):
        return True
    return 9 <= digits <= 15 and bool(number.isdigit() or re.match(r"\(?0\d|\(\d+\)", number))

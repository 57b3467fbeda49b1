"""Times in a recording, and dates, as people write them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime

from dateutil import parser

from annotator.formats.errors import Invalid, quoted

CLOCK = r"(?:\d{1,3}:)?\d{1,3}:0?[0-5]\d(?:[.,]\d{1,9})?(?: ?[AaPp][Mm]\b)?"
NUMBER = r"-?(\d{1,16}([.,]\d{0,20})?|\.\d{1,20})([eE][-+]?\d{1,3})?"
# With both marks there, as in 1,200.5 or 1.200,5, it is clear which one groups the thousands.
THOUSANDS = re.compile(r"^(\d{1,3})([,. \xa0\u202f'])(\d{3}(?!\2)[.,]\d+)$")
DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d{1,2})[/.-] ?(\d{1,2})[/.-] ?(\d{4}|\d{2})(?![\d:])")
# Hours from UTC, for the abbreviations that mail programs write.
ZONES = {"CET": 1, "CEST": 2, "EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
# As JavaScript and Google Sheets write it. The parser would take “GMT+0100” for an hour behind.
NAMED_OFFSET = re.compile(r"(?:GMT|UTC)([+-][\d:]{1,5})(?: \([^()]*\))?")
# Speech takes about a fifteenth of a second for each character.
SLOWEST_CHARACTER = 15
IN_MILLISECONDS = "its times are far too long for seconds, and were read as milliseconds."


def is_time(text: str) -> bool:
    return bool(re.fullmatch(rf"[\[(]?({CLOCK}|{NUMBER} ?s?)[\])]?", text.strip()))


def seconds(text: str) -> float:
    """From seconds, m:ss or h:mm:ss. A whole number stays one, so that 14 is written back as 14."""
    text = THOUSANDS.sub(r"\1\3", text)
    if not is_time(text):
        raise Invalid(f"{quoted(text)} is not a time. Write seconds, such as 75.5, or 0:01:15.")
    time = text.strip().strip("[]()s ").lower()
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", time):
        raise Invalid(
            f"The time {quoted(text)} could have a decimal comma or a thousands separator. "
            f"Write {time.replace(',', '.')} or {time.replace(',', '')}."
        )
    *larger, last = time.rstrip("apm ").replace(",", ".").split(":")
    parts = [*map(int, larger), int(last) if last.lstrip("-").isdecimal() else float(last)]
    if time.endswith("m"):
        parts = [parts[0] % 12 + 12 * time.endswith("pm"), *parts[1:], 0][:3]
    if len(parts) == 1:
        return parts[0]
    return round(sum(part * 60**power for power, part in enumerate(reversed(parts))), 9)


def are_milliseconds(pieces: Iterable[tuple[float, float, str]]) -> bool:
    """From each piece's start, end and text, since Whisper's TSV and other files do not give their unit."""
    return sum(end - start - SLOWEST_CHARACTER * len(text) for start, end, text in pieces) > 0


def day_comes_first(dates: Iterable[str]) -> bool | None:
    """What a column shows about dates such as 01/02/2025, or None if it shows nothing or both."""
    evidence = set()
    for date in dates:
        if (match := DAY_AND_MONTH.search(date)) and max(int(match[1]), int(match[2])) > 12:
            evidence.add(int(match[1]) > 12)
    return evidence.pop() if len(evidence) == 1 else None


def iso_date(text: str, day_first: bool | None) -> str:
    """The date in ISO 8601, with its time of day if it has one."""
    match = DAY_AND_MONTH.search(text)
    if match and day_first is None and int(match[1]) != int(match[2]):
        raise Invalid(
            f"The date {quoted(text)} could have the day or the month first, and the other dates do not "
            "settle it. Write them with the year first, like 2025-03-14."
        )
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        moment = _spelled_date(text, bool(match and day_first))
    return moment.isoformat() if ":" in text or moment.hour or moment.minute else moment.date().isoformat()


def _spelled_date(text: str, day_first: bool) -> datetime:
    written = NAMED_OFFSET.sub(r"\1", text[:100])
    with suppress(ValueError, ArithmeticError):
        # Two different defaults show up any part that the parser would have to make up.
        first, second = (
            parser.parse(written, default=default, dayfirst=day_first, tzinfos=_offset)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        )
        if first.isoformat() == second.isoformat():
            return first
    raise Invalid(f"{quoted(text)} is not a full date. Write it like 2025-03-14 or 2025-03-14 09:30.")


def _offset(zone: str | None, given: int | None) -> int | None:
    if given is not None or zone is None:
        return given
    if zone not in ZONES:
        raise Invalid(
            f"The time zone {quoted(zone)} is unknown, or has several meanings. Write it like +01:00."
        )
    return ZONES[zone] * 3600

"""Dates as mail programs write them for people: “Montag, 4. März 2024 09:30”."""

import re
from datetime import datetime

from annotator.formats.values.people import words_of
from annotator.formats.values.times import DAY_AND_MONTH

MONTHS = (
    "jan january januar janvier janv enero ene januari gennaio gen janeiro",
    "feb february februar fevrier fevr febrero februari febbraio fevereiro fev",
    "mar march marz mars marzo maart mrt marco marts",
    "apr april avril avr abril abr aprile",
    "may mai mayo mei maggio mag maio maj",
    "jun june juni juin junio giugno giu junho",
    "jul july juli juillet juil julio luglio lug julho",
    "aug august aout agosto ago augustus augusti",
    "sep sept september septembre septiembre settembre set setembro",
    "oct october oktober okt octobre octubre ottobre ott outubro out",
    "nov november novembre noviembre novembro",
    "dec december dezember dez decembre diciembre dic dicembre dezembro desember",
)
MONTH_OF = {name: number for number, names in enumerate(MONTHS, 1) for name in names.split()}
TIME_OF_DAY = re.compile(r"(\d{1,2})[:h](\d\d)(?::(\d\d))?(?:\s?([ap])\.?\s?m\b)?", re.IGNORECASE)
YEAR_FIRST = re.compile(r"(\d{4})[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)")


def written_date(text: str, day_first: bool | None) -> datetime | None:
    """None unless the date is whole and certain. It is the time on the writer's clock, with no zone."""
    text = text[:200]
    time = TIME_OF_DAY.search(text)
    hour, minute, second = (int(part or 0) for part in time.groups()[:3]) if time else (0, 0, 0)
    if time and time[4]:
        hour = hour % 12 + 12 * (time[4].lower() == "p")
    if not (day := _day(text.replace(time[0], " ") if time else text, day_first)):
        return None
    try:
        return datetime(day[0] + 2000 * (day[0] < 100), day[1], day[2], hour, minute, second)
    except ValueError:
        return None


def _day(text: str, day_first: bool | None) -> tuple[int, int, int] | None:
    if match := YEAR_FIRST.search(text):
        return int(match[1]), int(match[2]), int(match[3])
    if match := DAY_AND_MONTH.search(text):
        first, second, year = map(int, match.groups())
        if max(first, second) > 12 or first == second:
            day_first = first > 12
        if day_first is None:
            return None
        return (year, second, first) if day_first else (year, first, second)
    # The last month name, since “mar.” is also a Tuesday.
    months = [MONTH_OF[word] for word in words_of(text) if word in MONTH_OF]
    numbers = re.findall(r"\d+", text)[:2]
    if not months or len(numbers) < 2 or len(numbers[0]) > 2 or len(numbers[1]) not in (2, 4):
        return None
    return int(numbers[1]), months[-1], int(numbers[0])

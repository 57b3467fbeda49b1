"""What each column of a table of utterances holds, guessed from its heading."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from types import MappingProxyType

from annotator.formats import limits
from annotator.formats.errors import Invalid, located, quoted
from annotator.formats.source import Source
from annotator.formats.tables.spreadsheet import Table, column_key
from annotator.formats.values.times import is_time

_SESSION = "session|transcript|conversation|conv|dialogue|dialog|interview|thread|exchange|call|encounter"
_NUMBERED = "_?(id|no|nr|num|number|index|idx|order)"
_NAMED = "(_?(id|no|nr|num|number|name|code))?"
_UNIT = "(_(s|secs?|seconds|ms|msec))?"

# Patterns for whole column keys, the surest first. A column has one meaning, the first that fits here.
HEADINGS = {
    "text": (
        "((utterance|message|turn|segment|transcript|email)_?)?text|(message|email)_(body|content)",
        "utterances?|utt|content|body|speech|sentence|transcription|words|said|what_was_said",
        "message|transcript|dialogue|dialog|statement|quote|segment|line|turn",
    ),
    "speaker": (
        "speakers?(_?(name|label))?|interlocutor|spkr?",
        "speaker_?(id|code)|sender|from|author|who|caller|talker",
        "(from|sender)_name",
        "(from|sender)_(address|email)",
        "(speaker_)?role|speaker_type",
        "name|person|participant|actor|user",
    ),
    "role": ("(speaker_|sender_)?role|speaker_type",),
    "session": (
        f"({_SESSION})_?id",
        f"({_SESSION}){_NAMED}",
        f"(file|document|doc|recording|meeting|visit|chat){_NAMED}",
    ),
    "participant": (f"(participant|patient|client|case|respondent){_NAMED}|subject_?(id|no|number)|pid",),
    "order": (
        f"(utterance|utt|segment|sentence|line)({_NUMBERED})?",
        f"order|sequence|seq|(sequence|seq){_NUMBERED}",
        f"(turn|message)({_NUMBERED})?",
    ),
    "coder": (f"(coder|annotator|rater|labell?er){_NAMED}|coded_by",),
    "start": (f"(start|begin|onset)(_?time)?{_UNIT}|time_start", f"time_?(stamp|code)?{_UNIT}|seconds"),
    "end": (f"(end|stop|finish|offset)(_?time)?{_UNIT}|time_end",),
    "sent": ("sent(_(at|on|date|time))?|date_sent", "date_?time|date|created_at"),
    "subject": ("(email_)?subject(_line)?",),
}
CODE_WORDS = re.compile(
    r"(^|_)(codes?|coding|labels?|tags?|acts?|da|behaviou?rs?|category|talk_type|misc|miti|damsl|annotation"
    r"|(coder|rater|annotator)(?=_?[\da-z]$))(_|\d|$)"
)
ONE_CODERS = re.compile(r"(?:^|_)(coder|rater|annotator)(?:_?(\d+)|_([a-z]))(?:_|$)")
ABOUT_CODES = re.compile(r"_(name|description|definition|notes?|comments?|confidence|date|time)$")
EMAIL_HEADINGS = re.compile(
    r"(from|sender)(_(name|address|email))?|body|email_(body|text)|sent(_at)?|date_sent"
)


def is_header(keys: Sequence[str], chosen: Mapping[str, str] = MappingProxyType({})) -> bool:
    """`chosen` gives the admin's meaning for some column keys."""
    return all(
        any(
            chosen.get(key) == meaning or any(re.fullmatch(pattern, key) for pattern in HEADINGS[meaning])
            for key in keys
        )
        for meaning in ("text", "speaker")
    )


def chosen_by_key(source: Source) -> dict[str, str]:
    return {column_key(heading): meaning for heading, meaning in source.chosen_columns.items()}


def chosen_by_column(table: Table) -> dict[int, str]:
    chosen = chosen_by_key(table.source)
    return {column: chosen[key] for column, key in enumerate(table.keys) if key and key in chosen}


def names_codes(key: str) -> bool:
    return bool(CODE_WORDS.search(key)) and not ABOUT_CODES.search(key)


def columns_by_coder(table: Table, code_columns: Sequence[int]) -> dict[str, list[int]]:
    """Each coder's columns, where headings such as “Coder 1” and “Coder 2” name several."""
    named: dict[str, list[int]] = defaultdict(list)
    for column in code_columns:
        found = ONE_CODERS.search(table.keys[column])
        named[f"{found[1]}-{found[2] or found[3]}" if found else ""].append(column)
    if len(named.keys() - {""}) < 2:
        return {}
    if "" in named:
        raise table.source.error(
            f"The column {quoted(table.headings[named[''][0]])} has codes but, unlike the others, names no "
            "coder. Leave it out, or head it as another coder's.",
            table.line,
        )
    return named


def guess_columns(table: Table, cells: Sequence[Sequence[str]]) -> dict[str, int]:
    """The column for each meaning that the table has. `cells` holds each column's values."""
    chosen = chosen_by_column(table)
    found: dict[str, int] = {}
    for column, meaning in chosen.items():
        if meaning in HEADINGS and found.setdefault(meaning, column) != column:
            names = f"{quoted(table.headings[found[meaning]])} and {quoted(table.headings[column])}"
            raise Invalid(f"Both {names} were chosen as the {meaning} column. Choose one.")
    for meaning, patterns in HEADINGS.items():
        for pattern in () if meaning in found else patterns:
            fitting = [
                column
                for column, key in enumerate(table.keys)
                if re.fullmatch(pattern, key)
                and column not in found.values()
                and column not in chosen
                and _could_hold(meaning, cells[column], sure=pattern is patterns[0])
            ]
            if meaning == "participant":
                fitting = [column for column in fitting if not table.keys[column].endswith("name")] or fitting
            if any(cells[column] != cells[fitting[0]] for column in fitting[1:]):
                names = " and ".join(quoted(table.headings[column]) for column in fitting[:2])
                raise Invalid(f"Both {names} could be the {meaning} column. Choose one, or rename the other.")
            if fitting:
                found[meaning] = fitting[0]
                break
    for meaning in ("text", "speaker"):
        if meaning not in found:
            raise Invalid(
                f"No column holds the {meaning}. Choose one, or call it “{meaning}”, and fill it in."
            )
    settled = found.copy()
    _settle(settled, table.keys, cells)
    guessed = {meaning: column for meaning, column in settled.items() if column not in chosen}
    return guessed | {meaning: column for meaning, column in found.items() if column in chosen}


def _could_hold(meaning: str, values: Sequence[str], sure: bool) -> bool:
    if meaning == "text" and not sure:
        # “Utterance” and “Turn” head a column of numbers as often as one of words.
        return any(value and not value.isdecimal() for value in values)
    if meaning == "order":
        return any(value[-1:].isdecimal() for value in values)
    return any(values)


def _settle(found: dict[str, int], keys: Sequence[str], cells: Sequence[Sequence[str]]) -> None:
    """Put right the headings that have two common meanings, from the values below them."""
    if "start" in found and not any(map(is_time, cells[found["start"]])):
        dated = any(re.search(r"\d{4}|\d[/.-]\d+[/.-]\d", value) for value in cells[found["start"]])
        if dated and "end" not in found:
            found["sent"] = found.pop("start")
    if "subject" in found and not is_email(found, keys, cells):
        found.setdefault("participant", found.pop("subject"))
    if "session" not in found and "participant" not in found and "id" in keys:
        ids = cells[keys.index("id")]
        # An id that comes once for each row, or each coder, is an utterance's. Any other is a session's.
        if len(set(zip(ids, cells[found["text"]], strict=True))) > len(set(ids)):
            found["session"] = keys.index("id")


def is_email(found: Mapping[str, int], keys: Sequence[str], cells: Sequence[Sequence[str]]) -> bool:
    if any(map(EMAIL_HEADINGS.fullmatch, keys)):
        return True
    # In a study's table, “Subject” may be a participant, such as S01 or Subject 4.
    subjects = cells[found["subject"]] if "subject" in found else ()
    return any(subject and not re.fullmatch(r"\S{0,30} ?\d{1,9}\w?", subject) for subject in subjects)


def rows_within_limit(table: Table) -> list[tuple[int, list[str]]]:
    """All the rows, unless a session has too many. Checking as they come refuses a huge table early."""
    rows = []
    check_at = limits.MESSAGES + 1
    for row in table.rows():
        rows.append(row)
        if len(rows) == check_at:
            _refuse_long_session(table, rows)
            check_at += max(limits.MESSAGES, check_at // 2)
    return rows


def _refuse_long_session(table: Table, rows: Sequence[tuple[int, list[str]]]) -> None:
    cells = list(zip(*(row for _, row in rows), strict=True))
    with located(table.source.name, table.line):
        found = guess_columns(table, cells)
    ids = [cells[found[meaning]] for meaning in ("session", "participant") if meaning in found]
    if (max(Counter(zip(*ids, strict=True)).values()) if ids else len(rows)) > limits.MESSAGES:
        raise table.source.error(
            f"A session has over {limits.MESSAGES:,} rows. Divide them with a “session” column."
        )

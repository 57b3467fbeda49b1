"""Codebooks as spreadsheets, and the built-in ones."""

import dataclasses
import io
import re
from collections.abc import Iterator, Mapping
from dataclasses import astuple, dataclass, fields
from importlib.resources import files
from itertools import chain
from typing import NamedTuple

from annotator.formats import codebook_scores, limits
from annotator.formats.errors import FormatError, Invalid, located, quoted
from annotator.formats.refusals import other_kind
from annotator.formats.source import Source
from annotator.formats.tables.spreadsheet import (
    Table,
    csv_bytes,
    find_tables,
    sheets_of,
    whole_number,
    yes_or_no,
)
from annotator.formats.validity import LARGEST_RATING, check_name, check_text
from annotator.formats.values.speakers import guess_role
from modelsvc.analysis.scheme import Group, Score
from modelsvc.corpus import role_allows
from modelsvc.errors import UserError


@dataclass(frozen=True, slots=True)
class CodeEntry:
    code: str
    name: str = ""
    parent: str = ""
    role: str = ""
    key: str = ""
    definition: str = ""
    examples: str = ""
    colour: str = ""
    retired: bool = False


@dataclass(frozen=True, slots=True)
class ScaleEntry:
    """A rating of the whole session."""

    name: str
    low: int
    high: int
    description: str = ""


@dataclass(frozen=True, slots=True)
class Codebook:
    codes: tuple[CodeEntry, ...]
    scales: tuple[ScaleEntry, ...] = ()
    groups: tuple[Group, ...] = ()
    scores: tuple[Score, ...] = ()
    # Headings of the file that meant nothing to the reader.
    unread: tuple[str, ...] = dataclasses.field(default=(), compare=False)


class BuiltIn(NamedTuple):
    title: str
    summary: str
    grain: str


BUILT_IN = {
    "rare-da": BuiltIn(
        "Rare dialogue acts", "20 kinds of question, answer and feedback, for clinical interviews.", "act"
    ),
    "damsl": BuiltIn("Switchboard DAMSL", "41 general dialogue acts, for any conversation.", "act"),
    "annomi": BuiltIn(
        "AnnoMI", "Four therapist behaviours and three kinds of client talk, one code a turn.", "turn"
    ),
    "miti": BuiltIn(
        "MITI 4.2.1", "The clinician's motivational interviewing behaviours, with four ratings.", "thought"
    ),
    "misc": BuiltIn(
        "MISC 2.5", "Counsellor behaviours and client change and sustain talk, with seven ratings.", "thought"
    ),
}

CODE_COLUMNS = [field.name for field in fields(CodeEntry)]
# A row that fills these is a rating scale, not a code.
SCALE_COLUMNS = ["low", "high"]
OTHER_HEADINGS = {
    "code": ("codes", "abbreviation", "tag"),
    "name": ("code_name", "full_name", "label", "title"),
    "parent": ("parent_code",),
    "role": ("speaker", "speaker_role"),
    "key": ("shortcut", "hotkey", "shortcut_key"),
    "definition": ("definitions", "description"),
    "examples": ("example",),
    "colour": ("color",),
    "retired": (),
    "low": (),
    "high": (),
    **dict.fromkeys(codebook_scores.COLUMNS, ()),
}
ANY_ROLE = {"", "any", "all", "both", "either", "anyone", "none", "n/a", "na", "-"}
SUGGESTION_KEYS = ("1", "2", "3")

# The file, or its sheet, and the line.
Place = tuple[str, int]
Postponed = dict[str, tuple[Place, dict[str, str]]]


def built_in(name: str) -> Codebook:
    if name not in BUILT_IN:
        raise UserError(f"There is no built-in codebook {quoted(name)}. Choose from: {', '.join(BUILT_IN)}.")
    return read_codebook(name, (files("annotator") / "codebooks" / f"{name}.csv").read_bytes())


def check_key(text: str) -> str:
    """The shortcut as it is stored, or "" for none. Raises UserError if the editor cannot use it."""
    if text.strip() in SUGGESTION_KEYS:
        raise UserError("The keys 1, 2 and 3 choose the likeliest codes. Use a letter or another digit.")
    try:
        return _key(text)
    except Invalid as problem:
        raise UserError(str(problem)) from None


def _key(text: str) -> str:
    key = text.strip().lower()
    if key and not (len(key) == 1 and (key.isalpha() or key in "0123456789")):
        raise Invalid(f"The key {quoted(text)} cannot be a shortcut. Use one letter, or 4 to 9 or 0.")
    return key


def keys_clash(first: CodeEntry, second: CodeEntry) -> bool:
    """Whether one speaker could be given either code by the same key."""
    in_use = not first.retired and not second.retired
    return bool(first.key) and first.key == second.key and in_use and role_allows(first.role, second.role)


def write_codebook(codebook: Codebook) -> Iterator[bytes]:
    header = CODE_COLUMNS + (SCALE_COLUMNS if codebook.scales else [])
    header += codebook_scores.COLUMNS if codebook.groups or codebook.scores else []
    rows = [
        dict(zip(CODE_COLUMNS, astuple(entry), strict=True), retired="yes" if entry.retired else "")
        for entry in codebook.codes
    ] + [
        {"code": scale.name, "definition": scale.description, "low": scale.low, "high": scale.high}
        for scale in codebook.scales
    ]
    rows += [
        *map(codebook_scores.group_row, codebook.groups),
        *map(codebook_scores.score_row, codebook.scores),
    ]
    return csv_bytes(header, ([row.get(column) for column in header] for row in rows))


def read_codebook(name: str, data: bytes) -> Codebook:
    if len(data) > limits.CODEBOOK_BYTES:
        megabytes = limits.CODEBOOK_BYTES // limits.MB
        raise FormatError(name, None, f"A codebook can be up to {megabytes} MB. Check that this is one.")
    tables = _tables(Source(name, io.BytesIO(data)))
    codes: dict[str, CodeEntry] = {}
    scales: dict[str, ScaleEntry] = {}
    places: dict[str, Place] = {}
    # Read last, because they name the other rows.
    group_rows: Postponed = {}
    score_rows: Postponed = {}
    for place, row in chain.from_iterable(map(_rows, tables)):
        with located(*place):
            check_name("The code", row["code"], limits.CODE_CHARACTERS)
            is_scale = row["low"] or row["high"]
            postponed = group_rows if codebook_scores.is_group(row) else score_rows
            if row["code"] in (postponed if row["calculation"] else scales if is_scale else codes):
                advice = "Remove or rename one of its rows" + ", or hide its sheet" * (len(tables) > 1)
                raise Invalid(f"{quoted(row['code'])} is listed twice. {advice}.")
            if len(codes) + len(scales) + len(group_rows) + len(score_rows) == limits.CODES:
                raise Invalid(f"A codebook can have up to {limits.CODES:,} rows. Remove some.")
            if row["calculation"]:
                postponed[row["code"]] = place, row
            elif is_scale:
                scales[row["code"]] = _scale(row)
            else:
                codes[row["code"]], places[row["code"]] = _entry(row), place
    if not codes:
        raise FormatError(name, None, "The codebook has no codes. Add a row for each below the header.")
    for entry in codes.values():
        with located(*places[entry.code]):
            _check_among(entry, codes)
    groups, scores = [], []
    for place, row in group_rows.values():
        with located(*place):
            groups.append(codebook_scores.read_group(row, codes))
    for place, row in score_rows.values():
        with located(*place):
            scores.append(codebook_scores.read_score(row, _role(row), codes, group_rows, scales))
    unread = tuple(dict.fromkeys(chain.from_iterable(map(_unread, tables))))
    return Codebook(tuple(codes.values()), tuple(scales.values()), tuple(groups), tuple(scores), unread)


def _tables(source: Source) -> list[Table]:
    if sheets_of(source) is None and (kind := other_kind(source)):
        raise source.error(
            f"This is {kind.name}, but a codebook must be a CSV or an .xlsx file. Save it as one."
        )
    names = {"code", *OTHER_HEADINGS["code"]}
    known = {name for field, others in OTHER_HEADINGS.items() for name in (field, *others)}
    # A title such as “Codes” looks like a header, so one with a second known column is preferred.
    tables = find_tables(
        source, lambda keys: not names.isdisjoint(keys) and len(known.intersection(keys)) > 1
    ) or find_tables(source, lambda keys: not names.isdisjoint(keys))
    if not tables:
        raise source.error(
            "No column is called “code”. A codebook is a table with that column and, if you wish: "
            f"{', '.join(CODE_COLUMNS[1:])}."
        )
    for table in tables:
        table.refuse_repeats(known)
    return tables


def _rows(table: Table) -> Iterator[tuple[Place, dict[str, str]]]:
    columns = _columns(table)
    for line, cells in table.rows():
        row = {field: _tidy(cells[columns[field]]) if field in columns else "" for field in OTHER_HEADINGS}
        yield (table.source.name, line), row


def _unread(table: Table) -> list[str]:
    read = _columns(table).values()
    return [heading for column, heading in enumerate(table.headings) if heading and column not in read]


def _columns(table: Table) -> dict[str, int]:
    columns = {}
    for field, others in OTHER_HEADINGS.items():
        if present := [name for name in (field, *others) if name in table.keys]:
            columns[field] = table.keys.index(present[0])
    return columns


def _tidy(cell: str) -> str:
    return re.sub(r"\r\n?", "\n", cell).strip()


def _role(row: Mapping[str, str]) -> str:
    role = "" if row["role"].casefold() in ANY_ROLE else guess_role(row["role"])
    if role is None:
        raise Invalid(f"The role {quoted(row['role'])} is unknown. Write provider or client, or nothing.")
    return role


def _entry(row: Mapping[str, str]) -> CodeEntry:
    check_text("The name", row["name"], limits.ID_CHARACTERS)
    return CodeEntry(
        code=row["code"],
        name=row["name"],
        parent=row["parent"],
        role=_role(row),
        key=_key(row["key"]),
        definition=row["definition"],
        examples=row["examples"],
        colour=_colour(row["colour"]),
        retired=yes_or_no("retired", row["retired"]),
    )


def _colour(text: str) -> str:
    if not text:
        return ""
    if not (match := re.fullmatch(r"#?([0-9a-f]{6})|#([0-9a-f]{3})", text.lower())):
        raise Invalid(f"The colour {quoted(text)} is unknown. Write it like #2f6fb3, or leave it empty.")
    return "#" + (match[1] or "".join(digit * 2 for digit in match[2]))


def _scale(row: Mapping[str, str]) -> ScaleEntry:
    low, high = (whole_number(column, row[column]) for column in SCALE_COLUMNS)
    if not -LARGEST_RATING <= low < high <= LARGEST_RATING:
        raise Invalid(f"A rating scale cannot run from {low} to {high}. Give a range such as 1 to 5.")
    return ScaleEntry(row["code"], low, high, row["definition"])


def _check_among(entry: CodeEntry, codes: Mapping[str, CodeEntry]) -> None:
    if entry.parent and entry.parent not in codes:
        raise Invalid(
            f"The parent {quoted(entry.parent)} has no row of its own. Add one, or empty the parent cell."
        )
    ancestors, ancestor = set(), entry.parent
    while ancestor in codes and ancestor not in ancestors:
        ancestors.add(ancestor)
        ancestor = codes[ancestor].parent
    if entry.code in ancestors:
        raise Invalid(f"The parents of {quoted(entry.code)} lead back to itself. Change one of them.")
    for other in codes.values():
        if other is entry:
            return
        if keys_clash(entry, other):
            raise Invalid(
                f"{quoted(entry.code)} and {quoted(other.code)} share the key {quoted(entry.key)}. "
                "Only a provider code and a client code can share one. Change either."
            )

"""The rows of a table of utterances as values: sessions, speakers, times, codes and meta."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import chain, pairwise

from annotator.formats import limits
from annotator.formats.errors import Invalid, located, quoted
from annotator.formats.tables.columns import (
    chosen_by_column,
    columns_by_coder,
    guess_columns,
    is_email,
    names_codes,
    rows_within_limit,
)
from annotator.formats.tables.spreadsheet import Table
from annotator.formats.tables.xlsx_cells import TAKEN_FOR_FORMULA
from annotator.formats.validity import check_name, check_text
from annotator.formats.values.speakers import guess_role
from annotator.formats.values.spelling import folded, usual_spellings
from annotator.formats.values.times import (
    IN_MILLISECONDS,
    are_milliseconds,
    day_comes_first,
    iso_date,
    seconds,
)
from modelsvc.corpus import CodeRoles, Message

# A lower-case “na” is not here: it is a dialogue act.
MISSING = re.compile(r"(?i:#?n/a|n\.a\.|null|nan)|None|NA|[-–—.]?")
RECIPIENTS = re.compile(r"(to|b?cc|recipients?|receiver)(_(names?|address(es)?|emails?))?")
COUNTERS = {"", "id", "index", "idx", "no", "number", "row"}


@dataclass(frozen=True, slots=True)
class Utterance:
    line: int
    message: Message
    number: int | None
    coder: str
    code: str | None

    @property
    def moment(self) -> tuple[float, float] | None:
        """When it was said or sent, for comparing with its neighbours."""
        sent, start = self.message.sent, self.message.start
        if sent is None:
            return None if start is None else (0, start)
        date = datetime.fromisoformat(sent)
        return date.replace(tzinfo=date.tzinfo or UTC).timestamp(), start or 0


class Utterances:
    """A table with its columns made out. Rows and columns are given by their index."""

    def __init__(self, table: Table, codes: CodeRoles) -> None:
        self.table, self.codes, self.source = table, codes, table.source
        self.chosen = chosen_by_column(table)
        rows = rows_within_limit(table)
        if not rows:
            raise self.source.error("There are no rows below the header. Add one for each utterance.")
        self.lines = [line for line, _ in rows]
        self.cells = [list(map(str.strip, column)) for column in zip(*(row for _, row in rows), strict=True)]
        self._show({})
        with located(self.source.name, table.line):
            self.columns = guess_columns(table, self.cells)
        self._show({column: meaning for meaning, column in self.columns.items()})
        self.kind = "email" if is_email(self.columns, table.keys, self.cells) else "transcript"
        self.cells = [
            values if column == self.columns["text"] else self._respelled(column)
            for column, values in enumerate(self.cells)
        ]
        self.sessions = self._sessions()
        self._join_date_and_time()
        self.day_first = day_comes_first(self._values("sent"))
        self._refuse_shuffled_counter()
        self.notices: list[str] = []
        self._sort_other_columns()
        self.by_coder = {} if "coder" in self.columns else columns_by_coder(table, self.code_columns)
        self.in_milliseconds = self._milliseconds()
        writers = len(set(self._values("speaker")))
        if self.kind == "email" and writers > 2 and list(self.sessions) == [self.source.title]:
            self._note(
                f"the emails of {writers:,} people became one session. A “session” column would part them."
            )

    def _show(self, meanings: dict[int, str]) -> None:
        """Tell the preview as much as is known so far, since a later step may stop."""
        for column, (heading, values) in enumerate(zip(self.table.headings, self.cells, strict=True)):
            if heading and (column in meanings or heading not in self.source.columns):
                self.source.columns[heading] = meanings.get(column, ""), next(filter(None, values), "")

    def _respelled(self, column: int) -> list[str]:
        values = self.cells[column]
        meanings = {meaning for meaning, place in self.columns.items() if place == column}
        if not meanings.isdisjoint({"session", "participant"}):
            self._refuse_near_ids(values)
        if not meanings <= {"speaker", "coder"}:
            return values
        given = (value for value in values if not MISSING.fullmatch(value))
        usual = usual_spellings(given, self.codes if names_codes(self.table.keys[column]) else ())
        return [usual.get(value, value) for value in values]

    def _refuse_near_ids(self, ids: Sequence[str]) -> None:
        seen: dict[str, str] = {}
        for name in dict.fromkeys(ids):
            if (other := seen.setdefault(folded(name).removesuffix(".0"), name)) != name:
                raise self.source.error(
                    f"The ids {quoted(other)} and {quoted(name)} may be one or two. Spell them alike, or "
                    "make them more different.",
                    self.lines[ids.index(name)],
                )

    def _values(self, meaning: str) -> Sequence[str]:
        return self.cells[self.columns[meaning]] if meaning in self.columns else ()

    def _cell(self, meaning: str, row: int) -> str:
        return self.cells[self.columns[meaning]][row] if meaning in self.columns else ""

    def _join_date_and_time(self) -> None:
        """Beside an email's date, a time is the time of day."""
        if self.kind == "email" and self.columns.keys() >= {"sent", "start"}:
            joined = zip(self._values("sent"), self._values("start"), strict=True)
            self.cells[self.columns["sent"]] = [f"{date} {time}".strip() for date, time in joined]
            self.cells[self.columns.pop("start")] = [""] * len(self.lines)

    def _sessions(self) -> dict[str, list[int]]:
        sessions = defaultdict(list)
        for row, line in enumerate(self.lines):
            if "session" in self.columns and not self._cell("session", row):
                if not self._cell("text", row):
                    continue
                heading = quoted(self.table.headings[self.columns["session"]])
                raise self.source.error(f"The column {heading} is empty. Fill it in on every row.", line)
            sessions[self._cell("session", row)].append(row)
        if not self._participants_divide(list(sessions.values())):
            return {name or self.source.title: rows for name, rows in sessions.items()}
        divided = defaultdict(list)
        for row, (line, participant) in enumerate(zip(self.lines, self._values("participant"), strict=True)):
            if not participant and self._cell("text", row):
                raise self.source.error("The participant is empty. Fill it in on every row.", line)
            divided["-".join(filter(None, (participant, self._cell("session", row))))].append(row)
        return divided

    def _participants_divide(self, sessions: Sequence[Sequence[int]]) -> bool:
        """Whether each participant has their own conversations, as when everyone has a session 1."""
        for rows in sessions:
            speakers = defaultdict(set)
            for row in rows:
                if participant := self._cell("participant", row):
                    speakers[participant].add(self._cell("speaker", row))
            if len(speakers) > 1 and any(len(names) > 1 for names in speakers.values()):
                return True
        return False

    def _refuse_shuffled_counter(self) -> None:
        """A plain “id” may give the order of the rows, or may mean nothing."""
        if not self.columns.keys().isdisjoint({"order", "start", "sent"}):
            return
        for column, (key, values) in enumerate(zip(self.table.keys, self.cells, strict=True)):
            heading = self.table.headings[column]
            if column in self.chosen:
                continue
            if key not in COUNTERS or len(set(values)) < len(values) or not all(map(str.isdecimal, values)):
                continue
            for before, row in chain.from_iterable(map(pairwise, self.sessions.values())):
                if float(values[row]) < float(values[before]):
                    raise self.source.error(
                        f"The numbers in the column {quoted(heading)} go back here. If they give the order "
                        "of the rows, call that column “order”. If not, remove it.",
                        self.lines[row],
                    )

    def _is_constant(self, column: int) -> bool:
        """Whether no session has two values. One that is given only on a session's first row counts."""
        values = self.cells[column]
        return all({values[row] for row in rows} <= {values[rows[0]], ""} for rows in self.sessions.values())

    def _sort_other_columns(self) -> None:
        """Each remaining column holds codes, describes the sessions, or is left out with a notice."""
        if (
            self.kind == "transcript"
            and "sent" in self.columns
            and self._describes_session(self.columns["sent"])
        ):
            del self.columns["sent"]
        used = {column for meaning, column in self.columns.items() if meaning != "participant"}
        others = [column for column, values in enumerate(self.cells) if column not in used and any(values)]
        self._show(dict.fromkeys(others, "ignore"))
        others = [column for column in others if self.chosen.get(column) != "ignore"]
        self.code_columns = [column for column in others if self._holds_codes(column)]
        others = [column for column in others if column not in self.code_columns]
        self.meta_columns = [
            column for column in others if self.table.headings[column] and self._is_constant(column)
        ]
        self.table.refuse_repeats(self.table.keys[column] for column in self.meta_columns)
        for column in others:
            if self.chosen.get(column) == "meta" and column not in self.meta_columns:
                raise self.source.error(
                    f"The column {quoted(self.table.headings[column])} varies within a session, so it cannot "
                    "be the session's metadata.",
                    self.table.line,
                )
        self._show(dict.fromkeys(self.code_columns, "code") | dict.fromkeys(self.meta_columns, "meta"))
        self._show({column: meaning for meaning, column in self.columns.items()})
        left_out = [
            quoted(self.table.headings[column] or f"column {column + 1}")
            for column in others
            if column not in self.meta_columns
        ]
        if left_out:
            self._note(f"columns that vary within a session were left out: {', '.join(left_out)}.")

    def _note(self, notice: str) -> None:
        self.notices.append(f"{self.source.name}: {notice}")

    def _milliseconds(self) -> set[str]:
        """Which of the start and the end count them."""
        edges = self.columns.keys() & {"start", "end"}
        stated = {edge for edge in edges if self.table.keys[self.columns[edge]].endswith(("_ms", "_msec"))}
        rows = zip(*map(self._values, ("start", "end", "text")), strict=False)
        whole = (
            (float(a), float(b), text) for a, b, text in rows if text and a.isdecimal() and b.isdecimal()
        )
        if stated or not are_milliseconds(whole):
            return stated
        self._note(IN_MILLISECONDS)
        return edges

    def _describes_session(self, column: int) -> bool:
        return column not in self.chosen and self._is_constant(column)

    def _holds_codes(self, column: int) -> bool:
        if column in self.chosen:
            return self.chosen[column] == "code"
        key = self.table.keys[column]
        values = {value for value in self.cells[column] if not MISSING.fullmatch(value)}
        if key in ("code", "label", "tag"):
            return True
        known = values <= self.codes.keys() and not all(map(str.isdecimal, values))
        if names_codes(key):
            # “Site code” and “Risk category” describe the session, so they never change within one.
            one_row_each = len(self.sessions) == len(self.lines)
            return known or one_row_each or not self._is_constant(column) or not all(self.cells[column])
        return known and not self._is_constant(column)

    def meta(self, rows: Sequence[int]) -> dict[str, str]:
        values = {
            self.table.headings[column].removeprefix("meta:"): self.cells[column][rows[0]]
            for column in self.meta_columns
        }
        return {field: value for field, value in values.items() if value}

    def recipients(self, rows: Sequence[int]) -> list[str]:
        columns = [column for column, key in enumerate(self.table.keys) if RECIPIENTS.fullmatch(key)]
        return list(dict.fromkeys(self.cells[column][row] for column in columns for row in rows))

    def utterances(self, row: int) -> list[Utterance]:
        """One for each of the row's coders, and none if nothing is said or coded."""
        with located(self.source.name, self.lines[row]):
            coders = self.by_coder or {self._coder(row): self.code_columns}
            codes = {coder: self._code(row, columns) for coder, columns in coders.items()}
            if not (text := self._cell("text", row)):
                if any(codes.values()):
                    raise Invalid("The row has a code but no text. Fill in the text, or remove the row.")
                return []
            if text == "#NAME?":
                raise Invalid(f"The text {TAKEN_FOR_FORMULA}")
            speaker = self._cell("speaker", row)
            check_name("The speaker", speaker, limits.NAME_CHARACTERS)
            check_text("The text", text)
            sent = self._cell("sent", row)
            message = Message(
                speaker=speaker,
                text=text,
                role=guess_role(self._cell("role", row)) or guess_role(speaker),
                start=self._time("start", row),
                end=self._time("end", row),
                sent=None if MISSING.fullmatch(sent) else iso_date(sent, self.day_first),
                subject=self._cell("subject", row) or None,
            )
            return [Utterance(self.lines[row], message, self._number(row), *coded) for coded in codes.items()]

    def _time(self, meaning: str, row: int) -> float | None:
        if MISSING.fullmatch(cell := self._cell(meaning, row)):
            return None
        return seconds(cell) / 1000 if meaning in self.in_milliseconds else seconds(cell)

    def _number(self, row: int) -> int | None:
        if not (cell := self._cell("order", row)):
            return None
        # The number may end a longer id, such as s01_u12.
        if not (match := re.fullmatch(r"(?:.*[^\d.,])?(\d{1,18})(?:[.,]0{1,2})?", cell)):
            raise Invalid(f"The utterance number {quoted(cell)} is not a whole number. Correct it.")
        return int(match[1])

    def _coder(self, row: int) -> str:
        coder = self._cell("coder", row)
        if coder.isdecimal():
            kind = re.match("annotator|rater|", self.table.keys[self.columns["coder"]])
            return f"{(kind and kind[0]) or 'coder'}-{coder}"
        return coder

    def _code(self, row: int, columns: Sequence[int]) -> str | None:
        given = {
            cell: self.table.headings[column]
            for column in columns
            if (cell := self.cells[column][row]) in self.codes or not MISSING.fullmatch(cell)
        }
        if len(given) > 1:
            first, second, *_ = map(quoted, given.values())
            raise Invalid(
                f"Both {first} and {second} give a code, and an utterance has only one. Remove one column "
                "or, if they are two coders' codes, head them “Coder 1” and “Coder 2”."
            )
        return next(iter(given), None)

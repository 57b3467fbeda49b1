"""Adding a sheet of metadata to sessions that are already in the project."""

from collections import defaultdict
from dataclasses import dataclass
from typing import BinaryIO

from django.db import connection, transaction
from django.template.defaultfilters import pluralize

from annotator.actions import audit, derived, masked_terms
from annotator.formats.errors import FormatError, quoted
from annotator.formats.tables.metadata import read_metadata
from annotator.formats.values.spelling import folded, usual_spellings
from annotator.models import Act, Project, Session

IDS_SHOWN = 10


@dataclass(frozen=True)
class Described:
    sessions: int
    fields: list[str]
    # Ids in the sheet that no session has.
    unmatched: list[str]
    # How many of the project's sessions the sheet has no row for.
    not_in_sheet: int

    def __str__(self) -> str:
        fields = ", ".join(map(quoted, self.fields))
        said = [f"Set {fields} for {self.sessions:,} session{pluralize(self.sessions)}."]
        if self.unmatched:
            ids = ", ".join(map(quoted, self.unmatched[:IDS_SHOWN])) + ", …" * (
                len(self.unmatched) > IDS_SHOWN
            )
            said.append(f"No session matches {len(self.unmatched):,} row{pluralize(self.unmatched)}: {ids}.")
        if self.not_in_sheet:
            said.append(
                f"The sheet has no row for {self.not_in_sheet:,} session{pluralize(self.not_in_sheet)}."
            )
        return " ".join(said)


def add_sheet(project: Project, name: str, stream: BinaryIO, masks_people: bool = True) -> Described:
    """A value replaces the session's own. An empty cell changes nothing."""
    rows = read_metadata(name, stream)
    with transaction.atomic():
        project.lock()
        sessions = {session.name: session for session in project.sessions.only("project", "name", "meta")}
        alike = defaultdict(list)
        for each in sessions:
            alike[_loosely(each)].append(each)
        given: dict[str, dict[str, str]] = defaultdict(dict)
        unmatched = []
        for row in rows:
            matches = [row.session] if row.session in sessions else alike[_loosely(row.session)]
            if len(matches) > 1:
                both = " or ".join(map(quoted, matches[:2]))
                raise FormatError(
                    row.file, row.line, f"The id {quoted(row.session)} could be {both}. Correct it."
                )
            if not matches:
                unmatched.append(row.session)
                continue
            own = given[matches[0]]
            if any(own.setdefault(field, value) != value for field, value in row.fields.items()):
                cause = (
                    f"An earlier row gives {quoted(row.session)} other values. Keep one row for a session."
                )
                raise FormatError(row.file, row.line, cause)
        if not any(given.values()):
            example = f", such as {quoted(next(iter(sessions)))}" if sessions else ""
            raise FormatError(name, None, f"No row has both values and the id of a session here{example}.")
        # “Arm” is the field “arm”, if the sessions have that.
        known = {field for session in sessions.values() for field in session.meta}
        usual = usual_spellings((field for fields in given.values() for field in fields), known)
        with masked_terms.masking(project, masks_people) as mask:
            for each, fields in given.items():
                given[each] = dict(mask({usual[field]: value for field, value in fields.items()}))
        for each, fields in given.items():
            sessions[each].meta |= fields
        _save_metadata([sessions[each] for each in given])
        derived.refresh(project)
        audit.record(Act.IMPORTED, project, f"Metadata for {len(given):,} session{pluralize(len(given))}")
    names = list(dict.fromkeys(field for own in given.values() for field in own))
    return Described(len(given), names, unmatched, len(sessions) - len(given))


def _save_metadata(sessions: list[Session]) -> None:
    """Plain SQL, because `bulk_update` would take most of the time in building its statements."""
    rows = [(connection.ops.adapt_json_value(session.meta, None), session.pk) for session in sessions]
    with connection.cursor() as cursor:
        cursor.executemany(f"UPDATE {Session._meta.db_table} SET meta = %s WHERE id = %s", rows)


def _loosely(name: str) -> str:
    """A spreadsheet turns the id 007 into 7, or 7.0."""
    name = folded(name).removesuffix(".0")
    return name.lstrip("0") if name.isdecimal() else name

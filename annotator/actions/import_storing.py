"""Comparing staged sessions with the project's own, and storing what is new."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db import connection
from django.db.models import OuterRef, Subquery
from django.template.defaultfilters import pluralize
from django.utils import timezone

from annotator.actions import proposing
from annotator.actions.import_codes import CodeMatcher
from annotator.actions.import_staging import Staged
from annotator.formats.errors import FormatError, Invalid, located, quoted
from annotator.formats.reading import stop
from annotator.models import (
    Coding,
    MailKey,
    Member,
    Message,
    Project,
    Proposal,
    SearchText,
    Session,
    Snapshot,
)
from annotator.queries.corpus import BATCH_MESSAGES, BATCH_SESSIONS


@dataclass
class Imported:
    sessions: int = 0
    already_here: int = 0
    codings: int = 0
    codes: int = 0
    erased_left_out: int = 0
    notices: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        counts = {"session": self.sessions, "coding": self.codings, "new code": self.codes}
        added = ", ".join(f"{n:,} {noun}{pluralize(n)}" for noun, n in counts.items() if n)
        known = f" {self.already_here:,} session{pluralize(self.already_here, ' was,s were')} here already."
        erased = f" Left out {self.erased_left_out:,} erased session{pluralize(self.erased_left_out)}."
        news = f"Imported {added}." if added else "Nothing new."
        return news + known * bool(self.already_here) + erased * bool(self.erased_left_out)


# A session's name, a coding of it as it was staged, and that coding's snapshot.
NewCoding = tuple[str, dict[str, Any], Snapshot]


class Importer:
    """Gathers sessions into batches, so that a batch costs a fixed number of queries.

    Unless it `saves`, it only reads, and finds the problems and counts that saving would.
    """

    def __init__(
        self, project: Project, saves: bool, on_problem: Callable[[FormatError], None] = stop
    ) -> None:
        self.project, self.saves, self.on_problem = project, saves, on_problem
        self.matcher = CodeMatcher(project, saves)
        self.members = {member.name: member for member in project.members.all()}
        self.summary = Imported()
        self.batch: dict[str, Staged] = {}
        self.batch_messages = 0
        self.fingerprints: dict[str, str] = {}

    def add(self, session: Staged) -> None:
        full = self.batch_messages >= BATCH_MESSAGES or len(self.batch) >= BATCH_SESSIONS
        if full or session.name in self.batch:
            self._flush()
        self.batch[session.name] = session
        self.batch_messages += len(session.messages)

    def finish(self) -> Imported:
        self._flush()
        self.summary.codes = len(self.matcher.created)
        if self.saves:
            self.matcher.settle_roles()
        return self.summary

    def _flush(self) -> None:
        rows = {row.name: row for row in self.project.sessions.filter(name__in=self.batch)}
        stored: dict[str, list[Coding]] = {name: [] for name in self.batch}
        for coding in Coding.objects.filter(session__in=rows.values()).select_related("member", "session"):
            stored[coding.session.name].append(coding)
        new: list[Staged] = []
        added: list[NewCoding] = []
        for name, session in self.batch.items():
            is_new = name not in rows and name not in self.fingerprints
            try:
                with located(session.file, session.line):
                    self._check_same_text(session, rows.get(name))
                    added += self._new_codings(session, stored[name])
            except FormatError as problem:
                self.on_problem(problem)
            else:
                new += [session] * is_new
                self.summary.already_here += not is_new
        self.summary.sessions += len(new)
        self.summary.codings += len(added)
        if self.saves:
            rows |= {row.name: row for row in _store_sessions(self.project, new)}
            _store_codings(
                self.project, [self._attached(rows[name], given, snapshot) for name, given, snapshot in added]
            )
        self.batch, self.batch_messages = {}, 0

    def _check_same_text(self, session: Staged, row: Session | None) -> None:
        name = quoted(session.name)
        if self.fingerprints.get(session.name, session.fingerprint) != session.fingerprint:
            raise Invalid(f"The files have another session {name} with other text. Give this one a new id.")
        if row and row.fingerprint != session.fingerprint:
            raise Invalid(
                f"The project has a session {name} with other text, or masked in another way. "
                "If this is a different session, give it a new id."
            )
        self.fingerprints[session.name] = session.fingerprint

    def _new_codings(self, session: Staged, stored: Sequence[Coding]) -> list[NewCoding]:
        known = {(coding.member.name, coding.kind): coding for coding in stored}
        is_adjudicated = any(coding.kind == Coding.Kind.ADJUDICATION for coding in stored)
        added = []
        for given in session.codings:
            for role, marks in zip(session.roles, given["marks"], strict=True):
                for mark in marks:
                    mark["code"] = self.matcher.code_id(mark["code"], role)
            ratings = self.matcher.ratings(given["ratings"])
            snapshot = Snapshot.of(given["marks"], memo=given["memo"], ratings=ratings)
            if earlier := known.get((given["coder"], given["kind"])):
                self._check_same_coding(earlier, snapshot)
            elif given["kind"] == Coding.Kind.ADJUDICATION and is_adjudicated:
                raise Invalid(
                    f"The session {quoted(session.name)} has an adjudication here already, and can have only "
                    "one. Remove the file's, or make its kind “coding”."
                )
            else:
                added.append((session.name, given, snapshot))
        return added

    def _attached(self, row: Session, given: dict[str, Any], snapshot: Snapshot) -> tuple[Coding, Snapshot]:
        if given["coder"] not in self.members:
            self.members[given["coder"]] = Member.objects.create(project=self.project, name=given["coder"])
        snapshot.compared = given["independent"]
        snapshot.coding = Coding(
            session=row,
            member=self.members[given["coder"]],
            kind=given["kind"],
            assisted=given["assisted"],
            given_boundaries=given["given_boundaries"],
            independent=given["independent"],
            imported=True,
            submitted=timezone.now(),
        )
        return snapshot.coding, snapshot

    def _check_same_coding(self, earlier: Coding, given: Snapshot) -> None:
        """Any version that was ever submitted will do, so an older export imports as nothing new."""
        coder, session = quoted(earlier.member.name), quoted(earlier.session.name)
        if earlier.submitted is None:
            raise Invalid(f"{coder} is still coding {session} here. Give the file's coder another name.")
        if not any(self._holds(snapshot, given) for snapshot in earlier.snapshots.all()):
            raise Invalid(
                f"{coder} has a different coding of {session} here. Give the file's coder another name."
            )

    def _holds(self, stored: Snapshot, given: Snapshot) -> bool:
        """Whether `given` says nothing that `stored` does not. A table has no memo, for example."""
        if [len(marks) for marks in stored.segments] != [len(marks) for marks in given.segments]:
            return False
        pairs = (
            pair
            for own in zip(stored.segments, given.segments, strict=True)
            for pair in zip(*own, strict=True)
        )
        return (
            all(
                self.matcher.same(a["code"], b["code"]) and a | b | {"code": a["code"]} == a for a, b in pairs
            )
            and given.memo in ("", stored.memo)
            and given.ratings.items() <= stored.ratings.items()
        )


def _store_sessions(project: Project, sessions: Sequence[Staged]) -> list[Session]:
    rows = Session.objects.bulk_create(
        Session(
            project=project,
            name=session.name,
            kind=session.kind,
            meta=session.meta,
            fingerprint=session.fingerprint,
            source_key=session.source_key,
            message_count=len(session.messages),
            word_count=session.word_count,
        )
        for session in sessions
    )
    pairs = list(zip(rows, sessions, strict=True))
    SearchText.objects.bulk_create(
        SearchText(
            session=row, text=session.search_text, speakers=session.search_speakers, runs=session.search_runs
        )
        for row, session in pairs
    )
    # Plain SQL, because building a model instance for each row would take most of the time.
    with connection.cursor() as cursor:
        cursor.executemany(
            f'INSERT INTO {Message._meta.db_table} (session_id, "index", speaker, text, details) '
            "VALUES (%s, %s, %s, %s, %s)",
            [(row.pk, n, *message) for row, session in pairs for n, message in enumerate(session.messages)],
        )
        cursor.executemany(
            f"INSERT INTO {MailKey._meta.db_table} (session_id, digest) VALUES (%s, %s)",
            [(row.pk, key) for row, session in pairs for key in session.mail_keys],
        )
    return rows


def _store_codings(project: Project, added: Sequence[tuple[Coding, Snapshot]]) -> None:
    Coding.objects.bulk_create(coding for coding, _ in added)
    Snapshot.objects.bulk_create(snapshot for _, snapshot in added)
    unpinned = Session.objects.filter(pinned=False)
    study = [(coding.session_id, s.has_codes) for coding, s in added if coding.kind in Coding.STUDY_KINDS]
    proposals = Proposal.objects.bulk_create(
        Proposal(
            session=coding.session,
            source=coding.member.name,
            imported=True,
            segments=[[mark | {"origin": "proposed"} for mark in own] for own in snapshot.segments],
        )
        for coding, snapshot in added
        if coding.kind == Coding.Kind.PROPOSAL
    )
    newest = Proposal.objects.filter(session=OuterRef("pk")).order_by("-pk").values("pk")[:1]
    unpinned.filter(pk__in=[each.session_id for each in proposals]).update(proposal=Subquery(newest))
    # A proposal made before a parse arrived does not have its boundaries.
    if parsed := [session for session, has_codes in study if not has_codes]:
        proposing.withdraw(project, pk__in=parsed)
    unpinned.filter(pk__in=[session for session, has_codes in study if has_codes]).update(pinned=True)

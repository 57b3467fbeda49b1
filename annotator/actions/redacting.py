"""Taking words, or whole sessions, out of a project for good."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import regex
from django.db import transaction
from django.db.models import F, Model, Q, QuerySet

from annotator.actions import (
    analysing,
    audit,
    derived,
    erased,
    forgetting,
    masked_terms,
    qualifying,
    rewriting,
)
from annotator.models import (
    Act,
    Coding,
    Edit,
    Message,
    Project,
    Proposal,
    RedactedTerm,
    SearchText,
    Session,
    Snapshot,
)
from annotator.queries import redaction
from modelsvc.corpus import trim
from modelsvc.errors import UserError
from modelsvc.rewriting import Replacement

STAND_IN = "[redacted]"
Scrub = Callable[[str], str]


@dataclass(frozen=True)
class Removed:
    sessions: int
    models: int


@transaction.atomic
def redact_everywhere(project: Project, term: str, stand_in: str = STAND_IN) -> Removed:
    """In the text, subjects, speakers, names and metadata of all sessions, and in notes and the codebook."""
    project.lock()
    pattern = _pattern(term, stand_in)
    scrub = _scrubber(pattern, stand_in)
    touched = [session.pk for session, _ in redaction.occurrences(project, term)]
    if touched:
        derived.discard(project)
    for session in project.sessions.filter(pk__in=touched):
        session = rewriting.locked(session)
        session.meta = {scrub(name): scrub(value) for name, value in session.meta.items()}
        if (name := scrub(session.name)) != session.name:
            _rename(session, name)
        _redact_messages(session, session.messages.all(), pattern, stand_in, headers=True)
    if touched:
        rewriting.follow_up(project, touched)
    _scrub_notes(project.sessions.all(), scrub)
    _remember(project, term, stand_in)
    masked_terms.remember(project, [term])
    _scrub(project.codes.all(), scrub, "definition", "examples")
    _scrub(project.scales.all(), scrub, "description")
    _scrub(project.score_rules.all(), scrub, "description")
    _scrub(Project.objects.filter(pk=project.pk), scrub, "description")
    _scrub(project.jobs.exclude(error=""), scrub, "error")
    audit.record(Act.REDACTED, project, f"Everywhere; sessions changed: {len(touched)}")
    # All of them, since a model may have read the term in a session from which a fix has since removed it.
    return Removed(
        len(touched), forgetting.forget(project, set(project.sessions.values_list("pk", flat=True)))
    )


@transaction.atomic
def redact_passage(session: Session, index: int, passage: str, stand_in: str = STAND_IN) -> Removed:
    """In one message, and wherever a note on the session quotes it."""
    session = rewriting.locked(session)
    pattern = _pattern(passage, stand_in)
    message = session.messages.get(index=index)
    if not pattern.search(message.text):
        raise UserError("Those words are not in this message. Copy them from its text, as whole words.")
    _redact_messages(session, [message], pattern, stand_in, headers=False)
    rewriting.follow_up(session.project, [session.pk])
    _scrub_notes(Session.objects.filter(pk=session.pk), _scrubber(pattern, stand_in))
    _remember(session.project, passage, stand_in)
    audit.record(Act.REDACTED, session.project, f"In message {index + 1}", session=session.pk)
    return Removed(1, forgetting.forget(session.project, {session.pk}))


@transaction.atomic
def erase(project: Project, sessions: QuerySet[Session]) -> Removed:
    """With their codings and recordings, as when a participant withdraws."""
    project.lock()
    rows = list(sessions.values_list("pk", "name", "recording"))
    ids = {pk for pk, _, _ in rows}
    _replace_names(project, {name: "(erased)" for _, name, _ in rows})
    erased.remember(project, ids)
    analysing.take_out(project, ids)
    Session.objects.filter(pk__in=ids).delete()
    for pk in sorted(ids):
        audit.record(Act.ERASED, project, session=pk)
    models = forgetting.forget(project, ids, [recording for _, _, recording in rows if recording])
    qualifying.judge_all(project)
    derived.refresh(project)
    return Removed(len(rows), models)


def _pattern(term: str, stand_in: str) -> regex.Pattern[str]:
    pattern = redaction.pattern(term)
    if not stand_in.strip() or pattern.search(stand_in):
        raise UserError("Give a replacement that does not hold the words themselves.")
    return pattern


def _remember(project: Project, words: str, stand_in: str) -> None:
    folded = SearchText.fold(words)
    project.redacted_terms.create(
        digest=RedactedTerm.digest_of(folded), length=len(folded), stand_in=stand_in
    )


def _scrubber(pattern: regex.Pattern[str], stand_in: str) -> Scrub:
    return lambda text: pattern.sub(lambda _: stand_in, text)


def _redact_messages(
    session: Session,
    messages: Iterable[Message],
    pattern: regex.Pattern[str],
    stand_in: str,
    *,
    headers: bool,
) -> None:
    scrub, codings = _scrubber(pattern, stand_in), rewriting.live_marks(session)
    changes = []
    for message in messages:
        if headers and pattern.search(f"{message.speaker}\0{message.details.get('subject', '')}"):
            message.speaker = scrub(message.speaker)[:150]
            if "subject" in message.details:
                message.details["subject"] = scrub(message.details["subject"])
            message.save()
        edges = {mark["start"] for segments in codings for mark in segments[message.index]}
        edges.update(edge for span in message.details.get("skip", ()) for edge in span)
        if replacements := list(_pieces(message.text, pattern, sorted(edges), stand_in)):
            changes.append(rewriting.Change(message, replacements))
    rewriting.apply(session, changes, one_of_many=True)


def _pieces(
    text: str, pattern: regex.Pattern[str], edges: Sequence[int], stand_in: str
) -> Iterator[Replacement]:
    """A match that crosses somebody's boundary gets a stand-in on each side, so that the boundary stays."""
    for match in pattern.finditer(text):
        inside = (edge for edge in edges if match.start() < edge < match.end())
        for span in pairwise((match.start(), *inside, match.end())):
            start, end = trim(text, *span)
            if start < end:
                yield start, end, stand_in


def _rename(session: Session, name: str) -> None:
    name = name[:180]
    if session.project.sessions.filter(name=name).exists():
        name = f"{name} {session.pk}"
    _replace_names(session.project, {session.name: name})
    session.name = name


def _replace_names(project: Project, names: dict[str, str]) -> None:
    """Scores list the sessions that they were taken on."""

    def renamed(value: Any, key: str = "") -> Any:
        if isinstance(value, dict):
            return {name: renamed(inner, name) for name, inner in value.items()}
        if isinstance(value, list) and key in ("sessions", "test_sessions"):
            return [names.get(name, name) if isinstance(name, str) else name for name in value]
        return value

    _scrub(project.trained_models.all(), renamed, "scores")
    _scrub(project.experiments.all(), renamed, "plan", "result")
    _scrub(project.jobs.filter(kind="evaluate"), renamed, "result")
    derived.discard(project)


def _scrub_notes(sessions: QuerySet[Session], scrub: Scrub) -> None:
    """Also in the history of edits, and in snapshots that a later submission replaced."""

    def in_notes(value: Any) -> Any:
        if isinstance(value, list):
            return [in_notes(inner) for inner in value]
        if isinstance(value, dict):
            return value | {"note": scrub(value["note"])} if "note" in value else value
        return scrub(value) if isinstance(value, str) else value

    with_notes = '"note"'
    snapshots = Snapshot.objects.filter(coding__session__in=sessions)
    frozen = _scrub(snapshots.exclude(memo=""), scrub, "memo")
    frozen += _scrub(snapshots.filter(segments__icontains=with_notes), in_notes, "segments")
    _scrub(Proposal.objects.filter(session__in=sessions, imported=True), in_notes, "segments")
    edits = Edit.objects.filter(coding__session__in=sessions)
    edited = _scrub(edits.filter(Q(value__icontains=with_notes) | Q(target=Edit.MEMO)), in_notes, "value")
    # A new revision tells an open page that it holds old words.
    codings = Coding.objects.filter(
        Q(pk__in=snapshots.filter(pk__in=frozen).values("coding"))
        | Q(pk__in=edits.filter(pk__in=edited).values("coding"))
    )
    Session.objects.filter(pk__in=codings.values("session")).update(revision=F("revision") + 1)


def _scrub(rows: QuerySet[Any], scrub: Callable[[Any], Any], *fields: str) -> list[int]:
    """Returns the ids of the rows that changed."""
    model: type[Model] = rows.model
    scrubbed = []
    for pk, *values in list(rows.values_list("pk", *fields)):
        clean = [scrub(value) for value in values]
        if clean != values:
            changed = {
                field: new for field, old, new in zip(fields, values, clean, strict=True) if new != old
            }
            model._default_manager.filter(pk=pk).update(**changed)
            scrubbed.append(pk)
    return scrubbed

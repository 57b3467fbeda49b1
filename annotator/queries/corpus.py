"""Stored sessions and snapshots as the plain values that exports, training and agreement read."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import orjson
from django.db.models import Exists, F, Max, OuterRef, Q, QuerySet

from annotator.formats.limits import MESSAGES
from annotator.models import Coding, Mark, Message, Project, Session, Snapshot
from annotator.queries.codebook import ProjectCodes
from annotator.queries.stored_json import as_text
from modelsvc import corpus
from modelsvc.agreement.pieces import COMPARED_KINDS
from modelsvc.grouping import in_groups

# Sessions are read in batches of about this many messages, which bounds memory.
BATCH_MESSAGES = 5000
BATCH_SESSIONS = 500
MESSAGE_COLUMNS = ("speaker", "text", as_text("details"))
MOST_LATEST = 5000
# With its space.
FEWEST_CHARACTERS_A_WORD = 4


def batches(sessions: QuerySet[Session]) -> Iterator[list[Session]]:
    """In import order. No cursor stays open, so the caller may write between batches."""

    def paged() -> Iterator[Session]:
        last = 0
        while page := list(sessions.filter(pk__gt=last).order_by("pk")[:BATCH_SESSIONS]):
            yield from page
            last = page[-1].pk

    return in_groups(paged(), lambda session: session.message_count, BATCH_MESSAGES, BATCH_SESSIONS)


def messages_of(sessions: Iterable[Session]) -> dict[int, tuple[corpus.Message, ...]]:
    grouped: dict[int, list[corpus.Message]] = {session.pk: [] for session in sessions}
    rows = Message.objects.filter(session__in=list(grouped)).order_by("session", "index")
    for session_id, speaker, text, details in rows.values_list("session", *MESSAGE_COLUMNS):
        grouped[session_id].append(_message(speaker, text, details))
    return {pk: tuple(messages) for pk, messages in grouped.items()}


def messages_at(places: Sequence[tuple[int, int]]) -> dict[tuple[int, int], corpus.Message]:
    """By their session's id and their index."""
    rows = Message.objects.filter(session__in={session for session, _ in places})
    # One number for each place, since a condition for each is slow to build.
    numbered = rows.alias(place=F("session") * MESSAGES + F("index"))
    wanted = numbered.filter(place__in=[session * MESSAGES + index for session, index in places])
    return {row[:2]: _message(*row[2:]) for row in wanted.values_list("session", "index", *MESSAGE_COLUMNS)}


def _message(speaker: str, text: str, stored_details: str) -> corpus.Message:
    details = orjson.loads(stored_details)
    if "skip" in details:
        details["skip"] = tuple(map(tuple, details["skip"]))
    return corpus.Message(speaker, text, **details)


def stretches(message: corpus.Message) -> list[tuple[str, bool]]:
    """The message's text in pieces, each with whether it is set aside."""
    edges = [0, *(edge for span in message.skip for edge in span), len(message.text)]
    pieces = (message.text[start:end].strip() for start, end in pairwise(edges))
    return [(piece, n % 2 == 1) for n, piece in enumerate(pieces) if piece]


def segments_of(
    messages: Sequence[corpus.Message], marks: Sequence[Sequence[Mark]], codes: ProjectCodes
) -> tuple[corpus.Segment, ...]:
    segments = []
    labels = codes.labels
    for index, (message, own) in enumerate(zip(messages, marks, strict=True)):
        spans = corpus.spans_from_starts(message.text, message.skip, [mark["start"] for mark in own])
        for mark, (start, end) in zip(own, spans, strict=True):
            reply = mark.get("reply")
            segments.append(
                corpus.Segment(
                    index,
                    start,
                    end,
                    labels[mark["code"]],
                    mark.get("origin"),
                    mark.get("note", ""),
                    mark.get("flag", False),
                    (reply[0], reply[1]) if reply else None,
                )
            )
    return tuple(segments)


def current_snapshots(kinds: Sequence[str] = Coding.STUDY_KINDS) -> QuerySet[Snapshot]:
    return Snapshot.all_current().filter(coding__kind__in=kinds)


def snapshots_for_agreement() -> QuerySet[Snapshot]:
    """Each coding as it was while it was independent. One that never was comes too, to be counted."""
    chosen = Q(compared=True) | Q(current=True, coding__independent=False)
    return Snapshot.objects.filter(chosen, coding__kind__in=COMPARED_KINDS)


def swayed_snapshots(project: Project) -> QuerySet[Snapshot]:
    """The current ones that agreement passes over."""
    # Not a join, which would have SQLite go through all the project's snapshots rather than these few.
    in_project = Coding.objects.filter(pk=OuterRef("coding"), member__project=project)
    return Snapshot.objects.filter(Exists(in_project), current=True, compared=False)


def has_snapshot(**filters: object) -> Exists:
    """For filtering sessions by their submitted study codings."""
    return Exists(current_snapshots().filter(coding__session=OuterRef("pk"), **filters))


@dataclass(frozen=True)
class Stored:
    """A session's row and its value. `snapshot_ids` runs beside `value.codings`."""

    row: Session
    value: corpus.Session
    snapshot_ids: tuple[int, ...]

    def keeping(self, kind: str) -> "Stored":
        kept = [i for i, coding in enumerate(self.value.codings) if coding.kind == kind]
        value = replace(self.value, codings=tuple(self.value.codings[i] for i in kept))
        return Stored(self.row, value, tuple(self.snapshot_ids[i] for i in kept))


def load(
    sessions: QuerySet[Session], codes: ProjectCodes, among: QuerySet[Snapshot] | None = None
) -> Iterator[Stored]:
    """Each session with its submitted codings: the study's current ones, unless they are `among` others."""
    among = current_snapshots() if among is None else among
    for batch in batches(sessions):
        messages = messages_of(batch)
        snapshots = defaultdict(list)
        rows = among.filter(coding__session__in=list(messages))
        for snapshot in rows.select_related("coding__member").defer("coding__start").order_by("coding"):
            snapshots[snapshot.coding.session_id].append(snapshot)
        for row in batch:
            own = snapshots[row.pk]
            codings = tuple(coding_of(snapshot, messages[row.pk], codes) for snapshot in own)
            yield Stored(row, value_of(row, messages[row.pk], codings), tuple(s.pk for s in own))


def value_of(
    row: Session, messages: tuple[corpus.Message, ...], codings: tuple[corpus.Coding, ...] = ()
) -> corpus.Session:
    return corpus.Session(row.name, row.kind, messages, row.meta, codings)


def coding_of(snapshot: Snapshot, messages: Sequence[corpus.Message], codes: ProjectCodes) -> corpus.Coding:
    return corpus.Coding(
        coder=snapshot.coding.member.name,
        segments=segments_of(messages, snapshot.segments, codes),
        kind=snapshot.coding.kind,
        assisted=snapshot.coding.assisted,
        given_boundaries=snapshot.coding.given_boundaries,
        independent=snapshot.compared,
        memo=snapshot.memo,
        ratings={codes.scales[int(pk)].name: value for pk, value in snapshot.ratings.items()},
    )


def trainable(project: Project) -> QuerySet[Session]:
    return project.sessions.filter(has_snapshot())


def training_set(project: Project, codes: ProjectCodes) -> list[Stored]:
    return [_to_learn_from(stored) for stored in load(trainable(project), codes)]


def _to_learn_from(stored: Stored) -> Stored:
    """A session trains through its adjudication, or else through each of its codings."""
    settled = Coding.Kind.ADJUDICATION
    return stored.keeping(settled) if any(c.kind == settled for c in stored.value.codings) else stored


def latest_coded(
    project: Project, codes: ProjectCodes, characters: int, known: Container[int]
) -> list[Stored]:
    """The part of the training set that was submitted last, newest first, up to about so much text.

    It passes over the sessions whose latest snapshot is `known`.
    """
    snapshots = current_snapshots().filter(coding__member__project=project)
    sized = snapshots.values_list("coding__session", "coding__session__word_count").annotate(latest=Max("pk"))
    places: dict[int, int] = {}
    for session, words, latest in sized.order_by("-latest"):
        if characters <= 0 or len(places) == MOST_LATEST:
            break
        if latest not in known:
            places[session] = len(places)
            characters -= words * FEWEST_CHARACTERS_A_WORD
    found = load(project.sessions.filter(pk__in=places), codes)
    return sorted(map(_to_learn_from, found), key=lambda stored: places[stored.row.pk])

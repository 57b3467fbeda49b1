"""The review list, as one member may see it."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import F, Q, QuerySet

from annotator.models import Code, Coding, Disagreement, Job, Project
from annotator.queries import corpus
from annotator.queries.codebook import ProjectCodes

CONTEXT_CHARACTERS = 100


@dataclass(frozen=True)
class Entry:
    row: Disagreement
    coding: Coding
    speaker: str
    text: str
    # The end of what was said just before, without which a "Yeah." cannot be judged.
    before: str
    # In today's codebook.
    coded: Code
    proposed: Code


def disagreements(codings: QuerySet[Coding], codes: ProjectCodes) -> QuerySet[Disagreement]:
    """Those in these codings that still stand, the most confident first.

    One lapses when its coding is resubmitted or adjudicated, its text is rewritten or its codes are merged.
    """
    settled = Coding.objects.filter(kind=Coding.Kind.ADJUDICATION, submitted__isnull=False)
    superseded = Q(session__in=settled.values("session")) & ~Q(kind=Coding.Kind.ADJUDICATION)
    rows = Disagreement.objects.filter(
        snapshot__coding__in=codings.exclude(superseded),
        # See `Snapshot.all_current`.
        snapshot__current__in=[True],
        revision=F("snapshot__coding__session__revision"),
        proposed__retired=False,
    )
    for code in set(codes.merged.values()):
        alike = [pk for pk, row in codes.by_id.items() if row.pk == code]
        rows = rows.exclude(coded__in=alike, proposed__in=alike)
    return rows.order_by("-chance", "pk")


def narrowed(
    rows: QuerySet[Disagreement], codes: ProjectCodes, code: int | None, coder: int | None, dismissed: bool
) -> QuerySet[Disagreement]:
    """`code` finds what the coder gave it, or a code under it, and what the model would."""
    if code is not None:
        family = codes.family(code)
        rows = rows.filter(coded__in=family) | rows.filter(proposed__in=family)
    if coder is not None:
        rows = rows.filter(snapshot__coding__member=coder)
    return rows.filter(dismissed=dismissed)


def entries(rows: Sequence[Disagreement], codes: ProjectCodes) -> list[Entry]:
    """With the text as it is now."""
    own = Coding.objects.filter(snapshots__in={row.snapshot_id for row in rows}).defer("start")
    own = own.select_related("member", "session").annotate(snapshot=F("snapshots"))
    codings = {coding.snapshot: coding for coding in own}
    places = [(codings[row.snapshot_id].session_id, row.message) for row in rows]
    said = corpus.messages_at([*places, *((session, index - 1) for session, index in places if index)])
    found = []
    for row, (session, index) in zip(rows, places, strict=True):
        message, previous = said[session, index], said.get((session, index - 1))
        before = message.text[: row.start].strip() or (previous.text.strip() if previous else "")
        found.append(
            Entry(
                row,
                codings[row.snapshot_id],
                message.speaker,
                message.text[row.start : row.end],
                _ending(before),
                codes.by_id[row.coded_id],
                codes.by_id[row.proposed_id],
            )
        )
    return found


def _ending(text: str) -> str:
    return text if len(text) <= CONTEXT_CHARACTERS else f"…{text[-CONTEXT_CHARACTERS:].split(maxsplit=1)[-1]}"


def last_check(project: Project) -> Job | None:
    return project.jobs.filter(kind="review").order_by("pk").last()

"""Whether a session's proposal is what the models would propose now.

Two things age it. Its basis is the version, codebook and grain: a change there outdates every proposal. Its
lessons are the codings that had been submitted: a new one matters only to sessions about to be opened.
"""

from hashlib import sha256

import orjson
from django.db.models import Max, Q, QuerySet

from annotator.models import Project, Session, Snapshot
from annotator.queries import corpus
from annotator.queries.codebook import ProjectCodes
from modelsvc.study import CodeText, Study

# Ends the basis of a proposal that was made while the encoder or a model's files were missing.
STOPGAP = " stopgap"


def study_of(project: Project, codes: ProjectCodes) -> Study:
    merged = [row for row in codes.rows if row.pk in codes.merged]
    texts = tuple(
        CodeText(
            row.code,
            row.role or None,
            row.name,
            row.definition,
            tuple(row.examples.splitlines()),
            row.origin,
            tuple(other.origin or other.code for other in merged if codes.merged[other.pk] == row.pk),
        )
        for row in codes.unmerged.values()
        if not row.retired
    )
    return Study(texts, project.grain or Project.Grain.ACT.value)


def basis(project: Project, codes: ProjectCodes) -> str:
    folders = [half.folder for half in project.version.halves] if project.version else []
    parts = [project.version_id, folders, study_of(project, codes), sorted(codes.merged.items())]
    return sha256(orjson.dumps(parts)).hexdigest()[:24]


def submitted(project: Project) -> QuerySet[Snapshot]:
    return corpus.current_snapshots().filter(coding__member__project=project)


def _lessons(project: Project) -> QuerySet[Snapshot]:
    """Nothing, if both halves are to stay as they were trained."""
    halves = project.version.halves if project.version else []
    return Snapshot.objects.none() if sum(half.named for half in halves) == 2 else submitted(project)


def newest_lesson(project: Project) -> int:
    return _lessons(project).aggregate(newest=Max("pk"))["newest"] or 0


def lesson_for_all(project: Project) -> int:
    """The newest lesson that is worth redoing every waiting session for.

    That is an imported coding or, where the proposals order the queue, the 1st, 2nd, 4th, 8th ... coding.
    """
    lessons = _lessons(project)
    worth_it = [lessons.filter(coding__imported=True).aggregate(newest=Max("pk"))["newest"] or 0]
    if project.queue_order != Project.QueueOrder.IMPORTED and (count := lessons.count()):
        doubled = 1 << count.bit_length() - 1
        worth_it += lessons.order_by("pk").values_list("pk", flat=True)[doubled - 1 : doubled]
    return max(worth_it)


def out_of_date(
    project: Project, lesson: int, codes: ProjectCodes | None = None, *, stopgaps_too: bool = False
) -> QuerySet[Session]:
    """Of the sessions that nobody has opened or coded."""
    today = basis(project, codes or ProjectCodes(project.pk))
    based = Q(outlook__basis__in=[today] if stopgaps_too else [today, today + STOPGAP])
    current = based & Q(proposal__isnull=False, outlook__learned_to__gte=lesson)
    if project.version_id is None:
        # A proposal that came with the import gives way only to a model of the project's own.
        current |= Q(proposal__imported=True)
    return project.sessions.filter(pinned=False).exclude(current)

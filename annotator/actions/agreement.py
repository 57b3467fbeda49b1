"""Keeping a project's reliability report current."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from django.db.models import Max
from django.utils import timezone

from annotator.actions import jobs
from annotator.actions.running import Run
from annotator.models import AgreementCell, AgreementReport, Coding, Job, Project, Snapshot
from annotator.queries import corpus
from annotator.queries.codebook import ProjectCodes
from annotator.queries.worklist import double_coded
from modelsvc.agreement.pieces import pieces_by_cell
from modelsvc.corpus import Session


def refresh(project: Project) -> None:
    """Call after anything that could change the figures."""
    if double_coded(project).exists() or AgreementReport.objects.filter(project=project).exists():
        jobs.enqueue_once(project, "agreement")


def compute(run: Run) -> None:
    # NumPy is slow to import, and only a worker needs it.
    from modelsvc.agreement.report import build_report

    project = run.job.project
    codes = ProjectCodes(project.pk)
    # Sessions coded once count towards the share that is double coded, and the proposals accepted.
    sessions = corpus.load(corpus.trainable(project), codes, corpus.snapshots_for_agreement())
    revised = corpus.swayed_snapshots(project).filter(coding__independent=True)
    cells = _Cells(codes)
    figures = build_report(
        cells.noting(sessions),
        parents={code.code: codes.parent_code(code) or None for code in codes.unmerged.values()},
        scales={scale.name: (scale.low, scale.high) for scale in codes.scales.values() if not scale.retired},
        scheme=codes.scheme,
        completed=_completed(project),
        revised=revised.filter(coding__session__in=double_coded(project).values("pk")).count(),
        progress=run.progress,
    )
    with run.finishing():
        project.lock()
        # A command or another worker may have begun later, read newer codings, and finished first.
        later = project.jobs.filter(kind="agreement", pk__gt=run.job.pk, started__gt=run.job.started)
        if later.filter(state=Job.State.DONE).exists():
            return
        report, _ = AgreementReport.objects.update_or_create(project=project, defaults={"figures": figures})
        cells.store(report)


class _Cells:
    """The sessions behind each cell of the confusion matrix, noted as they go by."""

    def __init__(self, codes: ProjectCodes) -> None:
        self._ids = codes.ids
        self._sessions: dict[tuple[tuple[str, str], bool | None], list[tuple[int, int]]] = defaultdict(list)

    def noting(self, sessions: Iterable[corpus.Stored]) -> Iterator[Session]:
        for stored in sessions:
            for assisted in (None, False, True):
                for cell, count in pieces_by_cell(stored.value, assisted).items():
                    self._sessions[cell, assisted].append((stored.row.pk, count))
            yield stored.value

    def store(self, report: AgreementReport) -> None:
        report.cells.all().delete()
        AgreementCell.objects.bulk_create(
            AgreementCell(report=report, first=first, second=second, assisted=assisted, sessions=sessions)
            for (cell, assisted), sessions in self._sessions.items()
            for first, second in [sorted(self._ids[code] for code in cell)]
        )


def _completed(project: Project) -> dict[str, str]:
    """When each session was last coded here. An import's time says nothing of when the work was done."""
    codings = Coding.objects.filter(member__project=project, kind=Coding.Kind.CODING, imported=False)
    compared = Snapshot.objects.filter(coding__in=codings, compared=True)
    latest = compared.values_list("coding__session__name").annotate(Max("created"))
    return {name: timezone.localtime(moment).isoformat() for name, moment in latest}

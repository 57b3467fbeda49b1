"""Keeping a project's reliability report current."""

from django.db.models import Max
from django.utils import timezone

from annotator.actions import jobs
from annotator.actions.running import Run
from annotator.models import AgreementReport, Coding, Project, Snapshot
from annotator.queries import corpus
from annotator.queries.codebook import ProjectCodes
from annotator.queries.worklist import double_coded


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
    figures = build_report(
        (stored.value for stored in sessions),
        parents={code.code: codes.parent_code(code) or None for code in codes.unmerged.values()},
        scales={scale.name: (scale.low, scale.high) for scale in codes.scales.values() if not scale.retired},
        scheme=codes.scheme,
        completed=_completed(project),
        revised=revised.filter(coding__session__in=double_coded(project).values("pk")).count(),
        progress=run.progress,
    )
    with run.finishing():
        AgreementReport.objects.update_or_create(project=project, defaults={"figures": figures})


def _completed(project: Project) -> dict[str, str]:
    """When each session was last coded here. An import's time says nothing of when the work was done."""
    codings = Coding.objects.filter(member__project=project, kind=Coding.Kind.CODING, imported=False)
    compared = Snapshot.objects.filter(coding__in=codings, compared=True)
    latest = compared.values_list("coding__session__name").annotate(Max("created"))
    return {name: timezone.localtime(moment).isoformat() for name, moment in latest}

from typing import Any

from annotator.models import Job, ModelVersion, Project, TrainedModel
from annotator.queries import freshness
from annotator.queries.codebook import ProjectCodes
from modelsvc.starters import catalogue


def troubles(project: Project) -> dict[str, Any]:
    """Only a worker loads the models, so these are what one last met with the version in use."""
    done = project.jobs.filter(
        kind__in=("propose", "adapt"), state=Job.State.DONE, result__has_key="problems"
    )
    last = done.order_by("-pk").values_list("result", flat=True).first() or {}
    if last.get("version") != project.version_id:
        last = {}
    return {"problems": last.get("problems", []), "lacks_encoder": last.get("lacks_encoder", False)}


def proposing_now(project: Project) -> dict[str, Any]:
    codes, trouble = ProjectCodes(project.pk), troubles(project)
    study = freshness.study_of(project, codes)
    heads = {"segmenter": catalogue.boundary_head(study), "tagger": catalogue.code_head(study)}
    return {
        "version": project.version and project.version.number,
        "starters": {
            task: head.starter
            for task, head in heads.items()
            if head and not trouble["lacks_encoder"] and not getattr(project.version, task, None)
        },
        **trouble,
        "waiting": project.sessions.filter(pinned=False).count(),
        "out_of_date": freshness.out_of_date(project, freshness.lesson_for_all(project), codes).count(),
    }


def describe(version: ModelVersion | None) -> dict[str, Any]:
    """A model version as the API and the command line give it. None stands for the starters."""
    if version is None:
        absent = dict.fromkeys(("id", "version", "created", "corrections_per_100", "segmenter", "tagger"))
        return absent | {"in_use": True, "notes": [], "contests": {}}
    return {
        "id": version.pk,
        "version": version.number,
        "in_use": version.project.version_id == version.pk,
        "created": version.created.isoformat(),
        "corrections_per_100": version.corrections_per_100,
        "notes": version.notes,
        "contests": version.contests,
        "segmenter": _half(version.segmenter),
        "tagger": _half(version.tagger),
    }


def _half(model: TrainedModel | None) -> dict[str, Any] | None:
    if model is None:
        return None
    return {
        "title": model.title,
        "settings": model.settings,
        "seed": model.seed,
        "keeps_learning": not model.named,
        "sessions": len(model.fingerprints),
        "borrowed_from": model.borrowed_from or None,
        "scores": model.scores,
    }

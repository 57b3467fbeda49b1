"""Making a model version, and choosing the one in use."""

from typing import Any

from django.db import transaction
from django.db.models import Max

from annotator.actions import audit, jobs, model_files
from annotator.models import Act, ModelVersion, Project, TrainedModel
from annotator.queries.codebook import ProjectCodes
from modelsvc.errors import UserError


@transaction.atomic
def use_version(project: Project, version: ModelVersion | None) -> None:
    """Also how a project rolls back. With None, it goes back to the starters."""
    if version and not version.halves:
        raise UserError("That version's models have been deleted.")
    project.lock()
    project.version = version
    project.save()
    audit.record(Act.MODEL, project, f"{f'Version {version.number}' if version else 'Starters'} put into use")
    jobs.enqueue_once(project, "propose")


@transaction.atomic
def add_version(project: Project, halves: dict[str, TrainedModel], **fields: Any) -> ModelVersion:
    """Put the new halves into use, beside whichever half of the present version they leave alone."""
    project.lock()
    present = {task: getattr(project.version, task, None) for task in TrainedModel.Task.values}
    number = (project.versions.aggregate(last=Max("number"))["last"] or 0) + 1
    version = project.versions.create(number=number, **(present | halves), **fields)
    use_version(project, version)
    return version


@transaction.atomic
def borrow_version(project: Project, version: ModelVersion) -> ModelVersion:
    """Copy another project's version and put it into use. Codes are matched by their spelling."""
    ids = ProjectCodes(project.pk).ids
    halves, notes = {}, []
    for model in version.halves:
        shared = {label: ids[label] for label in model.code_ids if label in ids}
        if model.task == TrainedModel.Task.TAGGER and not shared:
            notes.append("Its tagger was left out, because the two projects have no code in common.")
            continue
        halves[model.task] = project.trained_models.create(
            task=model.task,
            title=model.title,
            settings=model.settings,
            seed=model.seed,
            named=model.named,
            folder=model_files.copy(model.folder),
            code_ids=shared,
            session_ids=model.session_ids,
            fingerprints=model.fingerprints,
            borrowed_from=version.project.name,
        )
    if not halves:
        raise UserError("That version is only a tagger, and the two projects have no code in common.")
    return add_version(project, halves, notes=notes)

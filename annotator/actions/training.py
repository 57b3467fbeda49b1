"""Asking for trainings and experiments, and choosing the version in use. `fitting` does the work."""

from dataclasses import asdict
from typing import Any

from django.db import transaction
from django.db.models import Max

from annotator.actions import jobs, model_files
from annotator.models import Experiment, Job, ModelVersion, Project, TrainedModel, User, VectorFile
from annotator.queries import corpus
from annotator.queries.codebook import ProjectCodes
from modelsvc.errors import UserError
from modelsvc.experiments.plan import Plan
from modelsvc.methods import SegmenterSettings, Settings, TaggerSettings, check_number, needs_vectors

AUTO, NONE = "auto", "none"


def named_settings(segmenter: str, tagger: str) -> tuple[SegmenterSettings | None, TaggerSettings | None]:
    """For each half: a method's name, "auto" for the default one, or "none" to leave it as it is."""

    def settings(kind: type[Any], name: str) -> Any:
        return None if name == NONE else kind() if name == AUTO else kind(method=name)

    return settings(SegmenterSettings, segmenter), settings(TaggerSettings, tagger)


@transaction.atomic
def request_training(
    project: Project,
    actor: User | None,
    segmenter: SegmenterSettings | None,
    tagger: TaggerSettings | None,
    seed: int = 0,
) -> Job:
    """Asking again for a training that is still waiting or running gives that one."""
    project.lock()
    check_number("The seed", seed, 0, 2**31 - 1)
    if not segmenter and not tagger:
        raise UserError("Choose a segmenter, a tagger or both.")
    _check_ready(project, [settings for settings in (segmenter, tagger) if settings])
    params = {"segmenter": segmenter and asdict(segmenter), "tagger": tagger and asdict(tagger), "seed": seed}
    active = project.jobs.filter(kind="train", state__in=Job.ACTIVE)
    return next((job for job in active if job.params == params), None) or jobs.enqueue(
        project, "train", params, actor
    )


@transaction.atomic
def request_experiment(project: Project, actor: User | None, plan: Plan) -> Experiment:
    _check_ready(project, plan.rows())
    return project.experiments.create(job=jobs.enqueue(project, "experiment", {}, actor), plan=asdict(plan))


def train_row(experiment: Experiment, actor: User | None, row: int) -> Job:
    """Train one row of an experiment's table on all sessions, and put it into use."""
    if not experiment.result or not 0 <= row < len(experiment.result["rows"]):
        raise UserError("The experiment has no such row.")
    plan = Plan.from_json(experiment.plan)
    settings = plan.settings(experiment.result["rows"][row]["settings"])
    if isinstance(settings, SegmenterSettings):
        return request_training(experiment.project, actor, settings, None, plan.seed)
    return request_training(experiment.project, actor, None, settings, plan.seed)


def request_evaluation(project: Project, actor: User, version: ModelVersion) -> Job:
    """Score another project's version on this project's codings."""
    _check_ready(project, [])
    params = {"version": version.pk, "title": f"{version.project.name}, version {version.number}"}
    return jobs.enqueue(project, "evaluate", params, actor)


@transaction.atomic
def use_version(project: Project, version: ModelVersion) -> None:
    """Also how a project rolls back."""
    if not version.halves:
        raise UserError("That version's models have been deleted.")
    project.lock()
    project.version = version
    project.save()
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
            folder=model_files.copy(model.folder),
            code_ids=shared,
            session_ids=model.session_ids,
            fingerprints=model.fingerprints,
            borrowed_from=version.project.name,
        )
    if not halves:
        raise UserError("That version is only a tagger, and the two projects have no code in common.")
    return add_version(project, halves, notes=notes)


def _check_ready(project: Project, settings: list[Settings]) -> None:
    if not corpus.trainable(project).exists():
        raise UserError("There is nothing to learn from yet. Submit or import at least one coding.")
    if any(map(needs_vectors, settings)) and not VectorFile.objects.filter(project=project).exists():
        raise UserError("Vectors from a file were chosen, but this project has no word2vec or GloVe file.")

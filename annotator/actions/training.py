"""Asking for trainings and experiments, and choosing the version in use. `fitting` does the work."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from typing import Any, Literal

from django.conf import settings as site
from django.db import transaction
from django.db.models import Max

from annotator.actions import audit, jobs, model_files
from annotator.models import Act, Experiment, Job, ModelVersion, Project, TrainedModel, User, VectorFile
from annotator.queries import corpus, freshness
from annotator.queries.codebook import ProjectCodes
from modelsvc.errors import UserError, check_number
from modelsvc.experiments.plan import Plan
from modelsvc.methods import AUTO, DEFAULT_ENCODER, SETTINGS, SegmenterSettings, Settings, needs_vectors

NONE = "none"
MOST_BETWEEN_TRAININGS = 10_000
# For one half: how to train it, AUTO to compare the methods, or None to leave it as it is.
Choice = Settings | Literal["auto"] | None


def named_settings(segmenter: str, tagger: str, encoder: str = "") -> tuple[Choice, Choice]:
    """For each half: a method's name, "auto" or "none"."""

    def choice(task: str, name: str) -> Choice:
        if name in (AUTO, NONE):
            return AUTO if name == AUTO else None
        return SETTINGS[task](method=name, encoder=encoder or site.ENCODER)

    return choice("segmenter", segmenter), choice("tagger", tagger)


@transaction.atomic
def request_training(
    project: Project, actor: User | None, segmenter: Choice, tagger: Choice, seed: int = 0, encoder: str = ""
) -> Job:
    """`encoder` is for AUTO. Asking again for a training that is waiting or running gives that one."""
    project.lock()
    check_number("The seed", seed, 0, 2**31 - 1)
    if not segmenter and not tagger:
        raise UserError("Choose a segmenter, a tagger or both.")
    _check_ready(project, [choice for choice in (segmenter, tagger) if isinstance(choice, Settings)])
    params = {
        task: asdict(choice) if isinstance(choice, Settings) else choice
        for task, choice in (("segmenter", segmenter), ("tagger", tagger))
    } | {"seed": seed, "encoder": encoder or site.ENCODER}
    active = project.jobs.filter(kind="train", state__in=Job.ACTIVE)
    return next((job for job in active if job.params == params), None) or jobs.enqueue(
        project, "train", params, actor
    )


def request_again(project: Project, halves: Mapping[str, TrainedModel], others: Choice = None) -> None:
    """Train these halves in the way that they were asked for, if anything is left to learn from."""
    choices: dict[str, Choice] = {
        task: SETTINGS[task](**half.settings) if half.named else AUTO for task, half in halves.items()
    }
    seed = next((half.seed for half in halves.values()), 0)
    encoders = {half.settings.get("encoder") for half in halves.values()} - {None, DEFAULT_ENCODER}
    with suppress(UserError):
        segmenter, tagger = (choices.get(task, others) for task in SETTINGS)
        request_training(project, None, segmenter, tagger, seed, min(encoders, default=""))


def retrain_if_due(project: Project) -> None:
    """After every so many submissions, counted from the last request for a training."""
    if not project.retrain_every:
        return
    new = freshness.submitted(project).filter(coding__imported=False)
    if last := project.jobs.filter(kind="train").order_by("pk").last():
        new = new.filter(created__gt=last.created)
    if new.count() >= project.retrain_every:
        halves = project.version.halves if project.version else []
        request_again(project, {half.task: half for half in halves}, AUTO)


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


def _check_ready(project: Project, settings: list[Settings]) -> None:
    if not corpus.trainable(project).exists():
        raise UserError("There is nothing to learn from yet. Submit or import at least one coding.")
    if any(map(needs_vectors, settings)) and not VectorFile.objects.filter(project=project).exists():
        raise UserError("Vectors from a file were chosen, but this project has no word2vec or GloVe file.")

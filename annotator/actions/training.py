"""Asking for trainings and experiments. `fitting` does the work."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from typing import Literal

from django.conf import settings as site
from django.db import transaction

from annotator.actions import jobs
from annotator.models import Experiment, Job, ModelVersion, Project, TrainedModel, User, VectorFile
from annotator.queries import corpus, freshness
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


def _check_ready(project: Project, settings: list[Settings]) -> None:
    if not corpus.trainable(project).exists():
        raise UserError("There is nothing to learn from yet. Submit or import at least one coding.")
    if any(map(needs_vectors, settings)) and not VectorFile.objects.filter(project=project).exists():
        raise UserError("Vectors from a file were chosen, but this project has no word2vec or GloVe file.")

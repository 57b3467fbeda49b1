"""The jobs of the training queue. This module loads torch, so only a running job imports it."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from django.conf import settings

from annotator.actions import model_files, vector_files
from annotator.actions.proposer import Loaded, load_version
from annotator.actions.running import Run
from annotator.actions.versioning import add_version, use_version
from annotator.models import ModelVersion, TrainedModel
from annotator.queries import corpus, freshness
from annotator.queries.codebook import ProjectCodes
from modelsvc import evaluation, training
from modelsvc.errors import UserError
from modelsvc.experiments import runner
from modelsvc.experiments.plan import Plan
from modelsvc.lineup import Present
from modelsvc.methods import AUTO, SETTINGS
from modelsvc.neural import devices
from modelsvc.scores import Contest


def release_memory() -> None:
    """After each job, so that an idle worker holds no model on a card that others may need."""
    model_files.load.cache_clear()
    devices.release()


def train(run: Run) -> None:
    project, params = run.job.project, run.job.params
    codes = ProjectCodes(project.pk)
    sessions = corpus.training_set(project, codes)
    present = load_version(project)
    trained = _fit(run, sessions, codes, present)
    models = {task: model for task in SETTINGS if (model := getattr(trained, task))}
    if not models and not trained.contests:
        raise UserError(" ".join(trained.notes))
    halves = {
        task: TrainedModel(
            project=project,
            task=task,
            title=model.settings.label,
            settings=asdict(model.settings),
            seed=params["seed"],
            named=params[task] != AUTO,
            folder=model_files.new_folder(),
            code_ids={code: codes.ids[code] for code in getattr(model, "codes", ())},
            snapshot_ids=[pk for stored in sessions for pk in stored.snapshot_ids],
            session_ids=[stored.row.pk for stored in sessions],
            fingerprints=[stored.row.fingerprint for stored in sessions],
            scores=trained.scores,
        )
        for task, model in models.items()
    }
    scores = trained.scores
    corrections = scores["corrections_per_100"] if scores and scores["codes"] and len(halves) == 2 else None
    outcome = {"notes": trained.notes, "contests": _without_session_names(trained.contests)}
    try:
        for task, row in halves.items():
            model_files.store(models[task], row.folder)
        with run.finishing():
            if present.problem:
                # So that no damaged half is carried over.
                use_version(project, present.version)
            for row in halves.values():
                row.save()
            version = (
                add_version(project, halves, corrections_per_100=corrections, **outcome) if halves else None
            )
            run.job.result = {"version": version and version.number, **outcome}
    except BaseException:
        for row in halves.values():
            if not TrainedModel.objects.filter(folder=row.folder).exists():
                model_files.delete(row.folder)
        raise


def _fit(run: Run, sessions: list[corpus.Stored], codes: ProjectCodes, present: Loaded) -> training.Trained:
    project, params = run.job.project, run.job.params
    choices: dict[str, Any] = {
        task: kind(**params[task]) if isinstance(params[task], dict) else params[task]
        for task, kind in SETTINGS.items()
    }
    snapshots = {pk for stored in sessions for pk in stored.snapshot_ids}
    with vector_files.local(project) as vectors:
        return training.train(
            [stored.value for stored in sessions],
            freshness.study_of(project, codes),
            choices["segmenter"],
            choices["tagger"],
            present=Present(
                present.models.get("segmenter"),
                present.models.get("tagger"),
                present.renamed(codes),
                _learned_by(present.halves, sessions),
                outdated=any(set(half.snapshot_ids) != snapshots for half in present.halves),
            ),
            encoder=params.get("encoder", settings.ENCODER),
            seed=params["seed"],
            vectors=vectors,
            progress=run.progress,
        )


def _learned_by(halves: list[TrainedModel], sessions: list[corpus.Stored]) -> set[str]:
    """Their names. A copy in another project has the same fingerprint, and a corrected one the same id."""
    fingerprints = {fingerprint for half in halves for fingerprint in half.fingerprints}
    ids = {pk for half in halves for pk in half.session_ids}
    return {s.value.id for s in sessions if s.row.fingerprint in fingerprints or s.row.pk in ids}


def _without_session_names(contests: Mapping[str, Contest]) -> dict[str, Any]:
    """With how many sessions were held out in their place, so that an erasure has nothing to find here."""
    return {
        task: {
            **contest,
            "entrants": [
                {**entrant, "scores": {**entrant["scores"], "sessions": len(entrant["scores"]["sessions"])}}
                for entrant in contest["entrants"]
            ],
        }
        for task, contest in contests.items()
    }


def experiment(run: Run) -> None:
    project, row = run.job.project, run.job.experiment
    codes = ProjectCodes(project.pk)
    sessions = [stored.value for stored in corpus.training_set(project, codes)]
    plan, study = Plan.from_json(row.plan), freshness.study_of(project, codes)
    with vector_files.local(project) as vectors:
        row.result = runner.run(plan, sessions, study, vectors=vectors, progress=run.progress)
    with run.finishing():
        row.save()


def evaluate(run: Run) -> None:
    """Score another project's version here, on the sessions that it did not learn from."""
    project = run.job.project
    version = ModelVersion.objects.filter(pk=run.job.params["version"]).first()
    if version is None:
        raise UserError("That model's project has been deleted.")
    codes = ProjectCodes(project.pk)
    halves = version.halves
    everything = corpus.training_set(project, codes)
    seen = _learned_by(halves, everything)
    sessions = [stored.value for stored in everything if stored.value.id not in seen]
    if not sessions:
        raise UserError("That model learned from every coded session here, so none can give it a fair score.")
    usable = [h for h in halves if h.task == TrainedModel.Task.SEGMENTER or h.code_ids.keys() & codes.roles]
    if not usable:
        raise UserError("That version is only a tagger, and the two projects have no code in common.")
    models: dict[str, Any] = {half.task: model_files.load(half.folder) for half in usable}
    scores = evaluation.evaluate(
        sessions, codes.roles, models.get("segmenter"), models.get("tagger"), progress=run.progress
    )
    with run.finishing():
        run.job.result = {
            "scores": scores,
            "left_out": len(everything) - len(sessions),
            "corrections_per_100": scores["corrections_per_100"] if len(usable) == 2 else None,
        }

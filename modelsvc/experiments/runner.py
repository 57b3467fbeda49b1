"""Running an experiment: each row is trained and scored on the same folds."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np

from modelsvc.corpus import Session
from modelsvc.errors import UserError
from modelsvc.evaluation import Verdict, code_scores, judge
from modelsvc.examples import Example, all_passages, examples_of, is_own_work
from modelsvc.experiments.intervals import Samples, boundary_samples, code_samples, estimate, thinned_curve
from modelsvc.experiments.plan import Plan
from modelsvc.experiments.results import COLUMNS, MAIN_SCORE, LearningCurve, LearningPoint, Result, Row
from modelsvc.fitting import check_vectors_supplied, effort, fit_model, fitting_for, usable
from modelsvc.methods import Settings, TaggerSettings
from modelsvc.pacing import divide, labelled
from modelsvc.progress import Progress, silent
from modelsvc.segmenters.threshold import pooled, predict_outcomes
from modelsvc.splitting import Fold, holding_out, least_flattering, shuffled
from modelsvc.study import Study

# The learning curve's points before the last, as shares of the training sessions.
CURVE_SHARES = (1 / 8, 1 / 4, 1 / 2)
# A gain from doubling the sessions that is smaller than this is not worth the coding.
WORTHWHILE_GAIN = 0.02
# With fewer sessions, a flat curve more likely means that learning has not begun than that it is over.
FEWEST_TO_LEVEL_OFF = 8


def run(
    plan: Plan,
    sessions: Sequence[Session],
    study: Study,
    *,
    vectors: Path | None = None,
    progress: Progress = silent,
) -> Result:
    progress(0, "Reading the sessions")
    experiment = Experiment(plan, sessions, study, vectors)
    settings, folds = plan.rows(), experiment.folds
    efforts = [experiment.effort(each, folds) for each in settings]
    smaller = experiment.smaller_folds() if plan.learning_curve else []
    *reports, last = divide(
        progress, *efforts, sum(experiment.effort(settings[-1], each) for each in smaller)
    )
    scored = [
        experiment.score(each, folds, labelled(report, f"Row {number} of {len(settings)}: {each.label}"))
        for number, (each, report) in enumerate(zip(settings, reports, strict=True), 1)
    ]
    best = int(np.argmax([samples[0] for _, samples in scored]))
    curve = None
    if plan.learning_curve:
        curve = experiment.learning_curve(
            settings[best], scored[best][1], labelled(last, "The learning curve")
        )
    progress(1, "Finished")
    return Result(
        plan=asdict(plan),
        design=experiment.design(),
        sessions=sorted(example.session.id for fold in folds for example in fold.test),
        rows=[row for row, _ in scored],
        best=best,
        learning_curve=curve,
    )


class Experiment:
    def __init__(self, plan: Plan, sessions: Sequence[Session], study: Study, vectors: Path | None) -> None:
        self.plan, self.study, self.vectors = plan, study, vectors
        check_vectors_supplied(plan.rows(), vectors)
        examples = usable(plan.rows()[0], shuffled(examples_of(sessions), plan.seed))
        self.folds = _fixed_fold(plan, examples) if plan.test_sessions else _rotating_folds(plan, examples)
        scored = all_passages(example for fold in self.folds for example in fold.test)
        if plan.task == "segmenter" and not any(passage.cuts[0] for passage in scored):
            raise UserError(
                "No scored session has a split message, so there are no boundaries to compare segmenters on."
            )

    def design(self) -> str:
        train, test = len(self.folds[0].train), len(self.folds[0].test)
        if self.plan.test_sessions:
            design = f"Trained on {train:,} of {train + test:,} sessions, and scored on the rest."
        else:
            design = f"{len(self.folds)}-fold cross-validation over {train + test:,} sessions."
            if (scored := sum(len(fold.test) for fold in self.folds)) < train + test:
                design += f" Only the {scored:,} that were coded unassisted or adjudicated were scored."
        if assisted := sum(not is_own_work(each.codings[0]) for fold in self.folds for each in fold.test):
            design += f" Coders began {assisted:,} from proposals, which flatters models like the proposer."
        return design

    def effort(self, settings: Settings, folds: Sequence[Fold]) -> float:
        return sum(effort(settings, fold.train) for fold in folds)

    def score(self, settings: Settings, folds: Sequence[Fold], progress: Progress) -> tuple[Row, np.ndarray]:
        """The row, and the samples of its main score."""
        row = Row(
            label=settings.label, settings=asdict(settings), scores={}, curve={"recall": [], "precision": []}
        )
        fill = self._score_taggers if isinstance(settings, TaggerSettings) else self._score_segmenters
        samples = fill(row, self._models(settings, folds, progress))
        row["scores"] = {name: estimate(samples[name]) for name in COLUMNS[self.plan.task] if name in samples}
        return row, samples[MAIN_SCORE[self.plan.task]]

    def _models(
        self, settings: Settings, folds: Sequence[Fold], progress: Progress
    ) -> Iterator[tuple[Any, Sequence[Example], Progress]]:
        """Each fold's model, with the sessions to score it on. One is in memory at a time."""
        for fold, report in zip(folds, divide(progress, *[1] * len(folds)), strict=True):
            training, scoring = divide(report, 12 * len(fold.train), len(fold.test))
            fitting = fitting_for(
                settings, fold.train, seed=self.plan.seed, vectors=self.vectors, study=self.study
            )
            yield fit_model(settings, fitting, training), fold.test, scoring

    def _score_segmenters(
        self, row: Row, models: Iterator[tuple[Any, Sequence[Example], Progress]]
    ) -> Samples:
        outcomes, thresholds, ends = [], [], []
        for model, test, progress in models:
            outcomes += predict_outcomes(model, test, progress)
            thresholds += [model.tuned["threshold"]] * len(test)
            ends += [len(example.passages) for example in test]
        actual, chances = pooled(outcomes)
        row["curve"] = thinned_curve(actual, chances, int(actual.sum()))
        return boundary_samples(outcomes, thresholds, ends, self.plan.seed)

    def _score_taggers(self, row: Row, models: Iterator[tuple[Any, Sequence[Example], Progress]]) -> Samples:
        predicted: list[list[Verdict]] = []
        gold: list[list[Verdict]] = []
        for model, test, progress in models:
            first, second = divide(progress, 1, model.settings.reads_tags)
            predicted += judge(model, test, self.study.roles, first)
            if model.settings.reads_tags:
                gold += judge(model, test, self.study.roles, second, gold_context=True)
        verdicts = [verdict for own in predicted for verdict in own]
        scores = code_scores(verdicts)
        row["per_code"], row["confusion"] = scores["per_code"], scores["confusion"]
        right = np.array([wanted == proposed for wanted, proposed, _ in verdicts])
        row["curve"] = thinned_curve(right, np.array([chance for _, _, chance in verdicts]), len(verdicts))
        with_gold = code_samples(gold, self.plan.seed) if gold else {}
        return code_samples(predicted, self.plan.seed) | {
            f"gold_{name}": each for name, each in with_gold.items()
        }

    def smaller_folds(self) -> list[list[Fold]]:
        """The same test sessions, with fewer sessions to train on."""
        most = min(len(fold.train) for fold in self.folds)
        sizes = sorted({ceil(share * most) for share in CURVE_SHARES} - {most})
        return [[replace(fold, train=fold.train[:size]) for fold in self.folds] for size in sizes]

    def learning_curve(self, settings: Settings, full: np.ndarray, progress: Progress) -> LearningCurve:
        smaller = self.smaller_folds()
        reports = divide(progress, *(self.effort(settings, folds) for folds in smaller))
        samples = [self.score(settings, *pair)[1] for pair in zip(smaller, reports, strict=True)] + [full]
        sizes = [min(len(fold.train) for fold in folds) for folds in (*smaller, self.folds)]
        return LearningCurve(
            label=settings.label,
            measure=COLUMNS[self.plan.task][MAIN_SCORE[self.plan.task]],
            points=[
                LearningPoint(sessions=size, score=estimate(own))
                for size, own in zip(sizes, samples, strict=True)
            ],
            answer=would_more_help(sizes, samples),
        )


def would_more_help(sizes: Sequence[int], samples: Sequence[np.ndarray]) -> str:
    """Judged by the last step of the curve, compared on the same resamples of the same test sessions."""
    if len(sizes) < 2:
        return "It is too early to tell: there is only one session to train on."
    gain = estimate(samples[-1] - samples[-2])
    step = f"Going from {sizes[-2]:,} to {sizes[-1]:,} sessions changed the score by {gain['value']:+.3f}"
    if gain["low"] is None or gain["high"] is None:
        return f"It is too early to tell. {step}, but only one session was scored."
    step += f" (95% interval {gain['low']:+.3f} to {gain['high']:+.3f})."
    if gain["low"] > 0 and gain["value"] >= WORTHWHILE_GAIN:
        return f"Yes, more coding should help. {step} Expect somewhat less from doubling them again."
    if sizes[-1] >= FEWEST_TO_LEVEL_OFF and (gain["low"] > 0 or gain["high"] < WORTHWHILE_GAIN):
        return f"More coding is unlikely to help much. {step}"
    return f"It is too early to tell. {step}"


def _rotating_folds(plan: Plan, examples: Sequence[Example]) -> list[Fold]:
    if len(examples) < plan.folds:
        raise UserError(
            f"{plan.folds}-fold cross-validation needs at least {plan.folds} coded sessions, and the "
            f"project has {len(examples)}. Code more sessions, or choose fewer folds."
        )
    own = least_flattering(examples)
    scored = own if len(own) >= plan.folds else examples
    return [holding_out(scored[fold :: plan.folds], examples) for fold in range(plan.folds)]


def _fixed_fold(plan: Plan, examples: Sequence[Example]) -> list[Fold]:
    named = set(plan.test_sessions)
    if missing := sorted(named - {example.session.id for example in examples}):
        raise UserError(f"The test session “{missing[0]}” is not among the project's coded sessions.")
    train = [example for example in examples if example.session.id not in named]
    if not train:
        raise UserError("Every coded session is named as a test session, which leaves none to train on.")
    return [Fold(train, [example for example in examples if example.session.id in named])]

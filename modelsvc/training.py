"""Training a project's models: fit and score on separate sessions, choose, then refit on all of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from modelsvc import contest
from modelsvc.contest import Entry
from modelsvc.corpus import CodeRoles, Session
from modelsvc.errors import UserError
from modelsvc.evaluation import Tally, tally
from modelsvc.examples import examples_of
from modelsvc.fitting import check_vectors_supplied, effort, fit_model, fitting_for, usable
from modelsvc.lineup import Lineup, Present
from modelsvc.methods import DEFAULT_ENCODER, SEGMENTER, TAGGER, SegmenterSettings, TaggerSettings, method_of
from modelsvc.pacing import divide, labelled
from modelsvc.progress import Progress, silent
from modelsvc.protocols import Fitting, Segmenter, Tagger
from modelsvc.scores import Contest, Scores
from modelsvc.splitting import shuffled
from modelsvc.study import Study

_SCORING_SHARE = 0.05


@dataclass(frozen=True, slots=True)
class Trained:
    # None if it was not asked for, or if nothing beat the model in use.
    segmenter: Segmenter | None
    tagger: Tagger | None
    # From before the refit. None if no session could be held out.
    scores: Scores | None
    notes: list[str]
    contests: dict[str, Contest] = field(default_factory=dict)


def train(
    sessions: Sequence[Session],
    study: Study,
    segmenter: SegmenterSettings | Literal["auto"] | None,
    tagger: TaggerSettings | Literal["auto"] | None,
    *,
    present: Present | None = None,
    encoder: str = DEFAULT_ENCODER,
    seed: int = 0,
    vectors: Path | None = None,
    progress: Progress = silent,
) -> Trained:
    """Learn from every coding that the sessions carry; a session's n codings weigh 1/n each.

    `encoder` is the one that `auto` tunes.
    """
    progress(0, "Reading the sessions")
    examples = shuffled(examples_of(sessions), seed)
    if not examples:
        raise UserError("There is nothing to learn from yet. Submit at least one session first.")
    lineup = Lineup(examples, study, {SEGMENTER: segmenter, TAGGER: tagger}, present or Present(), encoder)
    check_vectors_supplied(
        [e.settings for own in lineup.entries.values() for e in own if e.settings], vectors
    )
    trained = _run(lineup, {"seed": seed, "vectors": vectors, "study": study, "shared": {}}, progress)
    progress(1, "Finished")
    return trained


def _run(lineup: Lineup, options: dict[str, Any], progress: Progress) -> Trained:
    """`options` are for every `Fitting`."""
    entries, scored = lineup.entries, lineup.scored
    trials = [
        (half, entry, entry.settings, fold)
        for fold in lineup.design.folds
        for half in scored
        for entry in entries[half]
        if entry.settings
    ]
    efforts = [effort(settings, fold.train) for _, _, settings, fold in trials]
    refits = [
        max(effort(e.settings, lineup.examples) if e.settings else 0 for e in own) for own in entries.values()
    ]
    trying, scoring, refitting = divide(progress, sum(efforts), sum(efforts) * _SCORING_SHARE, sum(refits))
    for (half, entry, settings, fold), report in zip(trials, divide(trying, *efforts), strict=True):
        fitting = fitting_for(settings, fold.train, **options)
        label = f"Trying a {half}: {method_of(settings).title}"
        entry.models.append(fit_model(settings, fitting, labelled(report, label)))
    _score(lineup, options["study"].roles, labelled(scoring, "Scoring on held-out sessions"))
    best = {half: contest.ranked(own)[0] for half, own in entries.items()}
    models = {
        half: _refit(lineup, half, entry, options, labelled(report, f"Training the {half} on all sessions"))
        for (half, entry), report in zip(best.items(), divide(refitting, *refits), strict=True)
    }
    outcome = best[scored[0]].tally if scored else None
    if outcome and TAGGER not in scored:
        # Any codes in it are those of the tagger in use, which may have learned from these sessions.
        outcome = replace(outcome, verdicts=(), recodes=0)
    return Trained(
        models.get(SEGMENTER),
        models.get(TAGGER),
        outcome.scores() if outcome else None,
        list(dict.fromkeys(lineup.notes)),
        {
            half: contest.report(entries[half], lineup.design.basis)
            for half in lineup.contested
            if half in scored
        },
    )


def _score(lineup: Lineup, codes: CodeRoles, progress: Progress) -> None:
    """Taggers first, on the coders' boundaries. Then each segmenter, beside the best of them."""
    folds, entries = lineup.design.folds, {half: lineup.entries[half] for half in lineup.scored}
    reports = iter(divide(progress, *[1] * len(folds) * sum(map(len, entries.values()))))

    def tallied(segmenters: Sequence[Any], taggers: Sequence[Any]) -> Tally:
        pairs = zip(folds, segmenters, taggers, strict=True)
        return sum((tally(fold.test, codes, s, t, next(reports)) for fold, s, t in pairs), Tally())

    taggers = [lineup.in_use.get(TAGGER)] * len(folds)
    if TAGGER in entries:
        for entry in entries[TAGGER]:
            entry.tally = tallied([None] * len(folds), entry.models)
        taggers = contest.ranked(entries[TAGGER])[0].models
    for entry in entries.get(SEGMENTER, ()):
        entry.tally = tallied(entry.models, taggers)


def _refit(lineup: Lineup, half: str, entry: Entry, options: dict[str, Any], progress: Progress) -> Any:
    # What won in its place was its method on today's codings, which the old weights may not reflect.
    if not entry.settings or (entry.present and not lineup.present.outdated):
        lineup.notes.append(f"No new {half} beat the one in use, which stays.")
        return None
    fitting = Fitting(usable(entry.settings, lineup.examples), tuned=contest.tuned_in_folds(entry), **options)
    model = fit_model(entry.settings, fitting, progress)
    if half == TAGGER and entry.models:
        model.tuned["temperature"] = contest.temperature_in_folds(
            entry.models, lineup.design.folds, fitting.study.roles
        )
    return model

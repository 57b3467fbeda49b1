"""Training a project's models: fit and score on separate sessions, choose, then refit on all of them."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from modelsvc import contest
from modelsvc.contest import Entry
from modelsvc.corpus import Session
from modelsvc.encoder.locating import EncoderMissing, locate
from modelsvc.errors import UserError
from modelsvc.evaluation import Tally, tally
from modelsvc.examples import Example, examples_of, has_boundaries
from modelsvc.fitting import WHOLE_MESSAGES, check_vectors_supplied, effort, fit_model, fitting_for, usable
from modelsvc.methods import AUTO, DEFAULT_ENCODER, SegmenterSettings, Settings, TaggerSettings, method_of
from modelsvc.pacing import divide, labelled
from modelsvc.progress import Progress, silent
from modelsvc.proposing_models import in_use
from modelsvc.protocols import Fitting, Segmenter, Tagger
from modelsvc.scores import Contest, Scores
from modelsvc.splitting import Design, contest_folds, one_fold, shuffled
from modelsvc.study import Study

SEGMENTER, TAGGER = "segmenter", "tagger"
# What `auto` tries. On a tie the earlier one wins, so the steadiest come first.
CANDIDATES = {
    SEGMENTER: ("quick", "encoder", "whole", "crnn"),
    TAGGER: ("quick", "blend", "encoder", "bilstm"),
}
_KINDS = {SEGMENTER: SegmenterSettings, TAGGER: TaggerSettings}
_SCORING_SHARE = 0.05


@dataclass(frozen=True, slots=True)
class Present:
    """The trained version in use. Starters stand in for a half that it lacks."""

    segmenter: Segmenter | None = None
    tagger: Tagger | None = None
    # Today's code for each of the tagger's labels.
    renamed: Mapping[str, str] | None = None
    # The ids of the sessions that they learned from.
    seen: Collection[str] = ()
    # Whether the codings differ from those that they learned from.
    outdated: bool = False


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
    run = _Run(examples, study, present or Present(), {"seed": seed, "vectors": vectors, "study": study})
    run.enter({SEGMENTER: segmenter, TAGGER: tagger}, encoder)
    check_vectors_supplied([e.settings for own in run.entries.values() for e in own if e.settings], vectors)
    trained = run.finish(progress)
    progress(1, "Finished")
    return trained


class _Run:
    def __init__(
        self, examples: list[Example], study: Study, present: Present, options: dict[str, Any]
    ) -> None:
        self.examples, self.study, self.present, self.options = examples, study, present, options
        self.notes: list[str] = []
        self.entries: dict[str, list[Entry]] = {}
        # The halves that `auto` chooses, and those that the held-out sessions can score.
        self.contested: list[str] = []
        self.scored: list[str] = []
        self.design = Design([])
        self.in_use: dict[str, Any] = {}

    def enter(self, asked: dict[str, Any], encoder: str) -> None:
        coded = [example for example in self.examples if example.has_codes]
        if asked[TAGGER] and not coded:
            asked[TAGGER] = None
            self.notes.append("No tagger was trained, because the sessions have boundaries but no codes.")
        self.contested = [half for half, settings in asked.items() if settings == AUTO]
        asked = {half: settings for half, settings in asked.items() if settings}
        self.design = self._design(coded if TAGGER in asked else self.examples)
        self.scored = list(asked) if self.design.folds else []
        # Only coded sessions can score a tagger. If none can be spared, a parse may score the segmenter.
        if not self.scored and SEGMENTER in asked:
            self.design = self._design(self.examples)
            self.scored = [SEGMENTER] if self.design.folds else []
        if self.contested:
            now = in_use(
                self.study, self.present.segmenter, self.present.tagger, renamed=self.present.renamed
            )
            self.in_use = {SEGMENTER: now.segmenter, TAGGER: now.tagger}
        for half, settings in asked.items():
            rivals = list(self._candidates(half, encoder)) if settings == AUTO else [settings]
            if half == SEGMENTER and rivals != [WHOLE_MESSAGES] and not has_boundaries(self.examples):
                rivals = [WHOLE_MESSAGES]
                self.notes.append("No coding splits a message, so the segmenter proposes whole messages.")
            self.entries[half] = [Entry(each.label, each) for each in rivals]
            if settings == AUTO:
                self._enter_present(half)
        self.notes = list(dict.fromkeys(self.notes))

    def _design(self, scorable: Sequence[Example]) -> Design:
        if self.contested:
            return contest_folds(self.examples, scorable, self.present.seen)
        return one_fold(self.examples, scorable)

    def _candidates(self, half: str, encoder: str) -> Iterator[Settings]:
        for method in CANDIDATES[half]:
            settings = _KINDS[half](method=method)
            if method_of(settings).uses == ("encoder",):
                try:
                    locate(encoder)
                except EncoderMissing as error:
                    self.notes.append(str(error))
                    continue
                settings = _KINDS[half](method=method, encoder=encoder)
            yield settings

    def _enter_present(self, half: str) -> None:
        trained, entries = getattr(self.present, half), self.entries[half]
        if half not in self.scored:
            self.notes.append("There is too little coding to compare models on.")
            entries[:] = [Entry("", None, present=True)] if trained else entries[:1]
        elif trained and not self.design.unseen:
            entries[:] = [entry for entry in entries if entry.settings != trained.settings]
            entries.append(Entry(trained.settings.label, trained.settings, present=True))
        elif model := self.in_use[half]:
            title = trained.settings.label if trained else "Before any training"
            entries.append(Entry(title, None, present=True, models=[model] * len(self.design.folds)))

    def finish(self, progress: Progress) -> Trained:
        trials = [
            (half, entry, entry.settings, fold)
            for fold in self.design.folds
            for half in self.scored
            for entry in self.entries[half]
            if entry.settings
        ]
        efforts = [effort(settings, fold.train) for _, _, settings, fold in trials]
        refits = [
            max(effort(e.settings, self.examples) if e.settings else 0 for e in own)
            for own in self.entries.values()
        ]
        trying, scoring, refitting = divide(
            progress, sum(efforts), sum(efforts) * _SCORING_SHARE, sum(refits)
        )
        shared: dict[object, Any] = {}
        for (half, entry, settings, fold), report in zip(trials, divide(trying, *efforts), strict=True):
            fitting = fitting_for(settings, fold.train, shared=shared, **self.options)
            label = f"Trying a {half}: {method_of(settings).title}"
            entry.models.append(fit_model(settings, fitting, labelled(report, label)))
        self._score(labelled(scoring, "Scoring on held-out sessions"))

        best = {half: contest.ranked(entries)[0] for half, entries in self.entries.items()}
        models = {
            half: self._refit(half, entry, shared, labelled(report, f"Training the {half} on all sessions"))
            for (half, entry), report in zip(best.items(), divide(refitting, *refits), strict=True)
        }
        return Trained(
            models.get(SEGMENTER),
            models.get(TAGGER),
            best[self.scored[0]].tally.scores() if self.scored else None,
            self.notes,
            {
                h: contest.report(self.entries[h], self.design.basis)
                for h in self.contested
                if h in self.scored
            },
        )

    def _score(self, progress: Progress) -> None:
        """Taggers first, on the coders' boundaries. Then each segmenter, beside the best of them."""
        folds, codes = self.design.folds, self.study.roles
        reports = iter(
            divide(progress, *[1] * len(folds) * sum(len(self.entries[half]) for half in self.scored))
        )

        def tallied(segmenters: Sequence[Any], taggers: Sequence[Any]) -> Tally:
            pairs = zip(folds, segmenters, taggers, strict=True)
            return sum((tally(fold.test, codes, s, t, next(reports)) for fold, s, t in pairs), Tally())

        taggers = [self.in_use.get(TAGGER)] * len(folds)
        if TAGGER in self.scored:
            for entry in self.entries[TAGGER]:
                entry.tally = tallied([None] * len(folds), entry.models)
            taggers = contest.ranked(self.entries[TAGGER])[0].models
        if SEGMENTER in self.scored:
            for entry in self.entries[SEGMENTER]:
                entry.tally = tallied(entry.models, taggers)

    def _refit(self, half: str, entry: Entry, shared: dict[object, Any], progress: Progress) -> Any:
        # What won in its place was its method on today's codings, which the old weights may not reflect.
        if not entry.settings or (entry.present and not self.present.outdated):
            self.notes.append(f"No new {half} beat the one in use, which stays.")
            return None
        everything = usable(entry.settings, self.examples)
        fitting = Fitting(everything, tuned=contest.tuned_in_folds(entry), shared=shared, **self.options)
        model = fit_model(entry.settings, fitting, progress)
        if half == TAGGER and entry.models:
            model.tuned["temperature"] = contest.temperature_in_folds(
                entry, self.design.folds, self.study.roles
            )
        return model

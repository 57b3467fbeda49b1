"""Designing a training: which models take part for each half of a version, and on which folds."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from modelsvc.contest import Entry
from modelsvc.encoder.locating import EncoderMissing, locate
from modelsvc.examples import Example, has_boundaries
from modelsvc.fitting import WHOLE_MESSAGES
from modelsvc.methods import AUTO, CANDIDATES, SEGMENTER, SETTINGS, TAGGER, Settings, method_of
from modelsvc.proposing_models import in_use
from modelsvc.protocols import Segmenter, Tagger
from modelsvc.splitting import Design, contest_folds, one_fold
from modelsvc.study import Study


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


class Lineup:
    def __init__(
        self, examples: Sequence[Example], study: Study, asked: dict[str, Any], present: Present, encoder: str
    ) -> None:
        """`asked` has each half's settings, AUTO or None."""
        self.examples, self.present, self.encoder = examples, present, encoder
        self.notes: list[str] = []
        coded = [example for example in examples if example.has_codes]
        if asked[TAGGER] and not coded:
            self.notes.append("No tagger was trained, because the sessions have boundaries but no codes.")
        asked = {half: settings for half, settings in asked.items() if settings and (coded or half != TAGGER)}
        # The halves that `auto` chooses, and those that the held-out sessions can score.
        self.contested = [half for half, settings in asked.items() if settings == AUTO]
        self.design = self._design(coded if TAGGER in asked else examples)
        self.scored = list(asked) if self.design.folds else []
        # Only coded sessions can score a tagger. If none can be spared, a parse may score the segmenter.
        if not self.scored and SEGMENTER in asked:
            self.design = self._design(examples)
            self.scored = [SEGMENTER] if self.design.folds else []
        self.in_use: dict[str, Any] = {}
        if self.contested:
            now = in_use(study, present.segmenter, present.tagger, renamed=present.renamed)
            self.in_use = {SEGMENTER: now.segmenter, TAGGER: now.tagger}
        self.entries = {half: self._entries(half, settings) for half, settings in asked.items()}

    def _design(self, scorable: Sequence[Example]) -> Design:
        if self.contested:
            return contest_folds(self.examples, scorable, self.present.seen)
        return one_fold(self.examples, scorable)

    def _entries(self, half: str, asked: Any) -> list[Entry]:
        rivals = list(self._candidates(half)) if asked == AUTO else [asked]
        if half == SEGMENTER and rivals != [WHOLE_MESSAGES] and not has_boundaries(self.examples):
            rivals = [WHOLE_MESSAGES]
            self.notes.append("No coding splits a message, so the segmenter proposes whole messages.")
        entries = [Entry(each.label, each) for each in rivals]
        return self._with_present(half, entries) if asked == AUTO else entries

    def _candidates(self, half: str) -> Iterator[Settings]:
        for method in CANDIDATES[half]:
            settings = SETTINGS[half](method=method)
            if method_of(settings).uses == ("encoder",):
                try:
                    locate(self.encoder)
                except EncoderMissing as error:
                    self.notes.append(str(error))
                    continue
                settings = SETTINGS[half](method=method, encoder=self.encoder)
            yield settings

    def _with_present(self, half: str, entries: list[Entry]) -> list[Entry]:
        trained = getattr(self.present, half)
        if half not in self.scored:
            self.notes.append("There is too little coding to compare models on.")
            return [Entry("", None, present=True)] if trained else entries[:1]
        if trained and not self.design.unseen:
            others = [entry for entry in entries if entry.settings != trained.settings]
            return [*others, Entry(trained.settings.label, trained.settings, present=True)]
        if model := self.in_use[half]:
            title = trained.settings.label if trained else "Before any training"
            return [*entries, Entry(title, None, present=True, models=[model] * len(self.design.folds))]
        return entries

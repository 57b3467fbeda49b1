"""Trying the entrants for one half of a version on the same folds, and finding the best."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import median
from typing import Any

import numpy as np

from modelsvc.corpus import CodeRoles
from modelsvc.evaluation import Tally
from modelsvc.methods import Settings
from modelsvc.progress import silent
from modelsvc.protocols import Tagger
from modelsvc.scores import Contest, Entrant
from modelsvc.splitting import Fold
from modelsvc.taggers.ranking import choose_temperature, utterances_of


@dataclass(eq=False)
class Entry:
    title: str
    # None for the model in use, when it takes part as it is.
    settings: Settings | None
    present: bool = False
    # Its model for each fold.
    models: list[Any] = field(default_factory=list)
    tally: Tally = field(default_factory=Tally)


def ranked(entries: Sequence[Entry]) -> list[Entry]:
    """By the corrections that they leave. The model in use keeps its place on a tie."""
    return sorted(entries, key=lambda entry: (entry.tally.corrections, not entry.present))


def report(entries: Sequence[Entry], basis: str) -> Contest:
    entrants = [
        Entrant(title=entry.title, present=entry.present, won=not place, scores=entry.tally.scores())
        for place, entry in enumerate(ranked(entries))
    ]
    return Contest(basis=basis, entrants=entrants)


def tuned_in_folds(entry: Entry) -> dict[str, float]:
    """What the folds' validation chose, for the refit."""
    chosen = [model.tuned for model in entry.models if model.settings == entry.settings]
    return {name: median(own[name] for own in chosen if name in own) for each in chosen for name in each}


def temperature_in_folds(taggers: Sequence[Tagger], folds: Sequence[Fold], codes: CodeRoles) -> float:
    held_out = []
    for tagger, fold in zip(taggers, folds, strict=True):
        dialogues = [example.dialogues[0] for example in fold.test if example.has_codes]
        chances, wanted = tagger.chances(dialogues, codes, silent), [u.code for u in utterances_of(dialogues)]
        right = np.array(
            [tagger.codes[best] == code for best, code in zip(chances.argmax(1), wanted, strict=True)]
        )
        coded = np.array([code is not None for code in wanted])
        held_out.append((chances[coded], right[coded]))
    return choose_temperature(held_out)

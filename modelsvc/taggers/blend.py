"""The tuned encoder and the quick learner together. They err differently, so the pair beats either."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from modelsvc.corpus import CodeRoles
from modelsvc.examples import Dialogue, Example
from modelsvc.methods import TaggerSettings
from modelsvc.pacing import divide
from modelsvc.progress import Progress
from modelsvc.protocols import Fitting
from modelsvc.taggers import encoder, quick
from modelsvc.taggers.ranking import Ranking, normalised

# Keeps the tuned encoder's file apart from the quick learner's copy of the starter.
TUNED_FILE = "tuned.safetensors.gz"
FLOOR = 1e-3


class BlendTagger(Ranking):
    def __init__(
        self, settings: TaggerSettings, tuned: encoder.EncoderTagger, linear: quick.QuickTagger
    ) -> None:
        self.settings, self.encoder, self.quick = settings, tuned, linear
        self.codes, self.tuned = linear.codes, {}

    def chances(
        self, dialogues: Sequence[Dialogue], codes: CodeRoles, progress: Progress, *, given: bool = False
    ) -> np.ndarray:
        """The geometric mean. The encoder has no view on a code that nobody has used yet."""
        first, second = divide(progress, 2, 1)
        linear, tuned = (
            self.quick.chances(dialogues, codes, first),
            self.encoder.chances(dialogues, codes, second),
        )
        other = linear.copy()
        for column, code in enumerate(self.encoder.codes):
            if code in self.codes:
                other[:, self.codes.index(code)] = tuned[:, column]
        return normalised(np.sqrt(linear * (other + FLOOR)))

    def save(self, folder: Path) -> dict[str, Any]:
        return {"encoder": self.encoder.save(folder, TUNED_FILE), "quick": self.quick.save(folder)}


def effort(settings: TaggerSettings, examples: Sequence[Example]) -> float:
    return encoder.effort(settings, examples) + quick.effort(settings, examples)


def fit(settings: TaggerSettings, fitting: Fitting, progress: Progress) -> BlendTagger:
    first, second = divide(progress, *(part.effort(settings, fitting.train) for part in (encoder, quick)))
    return BlendTagger(settings, encoder.fit(settings, fitting, first), quick.fit(settings, fitting, second))


def restore(settings: TaggerSettings, state: dict[str, Any], folder: Path) -> BlendTagger:
    tuned = encoder.restore(settings, state["encoder"], folder)
    return BlendTagger(settings, tuned, quick.restore(settings, state["quick"], folder))

"""A tagger that learned other names than the project's: a starter, or one from before a renaming."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from modelsvc.corpus import CodeRoles
from modelsvc.examples import Dialogue
from modelsvc.progress import Progress
from modelsvc.protocols import Tagger
from modelsvc.taggers.ranking import Ranking, normalised, temperature_of, tempered, utterances_of

# For each of a tagger's labels, the codes that share its chance.
Meanings = Mapping[str, Sequence[str]]


class Renamed(Ranking):
    def __init__(self, inner: Tagger, meanings: Meanings) -> None:
        self.inner, self.meanings, self.settings = inner, meanings, inner.settings
        self.codes = tuple(dict.fromkeys(code for own in meanings.values() for code in own))
        self.tuned = {}
        shares = [[code in meanings.get(label, ()) for code in self.codes] for label in inner.codes]
        self._shares = normalised(np.array(shares, dtype=np.float32))

    def chances(
        self, dialogues: Sequence[Dialogue], codes: CodeRoles, progress: Progress, *, given: bool = False
    ) -> np.ndarray:
        roles = {label: {codes[c] for c in own if c in codes} for label, own in self.meanings.items()}
        labels = {label: own.pop() if len(own) == 1 else None for label, own in roles.items() if own}
        shares = self._shared_out(dialogues, labels, progress, given)
        return normalised(shares * self.allowed(utterances_of(dialogues), codes))

    def unscaled(self, dialogues: Sequence[Dialogue], progress: Progress) -> np.ndarray:
        """A row falls short of 1 by the chance of the labels that stand for no code."""
        return self._shared_out(dialogues, dict.fromkeys(self.inner.codes), progress, given=False)

    def _shared_out(
        self, dialogues: Sequence[Dialogue], labels: CodeRoles, progress: Progress, given: bool
    ) -> np.ndarray:
        if given:
            dialogues = [dialogue.recoded(self._label_of) for dialogue in dialogues]
        inner = tempered(
            self.inner.chances(dialogues, labels, progress, given=given), temperature_of(self.inner)
        )
        return inner @ self._shares

    def _label_of(self, code: str | None) -> str | None:
        return next((label for label, own in self.meanings.items() if code in own), None)

    def save(self, folder: Path) -> dict[str, Any]:
        return {"inner": self.inner.save(folder), "tuned": self.inner.tuned, "meanings": self.meanings}

"""From a tagger's chances to the calibrated top three that a coder sees."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import islice

import numpy as np

from modelsvc.corpus import CodeRoles, role_allows
from modelsvc.examples import Dialogue, Utterance
from modelsvc.progress import Progress
from modelsvc.protocols import LIKELIEST, Likeliest

# With fewer held-out segments than this, a temperature would be chosen by noise.
ENOUGH_TO_CALIBRATE = 30
_TEMPERATURES = np.geomspace(0.4, 5, 61)


class Ranking(ABC):
    codes: tuple[str, ...]
    tuned: dict[str, float]

    @abstractmethod
    def chances(
        self, dialogues: Sequence[Dialogue], codes: CodeRoles, progress: Progress, *, given: bool = False
    ) -> np.ndarray: ...

    def tag(
        self, dialogues: Sequence[Dialogue], codes: CodeRoles, progress: Progress, *, given: bool = False
    ) -> list[list[Likeliest]]:
        if not self.codes or not any(dialogue.utterances for dialogue in dialogues):
            return [[() for _ in dialogue.utterances] for dialogue in dialogues]
        chances = tempered(self.chances(dialogues, codes, progress, given=given), temperature_of(self))
        best = np.argsort(-chances, axis=1, kind="stable")[:, :LIKELIEST]
        shown = np.take_along_axis(chances, best, 1)
        ranked = (
            tuple(
                (self.codes[code], round(chance, 4)) for code, chance in zip(*row, strict=True) if chance > 0
            )
            for row in zip(best.tolist(), shown.tolist(), strict=True)
        )
        return [list(islice(ranked, len(dialogue.utterances))) for dialogue in dialogues]

    def allowed(self, utterances: Sequence[Utterance], codes: CodeRoles) -> np.ndarray:
        return allowed(self.codes, utterances, codes)


def allowed(labels: Sequence[str], utterances: Sequence[Utterance], codes: CodeRoles) -> np.ndarray:
    """(utterances, labels): whether the label is among the codes, and open to the speaker's role."""
    roles = list(dict.fromkeys(utterance.role for utterance in utterances))
    by_role = [[c in codes and role_allows(codes[c], role) for c in labels] for role in roles]
    return np.array(by_role, dtype=bool)[[roles.index(utterance.role) for utterance in utterances]]


def utterances_of(dialogues: Sequence[Dialogue]) -> list[Utterance]:
    return [utterance for dialogue in dialogues for utterance in dialogue.utterances]


def normalised(weights: np.ndarray) -> np.ndarray:
    """Each row sums to 1, or stays all 0."""
    return weights / np.maximum(weights.sum(1, keepdims=True), np.finfo(np.float32).tiny)


def softmax(logits: np.ndarray, open_to: np.ndarray) -> np.ndarray:
    masked = np.where(open_to, logits, -1e9)
    return normalised(np.exp(masked - masked.max(1, keepdims=True)) * open_to)


def temperature_of(model: object) -> float:
    return float(getattr(model, "tuned", {}).get("temperature", 1.0))


def tempered(chances: np.ndarray, temperature: float) -> np.ndarray:
    return chances if temperature == 1 else normalised(chances ** (1 / temperature))


def choose_temperature(held_out: Sequence[tuple[np.ndarray, np.ndarray]]) -> float:
    """From pairs of chances and whether each best code was right: the one that makes those likeliest."""
    right = np.concatenate([own for _, own in held_out])
    if len(right) < ENOUGH_TO_CALIBRATE:
        return 1.0

    def surprise(temperature: float) -> float:
        sure = np.concatenate([tempered(chances, temperature).max(1) for chances, _ in held_out])
        return float(-np.log(np.where(right, sure, 1 - sure).clip(1e-6)).sum())

    return round(float(min(_TEMPERATURES, key=surprise)), 3)

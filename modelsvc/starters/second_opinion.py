"""A linear model that votes beside a starter's code head.

A network tuned on a few thousand turns is erratic. This one reads the untuned encoder, and errs differently.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from modelsvc.corpus import ROLES, CodeRoles
from modelsvc.cues import common_cues, cue_matrix, word_cues
from modelsvc.encoder.sentences import meanings
from modelsvc.examples import Dialogue
from modelsvc.linear import Blocks, fit_offsets, product
from modelsvc.pacing import divide
from modelsvc.progress import Progress, silent
from modelsvc.protocols import Tagger
from modelsvc.taggers.ranking import Ranking, softmax, utterances_of

# How far each is trusted: the segment's meaning, the one before's, that of the speaker's others nearby, its
# words, its speaker's role, and how late in the session that role says it.
TRUST = [1.7, 0.7, 1.0, 1.7, 3.0, 1.0]
NEARBY = 6
FLOOR = 1e-4


def _blocks(dialogues: Sequence[Dialogue], cues: dict[str, float], progress: Progress) -> Blocks:
    utterances = utterances_of(dialogues)
    own = meanings([utterance.text for utterance in utterances], progress)
    sessions = np.repeat(np.arange(len(dialogues)), [len(dialogue.utterances) for dialogue in dialogues])
    speakers = np.array([utterance.speaker for utterance in utterances])
    before, nearby = np.zeros_like(own), np.zeros_like(own)
    before[1:] = own[:-1] * (sessions[1:] == sessions[:-1])[:, None]
    for step in range(1, NEARBY + 1):
        alike = ((sessions[step:] == sessions[:-step]) & (speakers[step:] == speakers[:-step]))[:, None]
        nearby[step:] += own[:-step] * alike / NEARBY
        nearby[:-step] += own[step:] * alike / NEARBY
    roles = np.array([[utterance.role == role for role in ROLES] for utterance in utterances], np.float32)
    late = np.concatenate([(np.arange(n) + 0.5) / n - 0.5 for n in np.bincount(sessions)], dtype=np.float32)
    blocks = [own, before, nearby, cue_matrix(map(word_cues, utterances), cues), roles, roles * late[:, None]]
    return [block * trust for block, trust in zip(blocks, TRUST, strict=True)]


def learn(dialogues: Sequence[Dialogue], labels: Sequence[str], lifts: np.ndarray) -> dict[str, Any]:
    """As JSON values. Its logits come out higher by `lifts` than the data alone would have them."""
    utterances = utterances_of(dialogues)
    cues = common_cues([word_cues(utterance) for utterance in utterances])
    coded = np.array([utterance.code is not None for utterance in utterances])
    wanted = np.array([labels.index(utterance.code) for utterance in utterances if utterance.code])
    prior = np.tile(-lifts.astype(np.float32), (len(wanted), 1))
    blocks = [block[coded] for block in _blocks(dialogues, cues, silent)]
    weights = fit_offsets(blocks, prior, wanted, np.ones(len(wanted), np.float32), silent)
    return {"cues": cues, "weights": weights.astype(float).round(2).tolist()}


class Seconded(Ranking):
    def __init__(self, first: Tagger, opinion: dict[str, Any]) -> None:
        self.first, self.cues, self.weights = first, opinion["cues"], np.array(opinion["weights"], np.float32)
        self.settings, self.codes, self.tuned = first.settings, first.codes, {}

    def chances(
        self, dialogues: Sequence[Dialogue], codes: CodeRoles, progress: Progress, *, given: bool = False
    ) -> np.ndarray:
        reading, weighing = divide(progress, 1, 1)
        first = np.log(self.first.chances(dialogues, codes, reading) + FLOOR)
        second = product(_blocks(dialogues, self.cues, weighing), self.weights)
        return softmax((first + second) / 2, self.allowed(utterances_of(dialogues), codes))

    def save(self, folder: Path) -> dict[str, Any]:
        return self.first.save(folder) | {"opinion": {"cues": self.cues, "weights": self.weights.tolist()}}

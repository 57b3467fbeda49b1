"""The quick learner's tagger: a linear model over frozen features, on top of whatever tagger came before.

A code's definition and examples count as its first coded segments.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from safetensors.numpy import load_file, save_file

from modelsvc.corpus import ROLES, CodeRoles, Message
from modelsvc.cues import common_cues, cue_matrix, word_cues
from modelsvc.examples import Dialogue, Example, Utterance, dialogue_of_turns, token_estimate
from modelsvc.linear import Blocks, fit_offsets, product
from modelsvc.methods import TaggerSettings
from modelsvc.pacing import divide
from modelsvc.progress import Progress, silent
from modelsvc.protocols import Fitting, Tagger
from modelsvc.starters import catalogue, loading
from modelsvc.starters.suiting import as_proposed, suited
from modelsvc.study import CodeText, Study
from modelsvc.taggers.ranking import Ranking, allowed, softmax, temperature_of, tempered, utterances_of
from modelsvc.taggers.renamed import Renamed

if TYPE_CHECKING:
    from modelsvc.encoder.reader import Reader

FILE = "quick.safetensors"
# How far each kind of feature is trusted: what the starter's heads read, the segment's states in context,
# its meaning, its words, its speaker's role, and a constant.
TRUST = np.array([3.5, 3.5, 2.5, 1.5, 3.0, 1.5], np.float32)
# On top of a tagger that already knows most of the codes, everything is trusted this much less.
TRUST_ON_TOP, MOST = 0.3, 0.9
# On top of any tagger, a description counts as this share of a segment. More would make all codes as common.
DESCRIPTION_ON_TOP = 0.05
# Logits for each unit of likeness between a segment and a code's definition and examples.
LIKENESS = 10.0
# The chance that an earlier tagger is taken to give a code that it does not know, and the least for any.
UNKNOWN_CHANCE, LEAST_CHANCE = 0.01, 1e-4
# With a few sessions it is too sure of itself. A training replaces this with what its held-out sessions say.
TEMPERATURE = 1.3


@dataclass(frozen=True, slots=True)
class Senses:
    """What it knows of a segment before any learning."""

    earlier: Tagger | None
    # None without the encoder, when it has only the words to go on.
    reader: "Reader | None"

    def dense(self, dialogues: Sequence[Dialogue], progress: Progress) -> list[np.ndarray]:
        if not self.reader:
            return []
        from modelsvc.encoder.network import SEGMENT_SIZE
        from modelsvc.encoder.sentences import meanings
        from modelsvc.taggers.encoder import segment_vectors

        reading, embedding = divide(progress, 1, 1)
        vectors = np.concatenate(
            [own.cpu().numpy() for own in segment_vectors(self.reader, dialogues, reading)]
        )
        blocks = [
            block / np.linalg.norm(block, axis=1, keepdims=True)
            for block in np.hsplit(vectors, [SEGMENT_SIZE])
        ]
        return [*blocks, meanings([utterance.text for utterance in utterances_of(dialogues)], embedding)]


class QuickTagger(Ranking):
    def __init__(
        self, senses: Senses, codes: Sequence[str], cues: dict[str, float], arrays: dict[str, np.ndarray]
    ) -> None:
        self.senses, self.codes, self.cues, self.arrays = senses, tuple(codes), cues, arrays
        self.settings, self.tuned = TaggerSettings(method="quick"), {}

    def chances(
        self, dialogues: Sequence[Dialogue], codes: CodeRoles, progress: Progress, *, given: bool = False
    ) -> np.ndarray:
        utterances, dense = utterances_of(dialogues), self.senses.dense(dialogues, progress)
        logits = self.prior(dialogues, dense, codes) + product(
            self.blocks(utterances, dense), self.arrays["weights"]
        )
        return softmax(logits, self.allowed(utterances, codes))

    def blocks(self, utterances: Sequence[Utterance], dense: Sequence[np.ndarray]) -> Blocks:
        centred = [block - self.arrays[f"centre{index}"] for index, block in enumerate(dense)]
        blocks = [
            *centred,
            cue_matrix(map(word_cues, utterances), self.cues),
            np.array([[u.role == role for role in ROLES] for u in utterances], np.float32),
            np.ones((len(utterances), 1), np.float32),
        ]
        return [
            block * trust for block, trust in zip(blocks, self.arrays["trust"][-len(blocks) :], strict=True)
        ]

    def prior(
        self, dialogues: Sequence[Dialogue], dense: Sequence[np.ndarray], codes: CodeRoles
    ) -> np.ndarray:
        logits = np.zeros((len(utterances_of(dialogues)), len(self.codes)), np.float32)
        if earlier := self.senses.earlier:
            unknown = len(set(self.codes) - set(earlier.codes))
            if unknown and isinstance(earlier, Renamed):
                chances = earlier.unscaled(dialogues, silent)
            else:
                chances = tempered(earlier.chances(dialogues, codes, silent), temperature_of(earlier))
            left_over = (1 - chances.sum(1, keepdims=True)).clip(0) / max(unknown, 1)
            logits += np.log(UNKNOWN_CHANCE + left_over)
            for column, code in enumerate(earlier.codes):
                if code in self.codes:
                    logits[:, self.codes.index(code)] = np.log(chances[:, column] + LEAST_CHANCE)
        if dense:
            logits += LIKENESS * dense[-1] @ self.arrays["ideals"].T
        return logits

    def save(self, folder: Path) -> dict[str, Any]:
        """With its own copy of the starter, which a later release may replace."""
        save_file(self.arrays, folder / FILE)
        if self.senses.reader:
            self.senses.reader.save(folder)
        earlier = self.senses.earlier and self.senses.earlier.save(folder)
        return {"codes": self.codes, "cues": self.cues, "earlier": earlier, "reads": bool(self.senses.reader)}


def _descriptions(text: CodeText) -> list[str]:
    """An example may give the turn that it answers first, before an arrow."""
    described = ": ".join(dict.fromkeys(filter(None, (text.name, text.definition))))
    examples = [example.rpartition("→")[2].strip() for example in text.examples]
    # An abbreviation, such as "qy", says nothing of its meaning.
    return [each for each in (described if re.search(r"[^\W\d_]{5}", described) else "", *examples) if each]


def _knows_most(earlier: Tagger | None, study: Study) -> bool:
    return len(earlier.codes if earlier else ()) >= MOST * len(study.codes)


def has_more_to_go_on(study: Study, earlier: Tagger | None, dialogues: Sequence[Dialogue]) -> bool:
    """Whether there are coded segments, or else descriptions of codes that the earlier tagger lacks."""
    if {utterance.code for utterance in utterances_of(dialogues)} & study.roles.keys():
        return True
    known = earlier.codes if earlier else ()
    described = any(_descriptions(text) for text in study.codes if text.code not in known)
    return described and not _knows_most(earlier, study) and not loading.what_is_missing()


def learn(study: Study, dialogues: Sequence[Dialogue], senses: Senses, progress: Progress) -> QuickTagger:
    reading, learning = divide(progress, 4, 1)
    codes, known = [text.code for text in study.codes], senses.earlier.codes if senses.earlier else ()
    described = [
        dialogue_of_turns([(Message("", words, text.role), text.code)])
        for text in study.codes
        # Where many codes are new, all are described, or those would gain on the rest.
        if not _knows_most(senses.earlier, study) or text.code not in known
        for words in _descriptions(text)
    ]
    dialogues = [*described, *dialogues]
    utterances, dense = utterances_of(dialogues), senses.dense(dialogues, reading)
    labels = np.array([codes.index(u.code) if u.code in codes else -1 for u in utterances])
    arrays = {f"centre{index}": block.mean(0) for index, block in enumerate(dense)}
    arrays["trust"] = TRUST * (TRUST_ON_TOP if _knows_most(senses.earlier, study) else 1)
    if dense:
        arrays["ideals"] = _ideals(dense[-1][: len(described)], labels[: len(described)], len(codes))
    model = QuickTagger(senses, codes, common_cues([word_cues(u) for u in utterances]), arrays)
    open_to = allowed(codes, utterances, study.roles)
    usable = (labels >= 0) & open_to[np.arange(len(labels)), labels]
    counts = np.array([d.weight for d in dialogues for _ in d.utterances], np.float32)
    counts[: len(described)] = DESCRIPTION_ON_TOP if senses.earlier else 1
    prior = np.where(open_to, model.prior(dialogues, dense, study.roles), np.float32(-1e4))
    blocks = [block[usable] for block in model.blocks(utterances, dense)]
    arrays["weights"] = fit_offsets(blocks, prior[usable], labels[usable], counts[usable], learning)
    if usable[len(described) :].any() and not _knows_most(senses.earlier, study):
        model.tuned["temperature"] = TEMPERATURE
    return model


def _ideals(meanings: np.ndarray, labels: np.ndarray, count: int) -> np.ndarray:
    """For each described code, the direction in which its descriptions differ from the others'."""
    ideals = np.zeros((count, meanings.shape[1]), np.float32)
    np.add.at(ideals, labels, meanings)
    described = ideals.any(1)
    if described.any():
        ideals[described] /= np.linalg.norm(ideals[described], axis=1, keepdims=True)
        ideals[described] -= ideals[described].mean(0)
    return ideals


def senses_for(study: Study, earlier: Tagger | None) -> Senses:
    if loading.what_is_missing():
        return Senses(earlier, None)
    head = catalogue.code_head(study)
    return Senses(earlier, loading.reader(head.starter if head else catalogue.for_new_codes(study)))


def effort(settings: TaggerSettings, examples: Sequence[Example]) -> float:
    return 0.5 + token_estimate(examples) * 1.2e-4


def fit(settings: TaggerSettings, fitting: Fitting, progress: Progress) -> QuickTagger:
    def learned() -> QuickTagger:
        study = suited(fitting)
        senses = senses_for(study, loading.starter_tagger(study))
        return learn(study, as_proposed(study, fitting.everything), senses, progress)

    shared = fitting.once(__name__, learned)
    # Its own object, since each holder is calibrated separately.
    return QuickTagger(shared.senses, shared.codes, shared.cues, shared.arrays)


def restore(settings: TaggerSettings, state: dict[str, Any], folder: Path) -> QuickTagger:
    senses = Senses(None, None)
    if state["reads"]:
        from modelsvc.encoder.reader import restore_reader

        reader, earlier = restore_reader(folder), None
        if saved := state["earlier"]:
            starter = loading.head_tagger(reader, saved["inner"]["head"], saved["inner"].get("opinion"))
            starter.tuned = saved["tuned"]
            earlier = Renamed(starter, saved["meanings"])
        senses = Senses(earlier, reader)
    return QuickTagger(senses, state["codes"], state["cues"], load_file(folder / FILE))

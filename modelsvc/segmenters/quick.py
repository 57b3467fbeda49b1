"""The quick learner's segmenter: it moves another segmenter's chances towards the coders' habits."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import expit, logit

from modelsvc.cues import common_cues, cue_matrix
from modelsvc.examples import Example, Passage, token_estimate
from modelsvc.linear import Blocks, fit_offsets, product
from modelsvc.methods import SegmenterSettings
from modelsvc.pacing import divide
from modelsvc.progress import Progress
from modelsvc.protocols import Fitting, Gaps, Segmenter
from modelsvc.segmenters.rules import RuleSegmenter, rule_gaps
from modelsvc.starters.loading import starter_segmenter
from modelsvc.starters.suiting import joins_thoughts, suited
from modelsvc.tokens import fold, split_words

# The chance that the other segmenter is taken to give a mark of punctuation that it passed over.
PASSED_OVER = 0.002
# How far its words are trusted, beside the other segmenter's logit and the constant.
TRUST_IN_WORDS = 1.5
REACH = 40

# A passage, a position in it, and the other segmenter's chance of a boundary there.
Place = tuple[Passage, int, float]


class QuickSegmenter:
    def __init__(self, earlier: Segmenter, cues: dict[str, float], weights: np.ndarray) -> None:
        self.earlier, self.cues, self.weights = earlier, cues, weights
        self.settings, self.tuned = SegmenterSettings(method="quick"), {"threshold": 0.5}

    def gaps(self, sessions: Sequence[Sequence[Passage]], progress: Progress) -> list[list[Gaps]]:
        found = _places(self.earlier, sessions, progress)
        places = [place for own in found for place in own]
        blocks, prior = _features(self.earlier, places, _cues(places), self.cues)
        chances = iter(expit(np.diff(prior + product(blocks, self.weights))[:, 0]).tolist())
        gaps = iter([[(at, next(chances)) for _, at, _ in own] for own in found])
        return [list(islice(gaps, len(passages))) for passages in sessions]

    def save(self, folder: Path) -> dict[str, Any]:
        earlier = {"state": self.earlier.save(folder), "tuned": self.earlier.tuned}
        return {"earlier": earlier, "cues": self.cues, "weights": self.weights.tolist()}


def _places(
    earlier: Segmenter, sessions: Sequence[Sequence[Passage]], progress: Progress
) -> list[list[Place]]:
    """For each passage, wherever the other segmenter or the punctuation allows a boundary."""
    places = []
    for passages, found in zip(sessions, earlier.gaps(sessions, progress), strict=True):
        for passage, gaps in zip(passages, found, strict=True):
            chances = {at: PASSED_OVER for at, _ in rule_gaps(passage.text, "act")}
            chances |= {at: chance for at, chance in gaps if chance > PASSED_OVER}
            places.append([(passage, at, chances[at]) for at in sorted(chances)])
    return places


def _cues(places: Sequence[Place]) -> Iterator[list[str]]:
    for passage, at, _ in places:
        before, after = passage.text[max(at - REACH, 0) : at], passage.text[at : at + REACH]
        left, right = [fold(word) for word in split_words(before)[-2:]], split_words(after)[:2]
        breaks = before[len(before.rstrip()) :].count("\n")
        yield [
            f"<{left[-1:]}",
            f"<{left}",
            f">{[fold(word) for word in right[:1]]}",
            f">{[fold(word) for word in right]}",
            f"{left[-1:]}|{min(breaks, 2)}|{after[0].isupper()}",
        ]


def _features(
    earlier: Segmenter, places: Sequence[Place], rows: Iterable[list[str]], cues: dict[str, float]
) -> tuple[Blocks, np.ndarray]:
    logits = logit(np.clip([chance for _, _, chance in places], PASSED_OVER, 1 - PASSED_OVER))
    logits = (logits - logit(earlier.tuned["threshold"])).astype(np.float32)
    scale = np.stack([logits / 4, np.ones_like(logits)], 1)
    blocks = [cue_matrix(rows, cues) * TRUST_IN_WORDS, scale]
    return blocks, np.stack([np.zeros_like(logits), logits], 1)


def learn(earlier: Segmenter, examples: Sequence[Example], progress: Progress) -> QuickSegmenter:
    joins = bool(earlier.tuned.get("joins")) and joins_thoughts(examples)
    reading, learning = divide(progress, 4, 1)
    places = [place for own in _places(earlier, [e.passages for e in examples], reading) for place in own]
    around = list(_cues(places))
    cues = common_cues(around)
    blocks, prior = _features(earlier, places, around, cues)
    # Each place twice: as a boundary for the share of its codings that cut there, and as none for the rest.
    shares = np.array(
        [np.mean([at in cuts for cuts in passage.cuts]) for passage, at, _ in places], np.float32
    )
    if joins:
        # The tagger takes back the sentence ends that coders pass over, so only missed cuts are learned.
        shares[[chance >= earlier.tuned["threshold"] for _, _, chance in places]] = 1
    counts = np.concatenate([1 - shares, shares])
    labels, rows = np.divmod(np.flatnonzero(counts), max(len(places), 1))
    weights = fit_offsets(
        [block[rows] for block in blocks], prior[rows], labels, counts[counts > 0], learning
    )
    model = QuickSegmenter(earlier, cues, weights)
    model.tuned["joins"] = float(joins)
    return model


def effort(settings: SegmenterSettings, examples: Sequence[Example]) -> float:
    return 0.2 + token_estimate(examples) * 5e-5


def fit(settings: SegmenterSettings, fitting: Fitting, progress: Progress) -> QuickSegmenter:
    return learn(starter_segmenter(suited(fitting)), fitting.everything, progress)


def restore(settings: SegmenterSettings, state: dict[str, Any], folder: Path) -> QuickSegmenter:
    saved = state["earlier"]["state"]
    earlier: Segmenter
    if "grain" in saved:
        earlier = RuleSegmenter(saved["grain"])
    else:
        from modelsvc.segmenters import encoder

        earlier = encoder.restore(settings, saved, folder)
    earlier.tuned = state["earlier"]["tuned"]
    return QuickSegmenter(earlier, state["cues"], np.array(state["weights"], np.float32))

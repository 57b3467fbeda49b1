"""Comparing a segmenter's probabilities with a coder's boundaries, and choosing where to cut."""

from collections.abc import Sequence

import numpy as np
from sklearn.metrics import auc, precision_recall_curve

from modelsvc.examples import Example, Passage
from modelsvc.methods import method_of
from modelsvc.progress import Progress
from modelsvc.protocols import Fitting, Gaps, Segmenter

# With fewer held-out boundaries than this, whatever they chose would be noise.
ENOUGH_BOUNDARIES = 20
DEFAULT_THRESHOLD = 0.5

# For each inner gap: whether the coder split there, and the segmenter's probability.
Outcomes = tuple[np.ndarray, np.ndarray]


def outcomes(passages: Sequence[Passage], gaps: Sequence[Gaps], punctuation: bool = True) -> Outcomes:
    """Against the first coding. A gap that is not listed, as one inside a token never is, has no chance."""
    pairs: list[tuple[bool, float]] = []
    for passage, own in zip(passages, gaps, strict=True):
        chances = dict.fromkeys((*passage.cuts[0], *passage.tokens(punctuation).cuts), 0.0) | dict(own)
        pairs += [(at in passage.cuts[0], chance) for at, chance in chances.items()]
    table = np.array(pairs, dtype=float).reshape(-1, 2)
    return table[:, 0].astype(bool), table[:, 1]


def predict_outcomes(segmenter: Segmenter, examples: Sequence[Example], progress: Progress) -> list[Outcomes]:
    sessions = [example.passages for example in examples]
    found, settings = segmenter.gaps(sessions, progress), segmenter.settings
    punctuation = settings.punctuation or "punctuation" not in method_of(settings).uses
    return [outcomes(*pair, punctuation) for pair in zip(sessions, found, strict=True)]


def pooled(sessions: Sequence[Outcomes]) -> Outcomes:
    return np.concatenate([own[0] for own in sessions]), np.concatenate([own[1] for own in sessions])


def aupr(actual: np.ndarray, chances: np.ndarray) -> float:
    """The area under the precision-recall curve by trapezoids, as Hasan et al. compute it."""
    if not actual.any():
        return 0.0
    precision, recall, thresholds = precision_recall_curve(actual, chances)
    if not thresholds[0]:
        # The gaps with no chance are in no order, so a slope down to them would be credit for nothing.
        precision, recall = np.insert(precision, 1, precision[0]), np.insert(recall, 1, recall[1])
    return float(auc(recall, precision))


def can_validate(fitting: Fitting) -> bool:
    boundaries = sum(len(passage.cuts[0]) for example in fitting.validation for passage in example.passages)
    return boundaries >= ENOUGH_BOUNDARIES


def choose_threshold(segmenter: Segmenter, fitting: Fitting, progress: Progress) -> float:
    """The threshold with the best F1 on the validation sessions, or else an earlier fit's."""
    if not can_validate(fitting):
        return fitting.tuned.get("threshold", DEFAULT_THRESHOLD)
    actual, chances = pooled(predict_outcomes(segmenter, fitting.validation, progress))
    grid = np.arange(1, 50) / 50
    f1 = np.array([2 * (actual & (chances >= t)).sum() / (actual.sum() + (chances >= t).sum()) for t in grid])
    # The top of the curve is flat and noisy, so take the middle of it.
    return round(float(np.median(grid[f1 >= f1.max() - 0.01])), 2)

"""Fitting one model, whatever its method."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from modelsvc.errors import UserError
from modelsvc.examples import Example, has_boundaries
from modelsvc.methods import SegmenterSettings, Settings, implementation, needs_vectors
from modelsvc.progress import Progress
from modelsvc.protocols import Fitting
from modelsvc.splitting import last_share

VALIDATION_SHARE = 0.12
# With fewer sessions than this, none can be spared for early stopping and the threshold.
FEWEST_TO_VALIDATE = 4
WHOLE_MESSAGES = SegmenterSettings(method="whole")


def check_vectors_supplied(rows: Sequence[Settings], vectors: Path | None) -> None:
    if vectors is None and any(map(needs_vectors, rows)):
        raise UserError("These settings need a word2vec or GloVe file, and none has been supplied.")


def usable(settings: Settings, examples: Sequence[Example]) -> list[Example]:
    """Parses train segmenters only."""
    return [example for example in examples if example.has_codes or isinstance(settings, SegmenterSettings)]


def fitting_for(settings: Settings, examples: Sequence[Example], **rest: Any) -> Fitting:
    """Set some of these sessions aside for validation, if there are enough."""
    examples = usable(settings, examples)
    validation = last_share(examples, VALIDATION_SHARE) if len(examples) >= FEWEST_TO_VALIDATE else []
    return Fitting(examples[: len(examples) - len(validation)], validation, **rest)


def effort(settings: Settings, examples: Sequence[Example]) -> float:
    return float(implementation(settings).effort(settings, usable(settings, examples)))


def fit_model(settings: Settings, fitting: Fitting, progress: Progress) -> Any:
    """A Segmenter or a Tagger, as the settings are."""
    if isinstance(settings, SegmenterSettings) and not has_boundaries(fitting.train):
        settings = WHOLE_MESSAGES
    return implementation(settings).fit(settings, fitting, progress)

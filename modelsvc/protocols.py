"""What a segmenter and a tagger must do.

A method's module, named in modelsvc.methods, has three functions:

    effort(settings, examples) -> float         rough seconds to fit, for an even progress bar
    fit(settings, fitting, progress) -> model
    restore(settings, state, folder) -> model   the inverse of `model.save`
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from modelsvc.corpus import CodeRoles
from modelsvc.examples import Dialogue, Example, Passage
from modelsvc.methods import SegmenterSettings, TaggerSettings
from modelsvc.progress import Progress
from modelsvc.study import Study

if TYPE_CHECKING:
    import numpy as np

# Places inside a passage where a segment could start, in order, with the probability that one does.
# Those with next to none may be left out.
Gaps = list[tuple[int, float]]
# Up to three codes with their probabilities, best first. Empty if the speaker's role allows none.
Likeliest = tuple[tuple[str, float], ...]
LIKELIEST = 3
Shared = TypeVar("Shared")


@dataclass(frozen=True, slots=True)
class Fitting:
    train: Sequence[Example]
    # For early stopping and the decision threshold only. It may be empty.
    validation: Sequence[Example] = ()
    seed: int = 0
    vectors: Path | None = None
    # The `tuned` of an earlier fit, which a refit on all sessions uses in place of validation.
    tuned: Mapping[str, float] = field(default_factory=dict)
    study: Study = field(default_factory=Study)
    # See `once`.
    shared: dict[object, Any] = field(default_factory=dict)

    @property
    def everything(self) -> list[Example]:
        """For methods that need no validation."""
        return [*self.train, *self.validation]

    def once(self, name: object, work: Callable[[], Shared]) -> Shared:
        """The work's result, which every method that is fitted on these sessions then shares."""
        key = (name, *self.everything)
        if key not in self.shared:
            self.shared[key] = work()
        return self.shared[key]


class Model(Protocol):
    # A segmenter's "threshold", a tagger's "temperature", and a network's "epochs" if validation chose them.
    # A segmenter with "joins" finds sentences, and neighbours with the same code are then joined.
    tuned: dict[str, float]

    def save(self, folder: Path) -> dict[str, Any]:
        """Write any weights into the folder, and return the rest as JSON values."""


class Segmenter(Model, Protocol):
    settings: SegmenterSettings

    def gaps(self, sessions: Sequence[Sequence[Passage]], progress: Progress) -> list[list[Gaps]]:
        """Per session and passage. A gap that reaches `tuned["threshold"]` is a boundary."""


class Tagger(Model, Protocol):
    settings: TaggerSettings
    codes: tuple[str, ...]

    def tag(
        self, dialogues: Sequence[Dialogue], codes: CodeRoles, progress: Progress, *, given: bool = False
    ) -> list[list[Likeliest]]:
        """Per dialogue and utterance. modelsvc.taggers.ranking gives it to every tagger.

        Earlier codes are its own predictions or, with `given`, the utterances' codes where they have one.
        """

    def chances(
        self, dialogues: Sequence[Dialogue], codes: CodeRoles, progress: Progress, *, given: bool = False
    ) -> "np.ndarray":
        """(utterances, self.codes) before calibration, with 0 for a code that the speaker may not take."""

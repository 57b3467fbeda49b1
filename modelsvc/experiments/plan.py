"""What an experiment compares, and how. Light."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from itertools import product
from typing import Any

from modelsvc.errors import UserError, check_choice, check_number, check_switch
from modelsvc.methods import DEFAULT_ENCODER, FEATURE_SETS, MAX_CONTEXT, SETTINGS, Settings

MAX_ROWS = 200

# Nasreen's contexts, as (previous utterances, with their tags).
CONTEXTS: Mapping[str, tuple[int, bool]] = {
    f"{count}+tags" if tags else str(count): (count, tags)
    for count in range(MAX_CONTEXT + 1)
    for tags in (False, True)
    if count or not tags
}


@dataclass(frozen=True, slots=True)
class Plan:
    """The lists are crossed, and an empty one means the default. It round-trips through `asdict` and JSON."""

    task: str = "segmenter"
    methods: tuple[str, ...] = ()
    embeddings: tuple[str, ...] = ()
    sizes: tuple[int, ...] = ()
    # Segmenters only: keys of FEATURE_SETS, and the MLP's n.
    features: tuple[str, ...] = ()
    windows: tuple[int, ...] = ()
    # Taggers only: keys of CONTEXTS, and with or without the speaker.
    contexts: tuple[str, ...] = ()
    speakers: tuple[bool, ...] = ()
    encoder: str = DEFAULT_ENCODER
    folds: int = 5
    seed: int = 0
    learning_curve: bool = False
    # If given, these sessions are scored and all others train, in place of cross-validation.
    test_sessions: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for name in (field.name for field in fields(self) if field.default == ()):
            values = getattr(self, name)
            if not isinstance(values, list | tuple) or not all(isinstance(v, str | int) for v in values):
                raise UserError(f"The plan's “{name}” must be a list of single values.")
            # People write a context of 1, and a session id of 7, as numbers.
            as_text = name in ("contexts", "test_sessions")
            object.__setattr__(self, name, tuple(dict.fromkeys(map(str, values) if as_text else values)))
        check_choice("The task", self.task, SETTINGS)
        check_number("The number of folds", self.folds, 2, 20)
        check_number("The seed", self.seed, 0, 2**31 - 1)
        check_switch("The learning curve", self.learning_curve)
        for name in self.features:
            check_choice("A feature set", name, FEATURE_SETS)
        for name in self.contexts:
            check_choice("A context", name, CONTEXTS)
        self.rows()

    @classmethod
    def from_json(cls, values: object) -> "Plan":
        if not isinstance(values, dict):
            raise UserError("A plan must be a JSON object.")
        for name in values:
            check_choice("A plan's field", name, [field.name for field in fields(cls)])
        return cls(**values)

    def rows(self) -> list[Settings]:
        """Each row's settings. A method is not repeated for a setting that it ignores."""
        axes = [
            _axis(self.methods, "method"),
            *self._task_axes(),
            _axis(self.embeddings, "embeddings"),
            _axis(self.sizes, "embedding_size"),
            _axis((self.encoder,), "encoder"),
        ]
        rows: dict[str, Settings] = {}
        for choice in product(*(axis or [{}] for axis in axes)):
            settings = self.settings({name: value for values in choice for name, value in values.items()})
            rows.setdefault(settings.label, settings)
            if len(rows) > MAX_ROWS:
                raise UserError(f"An experiment can have at most {MAX_ROWS} rows. Choose fewer settings.")
        return list(rows.values())

    def settings(self, values: Mapping[str, Any]) -> Settings:
        """Settings for this plan's task, such as those stored in a row of its result."""
        return SETTINGS[self.task](**values)

    def _task_axes(self) -> list[list[dict[str, Any]]]:
        if self.task == "segmenter":
            features = [
                dict(zip(("punctuation", "pos"), FEATURE_SETS[f], strict=True)) for f in self.features
            ]
            return [features, _axis(self.windows, "window")]
        contexts = [dict(zip(("context", "previous_tags"), CONTEXTS[c], strict=True)) for c in self.contexts]
        return [contexts, _axis(self.speakers, "speaker")]


def _axis(values: tuple[object, ...], setting: str) -> list[dict[str, Any]]:
    return [{setting: value} for value in values]

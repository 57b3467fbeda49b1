"""Coded sessions as the encoder's training reads them: a stream, and what each head should say of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from modelsvc.encoder.stream import Spans, Stream, spans_of
from modelsvc.examples import Dialogue

UNCODED = -100


@dataclass(frozen=True, slots=True)
class Answers:
    """One coding, by head."""

    # Whether each piece starts a segment.
    cuts: Mapping[str, np.ndarray] = field(default_factory=dict)
    # The segments, and the index of each one's label.
    codes: Mapping[str, tuple[Spans, np.ndarray]] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Lesson:
    # Each stretch of the session is learned from one of these, drawn by its chance: a coder's coding,
    # or the text written in another style.
    versions: Sequence[tuple[Stream, Answers]]
    chances: Sequence[float]
    # How many times an epoch reads it.
    repeats: float = 1.0


def cut_answers(stream: Stream, cuts: Sequence[frozenset[int]]) -> np.ndarray:
    """From the places where each passage is cut."""
    starts = [base + at for base, own in zip(stream.bases.tolist(), cuts, strict=True) for at in own]
    answers = np.zeros(len(stream), np.float32)
    answers[np.searchsorted(stream.positions, starts)] = 1
    return answers


def code_answers(stream: Stream, dialogue: Dialogue, labels: Sequence[str]) -> tuple[Spans, np.ndarray]:
    indexes: dict[str | None, int] = {label: index for index, label in enumerate(labels)}
    coded = [indexes.get(utterance.code, UNCODED) for utterance in dialogue.utterances]
    return spans_of(stream, dialogue.utterances), np.array(coded)

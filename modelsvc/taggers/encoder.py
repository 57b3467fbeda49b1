"""Codes from one of the encoder's heads. It reads the segments on both sides, but not their codes."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from modelsvc.corpus import CodeRoles
from modelsvc.encoder import adapting
from modelsvc.encoder.reader import WEIGHTS_FILE, Reader, restore_reader
from modelsvc.encoder.stream import spans_of
from modelsvc.examples import Dialogue, Example
from modelsvc.grouping import in_groups
from modelsvc.methods import TaggerSettings
from modelsvc.progress import Progress
from modelsvc.protocols import Fitting
from modelsvc.taggers.ranking import Ranking, softmax, utterances_of


def segment_vectors(reader: Reader, dialogues: Sequence[Dialogue], progress: Progress) -> Iterator[Tensor]:
    """What the code heads read for each utterance, some dialogues at a time."""
    spoken = [dialogue for dialogue in dialogues if dialogue.utterances]
    readings = reader.read([dialogue.passages for dialogue in spoken], progress)
    runs = (
        (states, spans_of(stream, dialogue.utterances))
        for dialogue, (stream, states) in zip(spoken, readings, strict=True)
    )
    return map(reader.network.segments, in_groups(runs, lambda run: 40 * len(run[0])))


class EncoderTagger(Ranking):
    def __init__(self, settings: TaggerSettings, reader: Reader, head: str) -> None:
        self.settings, self.reader, self.head = settings, reader, head
        self.codes, self.tuned = tuple(reader.network.shape.codes[head]), {}

    def chances(
        self, dialogues: Sequence[Dialogue], codes: CodeRoles, progress: Progress, *, given: bool = False
    ) -> np.ndarray:
        head = self.reader.network.codes[self.head]
        logits = torch.cat(
            [head(vectors).cpu() for vectors in segment_vectors(self.reader, dialogues, progress)]
        )
        return softmax(logits.numpy(), self.allowed(utterances_of(dialogues), codes))

    def save(self, folder: Path, name: str = WEIGHTS_FILE) -> dict[str, Any]:
        self.reader.save(folder, name)
        return {"head": self.head, "file": name}


def effort(settings: TaggerSettings, examples: Sequence[Example]) -> float:
    return adapting.effort(examples) / 2


def fit(settings: TaggerSettings, fitting: Fitting, progress: Progress) -> EncoderTagger:
    return EncoderTagger(settings, adapting.tuned_reader(settings.encoder, fitting, progress), adapting.HEAD)


def restore(settings: TaggerSettings, state: dict[str, Any], folder: Path) -> EncoderTagger:
    return EncoderTagger(settings, restore_reader(folder, state["file"]), state["head"])

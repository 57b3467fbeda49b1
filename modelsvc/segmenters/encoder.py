"""Boundaries from one of the encoder's heads."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from torch import Tensor

from modelsvc.encoder import adapting
from modelsvc.encoder.reader import Reader, restore_reader
from modelsvc.encoder.stream import Stream
from modelsvc.examples import Example, Passage
from modelsvc.methods import SegmenterSettings
from modelsvc.progress import Progress
from modelsvc.protocols import Fitting, Gaps
from modelsvc.segmenters.rules import THRESHOLD, rule_gaps

NEXT_TO_NONE = 0.004
INDENT = 20


class EncoderSegmenter:
    def __init__(self, settings: SegmenterSettings, reader: Reader, head: str) -> None:
        self.settings, self.reader, self.head = settings, reader, head
        # Its chances are calibrated, so this leaves the fewest splits and merges.
        self.tuned = {"threshold": 0.5}

    def gaps(self, sessions: Sequence[Sequence[Passage]], progress: Progress) -> list[list[Gaps]]:
        readings = self.reader.read([passages for passages in sessions if passages], progress)
        return [self._gaps(passages, *next(readings)) if passages else [] for passages in sessions]

    def _gaps(self, passages: Sequence[Passage], stream: Stream, states: Tensor) -> list[Gaps]:
        network, pieces = self.reader.network, np.flatnonzero(stream.may_start)
        chances = network.cuts[self.head](network.gaps(states, pieces))[:, 0].sigmoid().cpu().numpy()
        likely = chances >= NEXT_TO_NONE
        positions = stream.positions[pieces[likely]]
        owners = np.searchsorted(stream.bases, positions, "right") - 1
        gaps: list[Gaps] = [[] for _ in passages]
        for owner, at, chance in zip(
            owners.tolist(),
            (positions - stream.bases[owners]).tolist(),
            chances[likely].tolist(),
            strict=True,
        ):
            passage = passages[owner]
            # Word pieces know nothing of contractions or of characters that combine.
            plain = passage.text[at - 1] == " " and passage.text[at].isascii()
            if plain or at in passage.cuttable:
                gaps[owner].append((at, chance))
        return list(map(_with_paragraphs, passages, gaps)) if self.tuned.get("paragraphs") else gaps

    def save(self, folder: Path) -> dict[str, Any]:
        self.reader.save(folder)
        return {"head": self.head}


def _with_paragraphs(passage: Passage, gaps: Gaps) -> Gaps:
    """For the starters, whose corpora have no greetings on a line of their own, and no lists."""
    if "\n" not in passage.text:
        return gaps
    chances = dict(gaps)
    for at, chance in rule_gaps(passage.text, "act"):
        if chance >= THRESHOLD and passage.text[max(at - INDENT, 0) : at].rstrip(" \t").endswith("\n"):
            chances[at] = max(chance, chances.get(at, 0))
    return sorted(chances.items())


def effort(settings: SegmenterSettings, examples: Sequence[Example]) -> float:
    return adapting.effort(examples) / 2


def fit(settings: SegmenterSettings, fitting: Fitting, progress: Progress) -> EncoderSegmenter:
    return EncoderSegmenter(
        settings, adapting.tuned_reader(settings.encoder, fitting, progress), adapting.HEAD
    )


def restore(settings: SegmenterSettings, state: dict[str, Any], folder: Path) -> EncoderSegmenter:
    return EncoderSegmenter(settings, restore_reader(folder), state["head"])

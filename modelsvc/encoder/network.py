"""The encoder with its heads: any number for boundaries, and any number for codes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from modelsvc.encoder import hub
from modelsvc.encoder.stream import LOOKS, ROLELESS, STANDINGS, Spans, Stream
from modelsvc.neural.dropout import SequenceDropout

# Pieces that the transformer reads at once, after its opening token.
WINDOW = 127
GAP_SIZE, SEGMENT_SIZE = 128, 256
DROPOUT = 0.1


@dataclass(frozen=True, slots=True)
class Shape:
    encoder: str
    # How many of the encoder's layers it keeps, from the bottom. None for all.
    layers: int | None
    cuts: tuple[str, ...]
    # Each code head's labels.
    codes: Mapping[str, Sequence[str]]


@dataclass(frozen=True, slots=True)
class Window:
    """The transformer reads the pieces from `start` to `end`."""

    stream: Stream
    start: int
    end: int

    def __len__(self) -> int:
        return self.end - self.start


class Network(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        self.trunk = hub.pretrained(shape.encoder, shape.layers)
        for module in list(self.trunk.modules()):
            if isinstance(module, nn.Embedding):
                module.requires_grad_(False)
            for name, child in module.named_children():
                if isinstance(child, nn.Dropout) and child.p:
                    setattr(module, name, SequenceDropout(DROPOUT / 2))
        size = self.trunk.config.hidden_size
        self.looks = nn.Parameter(torch.zeros(3 * LOOKS, self.trunk.get_input_embeddings().embedding_dim))
        self.gap = nn.Linear(2 * size, GAP_SIZE)
        self.cuts = nn.ModuleDict({name: nn.Linear(GAP_SIZE, 1) for name in shape.cuts})
        if shape.codes:
            self.segment = nn.Linear(3 * size, SEGMENT_SIZE)
            self.standings = nn.Parameter(torch.zeros(STANDINGS, SEGMENT_SIZE))
            # Between them they reach three segments to each side, however long those are.
            self.neighbours = nn.ModuleList(
                nn.Conv1d(SEGMENT_SIZE, SEGMENT_SIZE, 3, padding=reach, dilation=reach) for reach in (1, 2)
            )
        self.codes = nn.ModuleDict(
            {name: nn.Linear(SEGMENT_SIZE + size, len(labels)) for name, labels in shape.codes.items()}
        )
        self.dropout = nn.Dropout(DROPOUT)

    @property
    def vocabulary(self) -> hub.Vocabulary:
        return hub.vocabulary(self.shape.encoder)

    def code_head(self, name: str) -> nn.Linear:
        return cast(nn.Linear, self.codes[name])

    def put(self, values: np.ndarray) -> Tensor:
        return torch.from_numpy(values).to(self.looks.device)

    def read(self, windows: Sequence[Window], hidden_share: float = 0.0) -> list[Tensor]:
        """A (pieces, size) tensor for each window. In training, a share of the pieces can be masked."""
        vocabulary, lengths = self.vocabulary, np.array([len(window) for window in windows])
        ids = np.full((len(windows), lengths.max() + 1), vocabulary.padding)
        looks = np.zeros((*ids.shape, 3), np.int64)
        for row, window in enumerate(windows):
            ids[row, 1 : len(window) + 1] = window.stream.ids[window.start : window.end]
            looks[row, 1 : len(window) + 1] = window.stream.looks[window.start : window.end]
        if hidden_share:
            ids[(torch.rand(ids.shape).numpy() < hidden_share) & (ids != vocabulary.separator)] = (
                vocabulary.mask
            )
        ids[:, 0] = vocabulary.opening
        marked = np.zeros((*ids.shape, 3 * LOOKS), np.float32)
        np.put_along_axis(marked, looks + LOOKS * np.arange(3), 1, axis=2)
        vectors = self.trunk.get_input_embeddings()(self.put(ids)) + self.put(marked) @ self.looks
        attended = self.put(np.arange(ids.shape[1]) <= lengths[:, None]) if np.ptp(lengths) else None
        states = self.trunk(inputs_embeds=vectors, attention_mask=attended).last_hidden_state
        return [own[1 : length + 1] for own, length in zip(states.unbind(), lengths, strict=True)]

    def gaps(self, states: Tensor, pieces: np.ndarray) -> Tensor:
        """What a boundary head reads, for the gap before each of these pieces."""
        at = self.put(pieces)
        return functional.gelu(self.gap(torch.cat([states[at - 1], states[at]], 1)))

    def segments(self, runs: Sequence[tuple[Tensor, Spans]]) -> Tensor:
        """What a code head reads, for each segment of each run of states."""
        pooled = torch.cat([self._pooled(states, spans) for states, spans in runs])
        found = self.put(np.concatenate([spans.standings for _, spans in runs]))
        # A role only adds to the standing without one, so a network that never met roles ignores them.
        standings = self.standings[found % ROLELESS] + self.standings[found] * (found >= ROLELESS)[:, None]
        own = functional.gelu(self.segment(self.dropout(pooled)) + standings)
        # One long row, with two empty places after each run, so that no run sees another.
        counts = [len(spans.firsts) for _, spans in runs]
        places = self.put(np.arange(len(own)) + 2 * np.repeat(np.arange(len(runs)), counts))
        for layer in self.neighbours:
            row = own.new_zeros(len(own) + 2 * len(runs), SEGMENT_SIZE).index_copy(
                0, places, self.dropout(own)
            )
            own = own + functional.gelu(layer(row.T).T[places])
        return self.dropout(torch.cat([own, pooled[:, : pooled.shape[1] // 3]], 1))

    def _pooled(self, states: Tensor, spans: Spans) -> Tensor:
        """Each segment's mean, first and last state."""
        lengths = spans.lasts - spans.firsts + 1
        offsets = np.cumsum(lengths) - lengths
        pieces = np.arange(lengths.sum()) + np.repeat(spans.firsts - offsets, lengths)
        means = functional.embedding_bag(self.put(pieces), states.float(), self.put(offsets), mode="mean")
        return torch.cat([means, states[self.put(spans.firsts)], states[self.put(spans.lasts)]], 1)

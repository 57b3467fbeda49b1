"""Reading whole sessions with a trained network."""

from collections.abc import Sequence
from contextlib import closing

import numpy as np
import torch
from torch import Tensor

from modelsvc.encoder.network import WINDOW, Network, Window
from modelsvc.encoder.speeding import side_by_side
from modelsvc.encoder.stream import Stream
from modelsvc.neural.devices import device
from modelsvc.pacing import watched
from modelsvc.progress import Progress

# Windows overlap, so that each piece has at least this many beside it on both sides.
MARGIN = 8
# On a GPU, and on a CPU, where a batch should fit in the core's cache.
PIECES_AT_ONCE = (16_384, 500)


def _windows(stream: Stream) -> list[tuple[Window, slice]]:
    """Each with the part of it that is kept."""
    length = len(stream)
    if length <= WINDOW:
        return [(Window(stream, 0, length), slice(None))]
    count = -(-(length - 2 * MARGIN) // (WINDOW - 2 * MARGIN))
    starts = np.linspace(0, length - WINDOW, count).round().astype(int)
    seams = [0, *(starts[1:] + starts[:-1] + WINDOW) // 2, length]
    return [
        (Window(stream, start, start + WINDOW), slice(seams[i] - start, seams[i + 1] - start))
        for i, start in enumerate(starts)
    ]


def by_length(lengths: Sequence[int]) -> list[list[int]]:
    """Indexes, in batches that need little padding."""
    batches: list[list[int]] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if not batches or len(batches[-1]) * lengths[index] >= PIECES_AT_ONCE[device().type == "cpu"]:
            batches.append([])
        batches[-1].append(index)
    return batches


def read_streams(network: Network, streams: Sequence[Stream], progress: Progress) -> list[Tensor]:
    """A half-precision (pieces, size) tensor for each stream. None may be empty."""
    plans = [_windows(stream) for stream in streams]
    windows = [planned for plan in plans for planned in plan]

    @torch.no_grad()
    def read(batch: Sequence[int]) -> dict[int, Tensor]:
        states = network.read([windows[index][0] for index in batch])
        return {i: own[windows[i][1]].half().cpu() for i, own in zip(batch, states, strict=True)}

    batches = by_length([len(window) for window, _ in windows])
    kept: dict[int, Tensor] = {}
    with closing(side_by_side(read, batches)) as results:
        for _ in watched(batches, progress, "Reading"):
            kept |= next(results)
    in_order = (kept.pop(index) for index in range(len(windows)))
    return [torch.cat([next(in_order) for _ in plan]) for plan in plans]

"""A trained network that reads whole sessions, and remembers the last ones for its other heads."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from cachetools import LRUCache
from torch import Tensor

from modelsvc.encoder.packing import unpack
from modelsvc.encoder.reading import read_streams
from modelsvc.encoder.speeding import ready_to_read
from modelsvc.encoder.stream import Stream, stream_of
from modelsvc.examples import Passage
from modelsvc.grouping import in_groups
from modelsvc.neural.devices import FORGETTERS, device
from modelsvc.pacing import divide
from modelsvc.progress import Progress

WEIGHTS_FILE = "encoder.safetensors.gz"
REMEMBERED_BYTES = 300 * 2**20


@dataclass(frozen=True, slots=True)
class Reading:
    stream: Stream
    # Half precision, on the CPU.
    states: Tensor


_readers: LRUCache[bytes, "Reader"] = LRUCache(4)
_readings: LRUCache[bytes, Reading] = LRUCache(REMEMBERED_BYTES, lambda reading: reading.states.nbytes + 4000)


class Reader:
    def __init__(self, packed: bytes, digest: bytes) -> None:
        self.packed, self.digest = packed, digest
        self.network = unpack(packed).requires_grad_(False).to(device())
        ready_to_read(self.network.trunk)

    def read(
        self, sessions: Sequence[Sequence[Passage]], progress: Progress
    ) -> Iterator[tuple[Stream, Tensor]]:
        """Each session's stream and states. Only a group of sessions is held at a time."""
        groups = list(in_groups(sessions, lambda passages: sum(len(passage.text) for passage in passages)))
        for group, report in zip(groups, divide(progress, *map(len, groups)), strict=True):
            keys = [self._key(passages) for passages in group]
            found = {key: _readings[key] for key in keys if key in _readings}
            new = {key: passages for key, passages in zip(keys, group, strict=True) if key not in found}
            streams = [stream_of(passages, self.network.vocabulary) for passages in new.values()]
            for key, stream, states in zip(
                new, streams, read_streams(self.network, streams, report), strict=True
            ):
                found[key] = Reading(stream, states)
                if states.nbytes < REMEMBERED_BYTES // 2:
                    _readings[key] = found[key]
            for key in keys:
                yield found[key].stream, found[key].states.to(device(), torch.float32)

    def _key(self, passages: Sequence[Passage]) -> bytes:
        text = ascii([(passage.speaker, passage.text) for passage in passages])
        return hashlib.sha256(self.digest + text.encode()).digest()

    def save(self, folder: Path, name: str = WEIGHTS_FILE) -> None:
        (folder / name).write_bytes(self.packed)


def reader_of(packed: bytes) -> Reader:
    """A segmenter and a tagger with the same weights get the same reader, and so read a session once."""
    digest = hashlib.sha256(packed).digest()
    if digest not in _readers:
        _readers[digest] = Reader(packed, digest)
    return _readers[digest]


def restore_reader(folder: Path, name: str = WEIGHTS_FILE) -> Reader:
    return reader_of((folder / name).read_bytes())


def forget() -> None:
    _readers.clear()
    _readings.clear()


FORGETTERS.append(forget)

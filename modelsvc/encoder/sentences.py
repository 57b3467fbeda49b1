"""What a short text means, as the default encoder gives it before any tuning."""

from collections.abc import Sequence
from contextlib import closing
from typing import Any

import numpy as np
import torch
from cachetools import LRUCache

from modelsvc.encoder import hub
from modelsvc.encoder.network import WINDOW
from modelsvc.encoder.reading import by_length
from modelsvc.encoder.speeding import ready_to_read, side_by_side
from modelsvc.methods import DEFAULT_ENCODER
from modelsvc.neural.devices import FORGETTERS, device, kept_until_released
from modelsvc.pacing import watched
from modelsvc.progress import Progress

_remembered: LRUCache[str, np.ndarray] = LRUCache(50_000)
FORGETTERS.append(_remembered.clear)


@kept_until_released
def _model() -> Any:
    model = hub.pretrained(DEFAULT_ENCODER).requires_grad_(False).to(device()).eval()
    ready_to_read(model)
    return model


def meanings(texts: Sequence[str], progress: Progress) -> np.ndarray:
    """A unit vector for each text."""
    model, vocabulary = _model(), hub.vocabulary(DEFAULT_ENCODER)
    found = {text: _remembered[text] for text in texts if text in _remembered}
    new = [text for text in dict.fromkeys(texts) if text not in found]
    pieces = [
        torch.tensor([vocabulary.opening, *encoding.ids[: WINDOW - 1], vocabulary.separator])
        for encoding in vocabulary.tokenizer.encode_batch_fast(new, add_special_tokens=False)
    ]

    def read(batch: Sequence[int]) -> np.ndarray:
        ids = torch.nn.utils.rnn.pad_sequence([pieces[i] for i in batch], True, vocabulary.padding).to(
            device()
        )
        attended = ids != vocabulary.padding
        states = model(input_ids=ids, attention_mask=attended).last_hidden_state
        return torch.nn.functional.normalize((states * attended[..., None]).sum(1)).half().cpu().numpy()

    batches = by_length([len(own) for own in pieces])
    with closing(side_by_side(read, batches)) as results:
        for batch in watched(batches, progress, "Reading"):
            found.update(zip((new[index] for index in batch), next(results), strict=True))
    _remembered.update(found)
    return np.array([found[text] for text in texts], dtype=np.float32)

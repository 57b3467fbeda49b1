"""Token vectors from a frozen pretrained encoder, which stands in for the paper's ELMo."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from modelsvc.examples import HEAD, TAIL, Utterance
from modelsvc.neural.devices import device, kept_until_released
from modelsvc.pacing import watched
from modelsvc.progress import Progress

TOKENS_AT_ONCE = 1500
SECONDS_PER_TOKEN = 4e-4


@kept_until_released
def _load(name: str) -> tuple[Any, Any]:
    from modelsvc.encoder import hub

    return hub.tokenizer(name), hub.pretrained(name).to(device()).eval()


def encoder_size(name: str) -> int:
    return int(_load(name)[1].config.hidden_size)


@torch.no_grad()
def contextual_vectors(name: str, utterances: Sequence[Utterance], progress: Progress) -> list[Tensor]:
    """A half-precision (tokens, size) tensor for each utterance. Each distinct text is encoded once."""
    tokenizer, model = _load(name)
    key = ("contextual", name)
    # Sorted by length, so that a batch has little padding.
    texts = sorted({" ".join(u.words) for u in utterances if key not in u.memo}, key=lambda t: (len(t), t))
    batches: list[list[str]] = []
    for text in texts:
        if not batches or len(batches[-1]) * (len(text) / 4 + 2) > TOKENS_AT_ONCE:
            batches.append([])
        batches[-1].append(text)
    vectors = {}
    for batch in watched(batches, progress, "Encoding"):
        inputs = tokenizer(batch, padding=True, truncation=True, max_length=HEAD + TAIL, return_tensors="pt")
        states = model(**inputs.to(device())).last_hidden_state.half().cpu()
        for text, own, kept in zip(batch, states, inputs["attention_mask"].bool().cpu(), strict=True):
            vectors[text] = own[kept]
    for utterance in utterances:
        if key not in utterance.memo:
            utterance.memo[key] = vectors[" ".join(utterance.words)]
    return [utterance.memo[key] for utterance in utterances]

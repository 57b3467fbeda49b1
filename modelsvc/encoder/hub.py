"""Pretrained encoders, from a folder or the model hub. Nothing here reads a pickle or runs a model's code."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import torch
from tokenizers import Tokenizer
from transformers import AutoConfig, AutoModel, AutoTokenizer, logging

from modelsvc.encoder.locating import locate, unavailable


@dataclass(frozen=True, slots=True)
class Vocabulary:
    tokenizer: Tokenizer
    opening: int
    separator: int
    padding: int
    mask: int


def tokenizer(name: str) -> Any:
    return _load(AutoTokenizer, name)


@lru_cache(maxsize=2)
def vocabulary(name: str) -> Vocabulary:
    loaded = tokenizer(name)
    special = (loaded.cls_token_id, loaded.sep_token_id, loaded.pad_token_id, loaded.mask_token_id)
    if None in special:
        raise unavailable(name, "is not an encoder of the BERT or RoBERTa kind")
    backend = loaded.backend_tokenizer
    backend.no_truncation()
    backend.no_padding()
    # "[SEP]" in somebody's email is text like any other.
    backend.encode_special_tokens = True
    return Vocabulary(backend, *special)


def pretrained(name: str, layers: int | None = None) -> Any:
    """A fresh copy, with only its lowest layers if their number is given."""
    config = _load(AutoConfig, name)
    config.num_hidden_layers = layers or config.num_hidden_layers
    # Dropout inside attention rules out torch's fused kernel.
    config.attention_probs_dropout_prob = config.attention_dropout = 0.0
    model = _load(AutoModel, name, config=config, use_safetensors=True, dtype=torch.float32)
    if hasattr(model, "pooler"):
        model.pooler = None
    return model


def _load(kind: Any, name: str, **options: Any) -> Any:
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        return kind.from_pretrained(locate(name), trust_remote_code=False, local_files_only=True, **options)
    except (OSError, ValueError) as error:
        raise unavailable(name, "could not be read") from error

"""The processor that networks run on."""

import gc
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import lru_cache
from typing import TypeVar

import torch

Loaded = TypeVar("Loaded")
# Each empties a cache that holds models on the device.
FORGETTERS: list[Callable[[], None]] = []


def device() -> torch.device:
    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


def describe() -> str:
    if device().type == "cuda":
        card = torch.cuda.get_device_properties(device())
        return f"{card.name}, {card.total_memory / 2**30:.0f} GB"
    threads = torch.get_num_threads()
    return "Apple GPU" if device().type == "mps" else f"CPU, {threads} thread{'s' * (threads > 1)}"


def has_fast_bfloat16() -> bool:
    if device().type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device().type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def mixed_precision(wanted: bool) -> AbstractContextManager[object]:
    """bfloat16 has the range of a float, so gradients need no scaling."""
    return torch.autocast(device().type, torch.bfloat16, enabled=wanted and has_fast_bfloat16())


def is_out_of_memory(error: RuntimeError) -> bool:
    # Only CUDA's has a class of its own.
    words = ("out of memory", "can't allocate memory")
    return isinstance(error, torch.OutOfMemoryError) or any(each in str(error) for each in words)


def kept_until_released(load: Callable[..., Loaded]) -> Callable[..., Loaded]:
    """For a function that puts a model on the device."""
    cached = lru_cache(maxsize=1)(load)
    FORGETTERS.append(cached.cache_clear)
    return cached


def release() -> None:
    """Give the card's memory back, for whoever else uses it."""
    for forget in FORGETTERS:
        forget()
    gc.collect()
    if device().type != "cpu":
        getattr(torch, device().type).empty_cache()

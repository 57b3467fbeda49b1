"""Running a transformer quickly where it is not being trained."""

import warnings
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import torch
from torch import Tensor, nn

from modelsvc.neural.devices import device

Item = TypeVar("Item")
Result = TypeVar("Result")


class _WholeNumberLinear(nn.Module):
    """Multiplies in 8 bits, which takes under half the time."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        weight = linear.weight.detach()
        steps = weight.abs().amax(1).double() / 127
        with warnings.catch_warnings(action="ignore"):
            rounded = torch.quantize_per_channel(
                weight, steps, torch.zeros_like(steps).long(), 0, torch.qint8
            )
        self.packed = torch.ops.quantized.linear_prepack(rounded, linear.bias)

    def forward(self, inputs: Tensor) -> Tensor:
        return torch.ops.quantized.linear_dynamic(inputs, self.packed, False)


def ready_to_read(trunk: nn.Module) -> None:
    # Without these instructions, 8-bit sums overflow.
    if device().type == "cpu" and torch.cpu.get_capabilities().get("avx512_vnni"):
        for module in list(trunk.modules()):
            for name, child in module.named_children():
                if isinstance(child, nn.Linear):
                    setattr(module, name, _WholeNumberLinear(child))


def side_by_side(work: Callable[[Item], Result], items: Sequence[Item]) -> Generator[Result, None, None]:
    """In order. On a CPU, a batch for each core is quicker than all cores on each small step."""
    threads = torch.get_num_threads()
    if device().type != "cpu" or min(threads, len(items)) < 2:
        yield from map(work, items)
        return
    pool = ThreadPoolExecutor(threads, initializer=torch.set_num_threads, initargs=(1,))
    try:
        yield from pool.map(work, items)
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(threads)

"""The training loop that every network shares, and the networks' files."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from modelsvc.errors import UserError
from modelsvc.neural.devices import device, is_out_of_memory, mixed_precision, release
from modelsvc.pacing import divide
from modelsvc.progress import Progress

Network = TypeVar("Network", bound=nn.Module)
Batch = TypeVar("Batch", bound=Sequence[Any] | Tensor)

WEIGHTS_FILE = "weights.safetensors"
# Epochs without a better validation score before training stops.
PATIENCE = 3
# The weights that are kept are a running average over about this last share of the steps. It scores
# better than the last step's weights, and unlike a falling learning rate it suits any stopping point.
AVERAGED_SHARE = 0.2


def _optimiser(network: nn.Module, rate: float) -> torch.optim.Adam:
    tables = {module.weight for module in network.modules() if isinstance(module, nn.Embedding)}
    # The momentum of a rare word would decay into subnormal floats, which are very slow on a CPU.
    groups: list[dict[str, Any]] = [
        {"params": [weight for weight in network.parameters() if weight in tables], "betas": (0.0, 0.999)},
        {"params": [weight for weight in network.parameters() if weight not in tables]},
    ]
    return torch.optim.Adam(groups, lr=rate, fused=True)


@dataclass(frozen=True, slots=True)
class Course(Generic[Network, Batch]):
    batches: Callable[[np.random.Generator], Sequence[Batch]]
    loss: Callable[[Network, Batch], Tensor]
    epochs: int
    rate: float
    # Higher is better. Without it, every epoch is run.
    validate: Callable[[Network, Progress], float] | None = None
    # Validation starts after this epoch, so it cannot stop training sooner.
    fewest_epochs: int = 1
    optimiser: Callable[[Network, float], torch.optim.Optimizer] = _optimiser
    # The share of the learning rate to use, given the share of the course that is done.
    pace: Callable[[float], float] = lambda done: 1.0
    # Mixed precision pays for large matrices, and not for small recurrent networks.
    mixed: bool = False
    # Whether the loss adds up over a batch's items. Otherwise it is their mean.
    summed: bool = False


def run_course(
    network: Network, course: Course[Network, Batch], seed: int, progress: Progress
) -> dict[str, float]:
    """Train the network in place, ending on its best weights. Returns what validation chose, if anything."""
    rng = np.random.default_rng(seed)
    average = deepcopy(network).to(device()).eval()
    network.to(device()).train()
    optimiser = course.optimiser(network, course.rate)
    rates = [group["lr"] for group in optimiser.param_groups]
    weights, averaged = ([w for w in each.parameters() if w.requires_grad] for each in (network, average))
    best_score, best_epoch, best = -np.inf, 0, average.state_dict()
    step, parts = 0, 1
    for epoch, report in enumerate(divide(progress, *[1] * course.epochs), 1):
        validate = course.validate if epoch >= course.fewest_epochs else None
        learning, checking = divide(report, 1, 0.08 if validate else 0)
        batches = course.batches(rng)
        for index, batch in enumerate(batches):
            learning(index / len(batches), "Training")
            for group, rate in zip(optimiser.param_groups, rates, strict=True):
                group["lr"] = rate * course.pace((epoch - 1 + index / len(batches)) / course.epochs)
            while not _learn(network, course, batch, parts, optimiser):
                if parts >= len(batch):
                    raise UserError("There is not enough memory to train this model. Choose a smaller one.")
                parts *= 2
                release()
            optimiser.step()
            with torch.no_grad():
                for kept, weight in zip(averaged, weights, strict=True):
                    kept.lerp_(weight, 1 / (1 + AVERAGED_SHARE * step))
            step += 1
        score = validate(average, checking) if validate else -np.inf
        if score >= best_score:
            best_score, best_epoch, best = score, epoch, deepcopy(average.state_dict())
        elif epoch - best_epoch >= PATIENCE:
            break
    optimiser.zero_grad()
    network.load_state_dict(best)
    network.eval()
    return {"epochs": best_epoch} if course.validate else {}


def _learn(
    network: Network, course: Course[Network, Any], batch: Any, parts: int, optimiser: torch.optim.Optimizer
) -> bool:
    """Gather the batch's gradients, in that many parts. False if memory ran out."""
    optimiser.zero_grad()
    size = -(-len(batch) // parts)
    try:
        for start in range(0, len(batch), size):
            part = batch[start : start + size]
            with mixed_precision(course.mixed):
                loss = course.loss(network, part)
            (loss if course.summed else loss * (len(part) / len(batch))).backward()
    except RuntimeError as error:
        if not is_out_of_memory(error):
            raise
        return False
    return True


def save_weights(network: nn.Module, folder: Path) -> None:
    # Cloned, since on CUDA a recurrent layer's weights share one buffer, which safetensors refuses.
    save_file(
        {name: value.cpu().clone() for name, value in network.state_dict().items()}, folder / WEIGHTS_FILE
    )


def load_weights(network: Network, folder: Path) -> Network:
    network.load_state_dict(load_file(folder / WEIGHTS_FILE))
    return network.to(device()).eval()

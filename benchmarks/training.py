"""Time CRNN and BiLSTM training against a plain loop, to the same score on the same sessions.

OMP_NUM_THREADS=1 python -m benchmarks.training [crnn] [bilstm]

The plain loop has the same network, starting weights and loss. It runs in fp32 on shuffled batches of 32,
padded to their longest row, with torch's default Adam at the paper's learning rate. (Nasreen et al. give no
batch size, so Hasan's serves for both.) Both sides are scored after every epoch, off the clock, until three
epochs bring nothing better. The ratio compares their times to come within 0.005 of the plain loop's best.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import count
from time import perf_counter, process_time
from typing import Any
from unittest.mock import patch

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from benchmarks.corpora import load
from modelsvc.examples import all_dialogues, all_passages, examples_of
from modelsvc.methods import SegmenterSettings, TaggerSettings
from modelsvc.neural.devices import device
from modelsvc.neural.loop import PATIENCE, Course, run_course
from modelsvc.progress import Progress, silent
from modelsvc.protocols import Fitting
from modelsvc.segmenters import crnn, network
from modelsvc.segmenters.threshold import aupr, outcomes
from modelsvc.taggers import bilstm

PLAIN_BATCH = 32
TOLERANCE = 0.005
Loss = Callable[[Any, Tensor], Tensor]


def clock() -> float:
    """On one thread, CPU time, which other work on the machine hardly disturbs."""
    if device().type == "cuda":
        torch.cuda.synchronize()
    return process_time() if device().type == "cpu" and torch.get_num_threads() == 1 else perf_counter()


@dataclass(frozen=True)
class Epoch:
    seconds: float
    score: float


class Watch:
    """Scores a network after each epoch, and counts only the time between."""

    def __init__(self, name: str, validate: Callable[[Any, Progress], float]) -> None:
        self.name, self.validate = name, validate
        self.epochs: list[Epoch] = []
        self.started = clock()

    def __call__(self, trained: nn.Module, progress: Progress = silent) -> float:
        seconds = clock() - self.started
        self.epochs.append(Epoch(seconds, self.validate(trained, progress)))
        print(
            f"  {self.name}, epoch {len(self.epochs)}: {seconds:.1f} s, {self.epochs[-1].score:.3f}",
            flush=True,
        )
        self.started = clock() - seconds
        return self.epochs[-1].score

    def best(self) -> float:
        return max(epoch.score for epoch in self.epochs)

    def seconds_to(self, score: float) -> float:
        return next((epoch.seconds for epoch in self.epochs if epoch.score >= score), float("inf"))


def plain_crnn(settings: SegmenterSettings, fitting: Fitting) -> Watch:
    """A message to a row, in training and in scoring alike."""
    model = crnn.RECIPE.untrained(settings, fitting, silent)
    passages = all_passages(fitting.train)
    rows = [(model.stream([p], silent), torch.tensor([network.NO_LABEL, *model.labels(p)])) for p in passages]

    def loss(net: nn.Module, batch: Tensor) -> Tensor:
        tokens, labels = zip(*(rows[index] for index in batch), strict=True)
        wanted = pad_sequence(list(labels), True, network.NO_LABEL).to(device())
        return network.boundary_loss(net(pad_sequence(list(tokens), True).to(device())), wanted)

    def validate(net: nn.Module, progress: Progress) -> float:
        held = all_passages(fitting.validation)
        return aupr(
            *outcomes(held, [gaps for [gaps] in model.gaps([[passage] for passage in held], progress)])
        )

    return run_plain(model.network, len(rows), loss, 0.001, validate)


def plain_bilstm(settings: TaggerSettings, fitting: Fitting, validate: Any) -> Watch:
    """An utterance and its context to a row."""
    model = bilstm.untrained(settings, fitting, silent)
    dialogues = all_dialogues(fitting.train)
    script = model.script(dialogues, silent)
    labels = model.labels(script)
    weights = bilstm.loss_weights(dialogues, labels)

    def loss(net: Any, batch: Tensor) -> Tensor:
        windows = script.windows[batch]
        vectors = net.read_padded([script.inputs[index] for index in windows.flatten().tolist()])
        logits = net(vectors.view(*windows.shape, -1), script, batch, labels)
        return (nn.functional.cross_entropy(logits, labels[batch], reduction="none") * weights[batch]).mean()

    return run_plain(model.network, len(labels), loss, 0.01, validate)


def run_plain(net: nn.Module, rows: int, loss: Loss, rate: float, validate: Any) -> Watch:
    optimiser = torch.optim.Adam(net.to(device()).parameters(), lr=rate)
    watch = Watch("plain", validate)
    for epoch in count(1):
        net.train()
        for batch in torch.randperm(rows).split(PLAIN_BATCH):
            optimiser.zero_grad()
            loss(net, batch).backward()
            optimiser.step()
        watch(net.eval())
        if epoch == 50 or all(each.score < watch.best() for each in watch.epochs[-PATIENCE:]):
            break
    return watch


def run_ours(module: Any, fit: Callable[[], object]) -> Watch:
    """The product's own `fit`, with the watch in place of its validation."""
    watches = []

    def watched_course(net: nn.Module, course: Course, seed: int, progress: Progress) -> dict[str, float]:
        watches.append(Watch("Turnmark", course.validate))
        return run_course(net, replace(course, validate=watches[0], fewest_epochs=1), seed, progress)

    with patch.object(module, "run_course", watched_course):
        fit()
    return watches[0]


def compare(name: str) -> None:
    sessions = load("swda-rare", "train", 50)
    fitting = Fitting(examples_of(sessions), examples_of(load("swda-rare", "dev")))
    if name == "crnn":
        print("CRNN: inner-boundary AUPR on dev")
        ours = run_ours(network, lambda: crnn.fit(SegmenterSettings(), fitting, silent))
        plain = plain_crnn(SegmenterSettings(), fitting)
    else:
        print("BiLSTM: mean average precision over codes on dev, with predicted context")
        ours = run_ours(bilstm, lambda: bilstm.fit(TaggerSettings(), fitting, silent))
        plain = plain_bilstm(TaggerSettings(), fitting, ours.validate)
    target = plain.best() - TOLERANCE
    slow, quick = plain.seconds_to(target), ours.seconds_to(target)
    each = [watch.epochs[-1].seconds / len(watch.epochs) for watch in (plain, ours)]
    print(f"Best score: plain {plain.best():.3f}, Turnmark {ours.best():.3f}")
    print(f"An epoch: plain {each[0]:.1f} s, Turnmark {each[1]:.1f} s, {each[0] / each[1]:.1f}x")
    print(f"To reach {target:.3f}: plain {slow:.1f} s, Turnmark {quick:.1f} s, {slow / quick:.1f}x\n")


if __name__ == "__main__":
    print(f"On {device().type}, {torch.get_num_threads()} thread(s)\n")
    for chosen in sys.argv[1:] or ("crnn", "bilstm"):
        compare(chosen)

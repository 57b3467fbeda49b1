"""Fine-tuning the encoder and its heads together."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from modelsvc.encoder.lessons import UNCODED, Answers, Lesson
from modelsvc.encoder.network import WINDOW, Network, Window
from modelsvc.encoder.stream import ROLELESS, Spans, Stream
from modelsvc.neural.devices import device, has_fast_bfloat16
from modelsvc.neural.loop import Course, run_course
from modelsvc.progress import Progress

# Two windows, so that the code heads learn to use neighbours which the transformer did not see.
STRETCH = 2 * WINDOW
WARM_UP = 0.06
HEAD_RATE = 1e-3
# Some transcripts do not say who is the client.
ROLELESS_SHARE = 0.15


@dataclass(frozen=True, slots=True)
class Regime:
    epochs: int
    rate: float
    pieces_per_step: int
    hidden_share: float = 0.05


@dataclass(frozen=True, slots=True)
class Stretch:
    stream: Stream
    answers: Answers
    start: int
    end: int
    roleless: bool

    def __len__(self) -> int:
        return self.end - self.start


def fine_tune(
    network: Network, lessons: Sequence[Lesson], regime: Regime, seed: int, progress: Progress
) -> None:
    if device().type == "cpu" and has_fast_bfloat16():
        # In bfloat16 the fused kernel's backward pass takes twice as long as plain products.
        network.trunk.set_attn_implementation("eager")
    course = Course(
        batches=partial(_batches, lessons, regime.pieces_per_step),
        loss=partial(_loss, regime),
        epochs=regime.epochs,
        rate=regime.rate,
        optimiser=_optimiser,
        mixed=True,
        summed=True,
        pace=lambda done: min((done + 0.002) / WARM_UP, (1 - done) / (1 - WARM_UP)),
    )
    run_course(network, course, seed, progress)


def _optimiser(network: Network, rate: float) -> torch.optim.Optimizer:
    trunk = [weight for weight in network.trunk.parameters() if weight.requires_grad]
    heads = [weight for name, weight in network.named_parameters() if not name.startswith(("trunk", "looks"))]
    groups = [{"params": [*trunk, network.looks], "lr": rate}, {"params": heads, "lr": HEAD_RATE}]
    optimiser = torch.optim.Adam(groups, betas=(0.9, 0.99), eps=1e-6, fused=True)

    def clip(*_: object) -> None:
        torch.nn.utils.clip_grad_norm_([*trunk, *heads], 1.0)

    optimiser.register_step_pre_hook(clip)
    return optimiser


def _stretches(lesson: Lesson, rng: np.random.Generator) -> list[Stretch]:
    stretches = []
    # Cut in other places each time. A version's stretches are taken by its chance, so together they
    # cover the session about once.
    for (stream, answers), chance in zip(lesson.versions, lesson.chances, strict=True):
        whole, rest = divmod(lesson.repeats * chance, 1)
        for share in (*[1.0] * int(whole), rest):
            length, first = len(stream), -int(rng.integers(STRETCH)) * (len(stream) > STRETCH)
            for start in range(first, length, STRETCH):
                if rng.random() < share:
                    span = max(start, 0), min(start + STRETCH, length)
                    stretches.append(Stretch(stream, answers, *span, rng.random() < ROLELESS_SHARE))
    return stretches


def _batches(lessons: Sequence[Lesson], pieces: int, rng: np.random.Generator) -> list[list[Stretch]]:
    stretches = [stretch for lesson in lessons for stretch in _stretches(lesson, rng)]
    # Roughly by length, so that a batch has little padding, yet other company each epoch.
    blurred = np.minimum([len(stretch) for stretch in stretches], WINDOW) * rng.uniform(
        1, 1.4, len(stretches)
    )
    batches: list[list[Stretch]] = []
    size = pieces
    for index in np.argsort(blurred):
        if size >= pieces:
            batches.append([])
            size = 0
        batches[-1].append(stretches[index])
        size += len(stretches[index])
    return [batches[index] for index in rng.permutation(len(batches))]


def _windows(stretch: Stretch) -> list[Window]:
    starts = range(stretch.start, stretch.end, WINDOW)
    return [Window(stretch.stream, start, min(start + WINDOW, stretch.end)) for start in starts]


def _loss(regime: Regime, network: Network, batch: Sequence[Stretch]) -> Tensor:
    """Summed over decisions, so that a boundary and a code count alike, as they do for a coder."""
    windows = [_windows(stretch) for stretch in batch]
    read = iter(network.read([window for own in windows for window in own], regime.hidden_share))
    states = [torch.cat([next(read) for _ in own]) for own in windows]
    loss = network.looks.sum() * 0
    for stretch, own in zip(batch, states, strict=True):
        pieces = np.flatnonzero(stretch.stream.may_start[stretch.start + 1 : stretch.end]) + 1
        gaps = network.gaps(own, pieces) if stretch.answers.cuts else None
        for head, answers in stretch.answers.cuts.items():
            wanted = network.put(answers[stretch.start + pieces])
            logits = network.cuts[head](gaps)[:, 0]
            loss = loss + functional.binary_cross_entropy_with_logits(logits, wanted, reduction="sum")
    for head, layer in network.codes.items():
        found = [
            (own, _within(s, head)) for s, own in zip(batch, states, strict=True) if head in s.answers.codes
        ]
        if runs := [(own, spans) for own, (spans, labels) in found if len(labels)]:
            wanted = network.put(np.concatenate([labels for _, (_, labels) in found]))
            loss = loss + functional.cross_entropy(layer(network.segments(runs)), wanted, reduction="sum")
    return loss * 10 / regime.pieces_per_step


def _within(stretch: Stretch, head: str) -> tuple[Spans, np.ndarray]:
    """The segments that reach into a stretch. One that it holds too little of is context only."""
    spans, labels = stretch.answers.codes[head]
    inside = slice(np.searchsorted(spans.lasts, stretch.start), np.searchsorted(spans.firsts, stretch.end))
    firsts, lasts = spans.firsts[inside] - stretch.start, spans.lasts[inside] - stretch.start
    clipped = np.maximum(firsts, 0), np.minimum(lasts, len(stretch) - 1)
    enough = clipped[1] - clipped[0] >= np.minimum(lasts - firsts, WINDOW // 2)
    standings = spans.standings[inside] % ROLELESS if stretch.roleless else spans.standings[inside]
    return Spans(*clipped, standings), np.where(enough, labels[inside], UNCODED)

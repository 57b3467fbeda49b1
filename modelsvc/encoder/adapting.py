"""Tuning the encoder on a project's codings. One training serves its segmenter and its tagger."""

from collections.abc import Sequence

import numpy as np
import torch

from modelsvc.encoder import hub
from modelsvc.encoder.lessons import Answers, Lesson, code_answers, cut_answers
from modelsvc.encoder.network import Network, Shape
from modelsvc.encoder.packing import pack, unpack
from modelsvc.encoder.reader import Reader, reader_of
from modelsvc.encoder.stream import Stream, stream_of
from modelsvc.encoder.tuning import Regime, fine_tune
from modelsvc.examples import Example, codes_used, has_boundaries, token_estimate
from modelsvc.methods import DEFAULT_ENCODER
from modelsvc.neural.devices import device
from modelsvc.progress import Progress
from modelsvc.protocols import Fitting
from modelsvc.starters import catalogue
from modelsvc.starters.suiting import codes_sentences, in_sentences, suited
from modelsvc.study import Study

HEAD = "own"
# A CPU reads the sessions as often as this many pieces allow, which takes two cores about two minutes.
USUAL_PIECES, MOST_EPOCHS = 400_000, 10
SECONDS_PER_PIECE = 3e-4
RATE = 1.5e-4


def _passes(pieces: float) -> float:
    usual = USUAL_PIECES * (1 if device().type == "cpu" else 20)
    return float(np.clip(usual / pieces, 1, MOST_EPOCHS))


def effort(examples: Sequence[Example]) -> float:
    pieces = token_estimate(examples)
    return 1 + pieces * _passes(pieces) * SECONDS_PER_PIECE


def tuned_reader(encoder: str, fitting: Fitting, progress: Progress) -> Reader:
    return fitting.once((__name__, encoder), lambda: reader_of(pack(_tune(encoder, fitting, progress))))


def _tune(encoder: str, fitting: Fitting, progress: Progress) -> Network:
    progress(0, "Reading the sessions")
    examples = fitting.everything
    labels = codes_used(examples)
    study, splits = suited(fitting), has_boundaries(examples)
    network = _starting_network(encoder, study, labels, fitting.seed)
    sentences = codes_sentences(study, examples)
    versions = [_versions(example, network.shape, splits, sentences) for example in examples]
    pieces = sum(len(own[0][0]) for own in versions)
    passes = _passes(pieces)
    lessons = [Lesson(own, [1 / len(own)] * len(own), passes / round(passes)) for own in versions]
    # Enough steps for new heads to settle, however little there is to read.
    per_step = int(np.clip(pieces * passes / 600, 200, 2000))
    fine_tune(network, lessons, Regime(round(passes), RATE, per_step), fitting.seed, progress)
    return network


def _versions(example: Example, shape: Shape, splits: bool, sentences: bool) -> list[tuple[Stream, Answers]]:
    """One for each coding, and with `sentences` another that codes it a sentence at a time."""
    stream = stream_of(example.passages, hub.vocabulary(shape.encoder))
    versions = []
    for index, coding in enumerate(example.codings):
        cuts = {HEAD: cut_answers(stream, [p.cuts[index] for p in example.passages])} if splits else {}
        if not coding.has_codes:
            versions.append((stream, Answers(cuts)))
            continue
        dialogue = example.dialogues[index]
        for own in (dialogue, in_sentences(dialogue)) if sentences else (dialogue,):
            versions.append((stream, Answers(cuts, {HEAD: code_answers(stream, own, shape.codes[HEAD])})))
    return versions


@torch.no_grad()
def _starting_network(encoder: str, study: Study, labels: Sequence[str], seed: int) -> Network:
    """The nearest starter, with its heads where they mean the same. Another encoder has no starters."""
    name = catalogue.nearest(study)
    starter = unpack(catalogue.packed(name)) if name and encoder == DEFAULT_ENCODER else None
    torch.manual_seed(seed)
    network = Network(
        Shape(encoder, starter.shape.layers if starter else None, (HEAD,), {HEAD: labels} if labels else {})
    )
    if not starter:
        return network
    network.load_state_dict(starter.state_dict(), strict=False)
    cutting = catalogue.boundary_head(study)
    own = cutting.head if cutting and cutting.starter == name else starter.shape.cuts[0]
    network.cuts[HEAD].load_state_dict(starter.cuts[own].state_dict())
    if labels and (coding := catalogue.code_head(study)):
        source, target = starter.code_head(coding.head), network.code_head(HEAD)
        # The starter's logits are all low but the best, so a code that it lacks must start low too.
        target.weight[:], target.bias[:] = source.weight.mean(0), source.bias.mean()
        for row, label in reversed(list(enumerate(starter.shape.codes[coding.head]))):
            for index in [labels.index(code) for code in coding.meanings.get(label, ()) if code in labels]:
                target.weight[index], target.bias[index] = source.weight[row], source.bias[row]
    return network

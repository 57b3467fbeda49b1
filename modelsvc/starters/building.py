"""Training the starters on public corpora's train splits, with thresholds and temperatures from dev."""

import gzip
import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from modelsvc.contest import temperature_in_folds
from modelsvc.encoder.network import Network
from modelsvc.encoder.packing import pack, unpack
from modelsvc.encoder.reader import reader_of
from modelsvc.encoder.tuning import fine_tune
from modelsvc.examples import all_dialogues, examples_of
from modelsvc.methods import SegmenterSettings
from modelsvc.pacing import divide, labelled
from modelsvc.progress import Progress, silent
from modelsvc.protocols import Fitting
from modelsvc.segmenters.encoder import EncoderSegmenter
from modelsvc.segmenters.threshold import choose_threshold
from modelsvc.splitting import Fold
from modelsvc.starters import second_opinion
from modelsvc.starters.catalogue import facts_file, opinions_file, weights_file
from modelsvc.starters.loading import head_tagger
from modelsvc.starters.recipes import RECIPES, Corpora, Recipe
from modelsvc.taggers.ranking import utterances_of

SEED = 0


def build(names: Sequence[str], corpora: Corpora, folder: Path, progress: Progress = silent) -> None:
    """One that begins from another starter finds it in the same folder."""
    for name, report in zip(names, divide(progress, *[1] * len(names)), strict=True):
        recipe = RECIPES[name]
        network = starting_network(recipe, corpora, folder)
        lessons = list(recipe.lessons(network.shape, corpora))
        fine_tune(network, lessons, recipe.regime, SEED, labelled(report, f"Training the {name} starter"))
        finish(name, network, corpora, folder)


def starting_network(recipe: Recipe, corpora: Corpora, folder: Path) -> Network:
    shape = recipe.shape(corpora)
    earlier = unpack(weights_file(recipe.after, folder).read_bytes()).state_dict() if recipe.after else {}
    torch.manual_seed(SEED)
    network = Network(shape)
    network.load_state_dict(earlier, strict=False)
    return network


def finish(name: str, network: Network, corpora: Corpora, folder: Path) -> None:
    recipe = RECIPES[name]
    cuts = {head: corpus for source in reversed(recipe.sources) for head, corpus in source.cuts.items()}
    codes = {head: corpus for source in recipe.sources for head, corpus in source.codes.items()}
    opinions = {}
    for head, corpus in codes.items():
        dialogues, labels = all_dialogues(examples_of(corpora(corpus, "train"))), network.shape.codes[head]
        used = Counter(utterance.code for utterance in utterances_of(dialogues))
        counts = np.array([used[label] for label in labels])
        lifts = -recipe.lift * np.log(counts / counts.mean())
        network.code_head(head).bias.detach().add_(network.put(lifts.astype(np.float32)))
        if recipe.seconded:
            opinions[head] = second_opinion.learn(dialogues, labels, lifts)
    packed = pack(network)
    reader, tuned = reader_of(packed), {}
    for head, corpus in cuts.items():
        segmenter = EncoderSegmenter(SegmenterSettings(method="encoder"), reader, head)
        dev = Fitting((), examples_of(corpora(corpus, "dev")))
        tuned[head] = {"threshold": choose_threshold(segmenter, dev, silent)}
    for head, corpus in codes.items():
        tagger = head_tagger(reader, head, opinions.get(head))
        fold = Fold((), examples_of(corpora(corpus, "dev")))
        roles = dict.fromkeys(tagger.codes)
        tuned[head] = {"temperature": temperature_in_folds([tagger], [fold], roles)}
    weights_file(name, folder).write_bytes(packed)
    if opinions:
        opinions_file(name, folder).write_bytes(gzip.compress(json.dumps(opinions).encode(), mtime=0))
    facts = {"labels": network.shape.codes, "tuned": tuned}
    facts_file(name, folder).write_text(json.dumps(facts, indent=1) + "\n")

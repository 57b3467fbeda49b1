"""The grain whose starter cuts most as the coders do. Their codings say more than a setting."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from modelsvc.examples import Example, all_dialogues, has_boundaries, in_groups
from modelsvc.progress import silent
from modelsvc.proposals import boundaries
from modelsvc.starters.loading import starter_segmenter
from modelsvc.study import Study

SAMPLE_CHARACTERS = 20_000
# Coders who leave more than this share of boundaries between two segments of one code do not join thoughts.
UNJOINED_SHARE = 0.2
# Where they do, the tagger takes back most of the cuts that were not wanted.
JOINED_COST = 0.3
# Another grain must leave less than this share of the corrections that the project's own leaves.
CLEARLY_BETTER = 0.85


def joins_thoughts(examples: Sequence[Example]) -> bool:
    pairs = [pair for dialogue in all_dialogues(examples) for pair in pairwise(dialogue.utterances)]
    alike = [first.code == second.code for first, second in pairs if first.passage == second.passage]
    return sum(alike) <= UNJOINED_SHARE * len(alike) and any(example.has_codes for example in examples)


def suited(study: Study, examples: Sequence[Example]) -> Study:
    if not has_boundaries(examples):
        return replace(study, grain="turn")
    sample = next(in_groups(examples, lambda example: example.characters, SAMPLE_CHARACTERS))

    def cost(candidate: Study) -> float:
        segmenter, missed, unwanted = starter_segmenter(candidate), 0, 0
        for example, found in zip(sample, segmenter.gaps([e.passages for e in sample], silent), strict=True):
            for passage, gaps in zip(example.passages, found, strict=True):
                cuts = boundaries(gaps, segmenter.tuned["threshold"])
                missed += len(passage.cuts[0] - cuts)
                unwanted += len(cuts - passage.cuts[0])
        joined = candidate.grain == "thought" and joins_thoughts(examples)
        return (missed + unwanted * (JOINED_COST if joined else 1)) * (
            CLEARLY_BETTER if candidate == study else 1
        )

    grains = dict.fromkeys((study.grain, "act", "clause", "thought"))
    return min((replace(study, grain=grain) for grain in grains), key=cost)

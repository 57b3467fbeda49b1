"""The grain whose starter cuts most as the coders do. Their codings say more than a setting."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from modelsvc.corpus import spans_from_starts
from modelsvc.examples import Dialogue, Example, Utterance, all_dialogues, has_boundaries
from modelsvc.grouping import in_groups
from modelsvc.progress import silent
from modelsvc.proposals import boundaries
from modelsvc.protocols import Fitting
from modelsvc.segmenters.rules import THRESHOLD, rule_gaps
from modelsvc.starters.loading import starter_segmenter
from modelsvc.study import Study

SAMPLE_CHARACTERS = 20_000
# Coders who leave more than this share of boundaries between two segments of one code do not join thoughts.
UNJOINED_SHARE = 0.2
# Nor is joining of use unless they pass over this many sentence ends for each cut.
RUN_ON = 0.6
# Where they join, the tagger takes back most of the cuts that were not wanted.
JOINED_COST = 0.3
# Another grain must leave less than this share of the corrections that the project's own leaves.
CLEARLY_BETTER = 0.85


def joins_thoughts(examples: Sequence[Example]) -> bool:
    """Whether coders often run sentences together, and seldom cut between two of one code."""
    dialogues = all_dialogues(examples)
    pairs = [pair for dialogue in dialogues for pair in pairwise(dialogue.utterances)]
    alike = [first.code == second.code for first, second in pairs if first.passage == second.passage]
    run_on = sum(len(_sentences(u)) - 1 for dialogue in dialogues for u in dialogue.utterances)
    return bool(dialogues) and sum(alike) <= UNJOINED_SHARE * len(alike) and run_on >= RUN_ON * len(alike)


def codes_sentences(study: Study, examples: Sequence[Example]) -> bool:
    """Whether a tagger will be asked about single sentences, which are then joined."""
    return study.grain == "thought" and joins_thoughts(examples)


def as_proposed(study: Study, examples: Sequence[Example]) -> list[Dialogue]:
    dialogues = all_dialogues(examples)
    return list(map(in_sentences, dialogues)) if codes_sentences(study, examples) else dialogues


def in_sentences(dialogue: Dialogue) -> Dialogue:
    return replace(dialogue, utterances=[each for own in dialogue.utterances for each in _sentences(own)])


def _sentences(utterance: Utterance) -> list[Utterance]:
    starts = [0, *boundaries(rule_gaps(utterance.text, "thought"), THRESHOLD)]
    return [
        replace(utterance, text=utterance.text[start:end], start=utterance.start + start, memo={})
        for start, end in spans_from_starts(utterance.text, (), sorted(starts))
    ]


def suited(fitting: Fitting) -> Study:
    return fitting.once(__name__, lambda: _suited(fitting.study, fitting.everything))


def _suited(study: Study, examples: Sequence[Example]) -> Study:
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
        joined = codes_sentences(candidate, examples)
        return (missed + unwanted * (JOINED_COST if joined else 1)) * (
            CLEARLY_BETTER if candidate == study else 1
        )

    grains = dict.fromkeys((study.grain, "act", "clause", "thought"))
    return min((replace(study, grain=grain) for grain in grains), key=cost)

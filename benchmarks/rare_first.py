"""How many rare-code segments a coder meets in the "likely rare codes first" order, against a random one.

TURNMARK_SHARED=FOLDER python -m benchmarks.rare_first [--split dev]

The starter proposes for swda-rare's calls from their raw turns, and they are ranked as the queue ranks them.
The coder reads from the top. The published codes say what they find, and play no part in the ranking.
"""

import argparse
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from annotator.formats.codebook import built_in
from benchmarks.corpora import load
from benchmarks.tables import print_rows
from modelsvc import ordering
from modelsvc.corpus import Session
from modelsvc.proposals import propose
from modelsvc.proposing_models import in_use
from modelsvc.study import CodeText, Study

# Every other code is under 3% of the training split's segments, and together they are under 10%.
COMMON = {"other", "b"}
SHARES_READ = np.array([0.05, 0.1, 0.2, 0.5])
SHUFFLES = 2000


def rarities(sessions: Sequence[Session], words: Sequence[int]) -> list[float]:
    study = Study(tuple(CodeText(entry.code) for entry in built_in("rare-da").codes))
    models = in_use(study, None, None)
    if models.missing:
        raise SystemExit(models.missing)
    uncoded = [replace(session, codings=()) for session in sessions]
    proposed = propose(uncoded, study.roles, segmenter=models.segmenter, tagger=models.tagger)
    expected = [ordering.expected_counts(messages) for messages in proposed]
    rare = ordering.rare_codes(sum(map(Counter, expected), Counter()))
    return [ordering.rarity(own, rare, length) for own, length in zip(expected, words, strict=True)]


def found(order: np.ndarray, words: np.ndarray, rare: np.ndarray) -> np.ndarray:
    """At each share of the words. The session in which the reading stops counts in proportion."""
    return np.interp(SHARES_READ * words.sum(), np.cumsum([0, *words[order]]), np.cumsum([0, *rare[order]]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    sessions = load("swda-rare", parser.parse_args().split)
    words = np.array([sum(len(message.text.split()) for message in each.messages) for each in sessions])
    rare = np.array([sum(s.code not in COMMON for s in each.codings[0].segments) for each in sessions])
    generator = np.random.default_rng(0)
    random = np.mean([found(generator.permutation(len(rare)), words, rare) for _ in range(SHUFFLES)], 0)
    ranked, best = (
        found(np.argsort(np.negative(scores), kind="stable"), words, rare)
        for scores in (rarities(sessions, words.tolist()), rare / words)
    )
    print(f"{len(sessions)} calls, {words.sum():,} words, {rare.sum():,} segments with a rare code\n")
    print_rows(
        ["Words read", "Random order", "Rare first", "Ratio", "Ratio of the best possible order"],
        [
            [f"{share:.0%}", f"{usual:.0f}", f"{ours:.0f}", f"{ours / usual:.2f}×", f"{most / usual:.2f}×"]
            for share, usual, ours, most in zip(SHARES_READ, random, ranked, best, strict=True)
        ],
    )


if __name__ == "__main__":
    main()

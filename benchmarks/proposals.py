"""Time the starters' proposals for Switchboard's test conversations, beside a plain pass of the same encoder.

python -m benchmarks.proposals

Turnmark starts from raw turns, and ends with boundaries and three codes for each segment. The plain pass is
given the gold segments, and only encodes them, in fp32 with transformers. Loading is off both clocks.
"""

from collections.abc import Callable, Sequence
from functools import partial
from statistics import median
from time import perf_counter

import torch
from transformers import AutoModel

from benchmarks.corpora import load, study_of
from benchmarks.scoring import uncoded
from benchmarks.tables import print_rows
from modelsvc.encoder import hub, reader
from modelsvc.encoder.locating import locate
from modelsvc.methods import DEFAULT_ENCODER
from modelsvc.neural.devices import describe
from modelsvc.proposals import propose
from modelsvc.proposing_models import in_use

RUNS = 3
# The plain pass reads this many segments, which keeps the run short.
SAMPLE = 2000


def rate(count: int, work: Callable[[], object]) -> float:
    seconds = []
    for _ in range(RUNS):
        reader.forget()
        started = perf_counter()
        work()
        seconds.append(perf_counter() - started)
    return count / median(seconds)


def main() -> None:
    sessions = load("swda-rare", "test")
    texts = [s.messages[g.message].text[g.start : g.end] for s in sessions for g in s.codings[0].segments]
    study = study_of(sessions)
    models = in_use(study, None, None)
    halves = {"segmenter": models.segmenter, "tagger": models.tagger}
    ours = rate(len(texts), partial(propose, uncoded(sessions), study.roles, **halves))

    model, tokenizer = AutoModel.from_pretrained(locate(DEFAULT_ENCODER)), hub.tokenizer(DEFAULT_ENCODER)

    @torch.inference_mode()
    def plain(sample: Sequence[str], size: int) -> None:
        for start in range(0, len(sample), size):
            model(**tokenizer(sample[start : start + size], padding=True, return_tensors="pt"))

    sample = texts[:: len(texts) // SAMPLE]
    rivals = {
        "Plain, an utterance at a time": rate(len(sample), partial(plain, sample, 1)),
        "Plain, 32 at a time": rate(len(sample), partial(plain, sample, 32)),
        "Plain, 32 at a time, sorted by length": rate(
            len(sample), partial(plain, sorted(sample, key=len), 32)
        ),
    }
    print(f"{len(texts):,} segments on {describe()}\n")
    print_rows(
        ["", "Segments a second", "Turnmark's ratio"],
        [["Turnmark", f"{ours:,.0f}"], *([t, f"{r:,.0f}", f"{ours / r:.1f}×"] for t, r in rivals.items())],
    )


if __name__ == "__main__":
    main()

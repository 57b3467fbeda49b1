"""The coded corpora that the model benchmarks read, from the folder that TURNMARK_SHARED names."""

import os
import sys
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from annotator.formats.reading import read_sessions
from modelsvc.corpus import Session
from modelsvc.examples import codes_used, examples_of
from modelsvc.study import CodeText, Study


def shared() -> Path:
    if "TURNMARK_SHARED" not in os.environ:
        sys.exit("Set TURNMARK_SHARED to the folder that holds corpora/, as docs/papers.md describes.")
    return Path(os.environ["TURNMARK_SHARED"])


def corpus_file(corpus: str, split: str) -> Path:
    return shared() / "corpora" / corpus / f"{split}.jsonl.gz"


def load(corpus: str, split: str, first: int | None = None) -> list[Session]:
    path = corpus_file(corpus, split)
    with path.open("rb") as file:
        return [found.session for found in islice(read_sessions(path.name, file), first)]


def study_of(sessions: Sequence[Session]) -> Study:
    return Study(tuple(map(CodeText, codes_used(examples_of(sessions)))))

"""Named yes-or-no features, such as words and pairs of words, as the columns of a sparse matrix."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

import numpy as np
from scipy import sparse

from modelsvc.examples import Utterance

MOST_CUES = 8000


def word_cues(utterance: Utterance) -> list[str]:
    words = utterance.words
    return [*words, *map(" ".join, pairwise(["^", *words, "$"]))]


def common_cues(rows: Sequence[Iterable[str]]) -> dict[str, float]:
    """The commonest, each with its inverse document frequency."""
    counts = Counter(cue for row in rows for cue in dict.fromkeys(row))
    return {
        cue: 1 + round(float(np.log((1 + len(rows)) / (1 + n))), 3)
        for cue, n in counts.most_common(MOST_CUES)
    }


def cue_matrix(rows: Iterable[Iterable[str]], cues: Mapping[str, float]) -> sparse.csr_matrix:
    """Each row has length 1, or is empty."""
    columns = {cue: index for index, cue in enumerate(cues)}
    found = [sorted({columns[cue] for cue in row if cue in columns}) for row in rows]
    counts = [len(row) for row in found]
    indices = np.array([column for row in found for column in row], dtype=np.int32)
    values = np.array(list(cues.values()))[indices]
    owners = np.repeat(np.arange(len(found)), counts)
    values /= np.sqrt(np.bincount(owners, values**2, len(found)))[owners]
    return sparse.csr_matrix((values, indices, np.cumsum([0, *counts])), (len(found), len(cues)), np.float32)

"""Scoring models against coded sessions."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from operator import attrgetter
from typing import TypeVar

import numpy as np

from modelsvc.corpus import CodeRoles, Session
from modelsvc.errors import UserError
from modelsvc.examples import Example, examples_of
from modelsvc.pacing import divide
from modelsvc.progress import Progress, silent
from modelsvc.proposals import ProposedMessage, propose
from modelsvc.protocols import Segmenter, Tagger
from modelsvc.scores import BoundaryScores, CodeScore, CodeScores, Confusion, Scores

Count = TypeVar("Count", int, np.ndarray)
# A coder's code, the proposed one, and the tagger's probability for it.
Verdict = tuple[str, str | None, float]


@dataclass(frozen=True, slots=True)
class Tally:
    """What models made of some sessions. Those of separate folds add up."""

    sessions: tuple[str, ...] = ()
    segments: int = 0
    # Inner boundaries: the coder's, the proposed ones, and those in both.
    wanted: int = 0
    offered: int = 0
    hits: int = 0
    recodes: int = 0
    verdicts: tuple[Verdict, ...] = ()

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(*(getattr(self, each.name) + getattr(other, each.name) for each in fields(self)))

    @property
    def corrections(self) -> int:
        return self.wanted + self.offered - 2 * self.hits + self.recodes

    def scores(self) -> Scores:
        split = self.wanted + self.offered
        return Scores(
            sessions=list(dict.fromkeys(self.sessions)),
            segments=self.segments,
            boundaries=BoundaryScores(**_scores(self.hits, self.wanted, self.offered)) if split else None,
            codes=code_scores(self.verdicts) if self.verdicts else None,
            corrections_per_100=100 * self.corrections / self.segments,
        )


def evaluate(
    sessions: Sequence[Session],
    codes: CodeRoles,
    segmenter: Segmenter | None,
    tagger: Tagger | None,
    *,
    progress: Progress = silent,
) -> Scores:
    """Score against each session's first coding. Pass only sessions that the models never learned from."""
    examples = examples_of(sessions)
    if not examples:
        raise UserError("There are no coded sessions to score against.")
    return tally(examples, codes, segmenter, tagger, progress).scores()


def tally(
    examples: Sequence[Example],
    codes: CodeRoles,
    segmenter: Segmenter | None,
    tagger: Tagger | None,
    progress: Progress,
) -> Tally:
    tagging, proposing = divide(progress, bool(tagger), 4 * bool(segmenter))
    coded = [example for example in examples if example.has_codes]
    verdicts = [v for own in judge(tagger, coded, codes, tagging) for v in own] if tagger else []
    total = Tally(
        sessions=tuple(example.session.id for example in examples),
        segments=sum(len(example.codings[0].segments) for example in examples),
        verdicts=tuple(verdicts),
    )
    if not segmenter:
        return replace(total, recodes=sum(gold != proposed for gold, proposed, _ in verdicts))
    blank = [replace(example.session, codings=()) for example in examples]
    proposals = propose(blank, codes, segmenter=segmenter, tagger=tagger, progress=proposing)
    total = sum(map(_corrections, examples, proposals), total)
    return total if tagger else replace(total, recodes=0)


def _corrections(example: Example, proposal: Sequence[ProposedMessage]) -> Tally:
    free = {(passage.message, passage.offset) for passage in example.passages}
    wanted = {(segment.message, segment.start) for segment in example.codings[0].segments} - free
    offered = {(index, s.start) for index, message in enumerate(proposal) for s in message.segments} - free
    recodes = 0
    for segment in example.codings[0].segments:
        # Once split and merged, a segment holds the code that was proposed at its first character.
        proposed = proposal[segment.message].segments
        held = proposed[bisect_right(proposed, segment.start, key=attrgetter("start")) - 1]
        recodes += segment.code not in (None, held.code)
    return Tally(wanted=len(wanted), offered=len(offered), hits=len(wanted & offered), recodes=recodes)


def judge(
    tagger: Tagger,
    examples: Sequence[Example],
    codes: CodeRoles,
    progress: Progress,
    *,
    gold_context: bool = False,
) -> list[list[Verdict]]:
    """For each coded session, what the tagger makes of each coded segment of its first coding."""
    dialogues = [example.dialogues[0] for example in examples]
    return [
        [
            (utterance.code, *likeliest[0]) if likeliest else (utterance.code, None, 0.0)
            for utterance, likeliest in zip(dialogue.utterances, ranked, strict=True)
            if utterance.code is not None
        ]
        for dialogue, ranked in zip(
            dialogues, tagger.tag(dialogues, codes, progress, given=gold_context), strict=True
        )
    ]


def precision_recall_f1(
    hits: Count, wanted: Count, offered: Count
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Element by element. A score with nothing to divide by is 0."""
    return (
        hits / np.maximum(offered, 1),
        hits / np.maximum(wanted, 1),
        2 * hits / np.maximum(wanted + offered, 1),
    )


def _scores(hits: int, wanted: int, offered: int) -> CodeScore:
    precision, recall, f1 = map(float, precision_recall_f1(hits, wanted, offered))
    return CodeScore(precision=precision, recall=recall, f1=f1, support=wanted)


def code_names(verdicts: Sequence[Verdict]) -> list[str | None]:
    names = {code for gold, proposed, _ in verdicts for code in (gold, proposed)}
    return sorted(names, key=lambda code: (code is None, code))


def confusion_matrix(verdicts: Sequence[Verdict], names: Sequence[str | None]) -> np.ndarray:
    ids = {code: index for index, code in enumerate(names)}
    cells = [ids[gold] * len(names) + ids[proposed] for gold, proposed, _ in verdicts]
    return np.bincount(cells, minlength=len(names) ** 2).reshape(len(names), len(names))


def tallies(matrix: np.ndarray) -> np.ndarray:
    """(3, codes): each code's hits, the coder's count and the tagger's count."""
    return np.stack([matrix.diagonal(), matrix.sum(1), matrix.sum(0)])


def averages(counts: np.ndarray) -> dict[str, float]:
    """Accuracy and the macro averages, from `tallies`."""
    hits, wanted, offered = counts
    precision, recall, f1 = (
        float(each[wanted > 0].mean()) for each in precision_recall_f1(hits, wanted, offered)
    )
    accuracy = float(hits.sum() / wanted.sum())
    return {"accuracy": accuracy, "macro_precision": precision, "macro_recall": recall, "macro_f1": f1}


def code_scores(verdicts: Sequence[Verdict]) -> CodeScores:
    names = code_names(verdicts)
    matrix = confusion_matrix(verdicts, names)
    counts = tallies(matrix)
    overall = averages(counts)
    return CodeScores(
        accuracy=overall["accuracy"],
        macro_precision=overall["macro_precision"],
        macro_recall=overall["macro_recall"],
        macro_f1=overall["macro_f1"],
        per_code={
            code: _scores(*own) for code, own in zip(names, counts.T.tolist(), strict=True) if code and own[1]
        },
        confusion=Confusion(codes=names, counts=matrix.tolist()),
    )

"""Submitted segments that a model which never learned from them would confidently code otherwise."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from modelsvc.contest import temperature_in_folds
from modelsvc.corpus import Session
from modelsvc.examples import Example, all_dialogues, examples_of
from modelsvc.fitting import fit_model
from modelsvc.grouping import in_groups
from modelsvc.methods import TaggerSettings
from modelsvc.pacing import divide
from modelsvc.progress import Progress, silent
from modelsvc.protocols import Fitting, Tagger
from modelsvc.splitting import holding_out, shuffled
from modelsvc.study import Study

FOLDS = 5
CONFIDENT = 0.8
# Each fold's model learns from this much text at most, so that time grows only with the text to be checked.
MOST_CHARACTERS = 600_000


@dataclass(frozen=True, slots=True)
class Disagreement:
    session: str
    coder: str
    message: int
    start: int
    end: int
    coded: str
    proposed: str
    chance: float


def disagreements(
    sessions: Sequence[Session], study: Study, progress: Progress = silent
) -> list[Disagreement]:
    """Most confident first. It takes two coded sessions."""
    examples = [example for example in shuffled(examples_of(sessions), 0) if example.has_codes]
    if len(examples) < 2:
        return []
    folds = [holding_out(examples[start::FOLDS], examples) for start in range(min(FOLDS, len(examples)))]
    learning, checking = divide(progress, 2, 1)
    taggers = [
        fit_model(TaggerSettings(method="quick"), Fitting(_first(fold.train), study=study), report)
        for fold, report in zip(folds, divide(learning, *[1] * len(folds)), strict=True)
    ]
    samples = [holding_out(_first(fold.test), ()) for fold in folds]
    temperature = temperature_in_folds(taggers, samples, study.roles)
    found: list[Disagreement] = []
    for tagger, fold, report in zip(taggers, folds, divide(checking, *[1] * len(folds)), strict=True):
        tagger.tuned["temperature"] = temperature
        found += _doubted(tagger, fold.test, study, report)
    return sorted(found, key=lambda each: (-each.chance, each.session, each.message, each.start))


def _first(examples: Sequence[Example]) -> list[Example]:
    return next(in_groups(examples, lambda example: example.characters, MOST_CHARACTERS))


def _doubted(
    tagger: Tagger, examples: Sequence[Example], study: Study, progress: Progress
) -> Iterator[Disagreement]:
    groups = list(in_groups(examples, lambda example: example.characters))
    for group, report in zip(groups, divide(progress, *map(len, groups)), strict=True):
        codings = [(e.session.id, coding) for e in group for coding in e.codings if coding.has_codes]
        tagged = tagger.tag(all_dialogues(group), study.roles, report)
        for (session, coding), ranked in zip(codings, tagged, strict=True):
            for s, likeliest in zip(coding.segments, ranked, strict=True):
                if s.code and likeliest and likeliest[0][0] != s.code and likeliest[0][1] >= CONFIDENT:
                    yield Disagreement(
                        session, coding.coder, s.message, s.start, s.end, s.code, *likeliest[0]
                    )

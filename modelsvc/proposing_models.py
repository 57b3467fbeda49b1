"""The models that propose right now: a trained version or the starters, and the quick learner on top."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from modelsvc.corpus import Session
from modelsvc.examples import examples_of
from modelsvc.grouping import in_groups
from modelsvc.pacing import divide
from modelsvc.progress import Progress, silent
from modelsvc.protocols import Segmenter, Tagger
from modelsvc.starters import catalogue, loading
from modelsvc.starters.suiting import as_proposed
from modelsvc.study import Study

# The quick learner reads this much of the newest work, so that it is done in seconds. Training reads it all.
RECENT_CHARACTERS = 150_000


@dataclass(frozen=True, slots=True)
class InUse:
    segmenter: Segmenter
    tagger: Tagger | None
    # Such as "starter" or "trained model + quick learner".
    source: str
    # Why the starters could not be used.
    missing: str | None


def in_use(
    study: Study,
    segmenter: Segmenter | None,
    tagger: Tagger | None,
    recent: Sequence[Session] = (),
    progress: Progress = silent,
    *,
    renamed: Mapping[str, str] | None = None,
    frozen: Collection[str] = (),
) -> InUse:
    """`recent` is newest first. `renamed` gives today's code for each label of the trained tagger."""
    from modelsvc.segmenters import quick as quick_segmenter
    from modelsvc.taggers import quick as quick_tagger
    from modelsvc.taggers.renamed import Renamed

    examples = examples_of(next(in_groups(recent, lambda session: session.characters, RECENT_CHARACTERS), []))
    fixed = {name for name, half in (("segmenter", segmenter), ("tagger", tagger)) if half and name in frozen}
    missing = None if len(fixed) == 2 else loading.what_is_missing()
    started = not missing and catalogue.starters_for(study)
    sources = ["trained model" if segmenter or tagger else "starter" if started else "sentence rules"]
    if tagger and renamed is not None:
        tagger = Renamed(tagger, {label: (code,) for label, code in renamed.items()})
    segmenter, tagger = segmenter or loading.starter_segmenter(study), tagger or loading.starter_tagger(study)

    cutting, coding = divide(progress, 1, 2)
    if examples and "segmenter" not in fixed:
        segmenter = quick_segmenter.learn(segmenter, examples, cutting)
        sources.append("quick learner")
    dialogues = as_proposed(study, examples)
    if "tagger" not in fixed and quick_tagger.has_more_to_go_on(study, tagger, dialogues):
        tagger = quick_tagger.learn(study, dialogues, quick_tagger.senses_for(study, tagger), coding)
        sources.append("quick learner")
    return InUse(segmenter, tagger, " + ".join(dict.fromkeys(sources)), missing)

"""The choices that make up an experiment's plan."""

from collections.abc import Iterable, Mapping
from typing import Any

from django import forms

from modelsvc.experiments.plan import CONTEXTS
from modelsvc.methods import (
    EMBEDDINGS,
    FEATURE_SETS,
    SEGMENTER_EMBEDDINGS,
    SEGMENTERS,
    TAGGERS,
    TaggerSettings,
)

SIZES = {size: str(size) for size in (50, 100, 200, 300)}


def _boxes(label: str, choices: Mapping[Any, str], initial: Iterable[Any], **options: Any) -> forms.Field:
    return forms.TypedMultipleChoiceField(
        label=label,
        choices=list(choices.items()),
        initial=list(initial),
        widget=forms.CheckboxSelectMultiple,
        **options,
    )


def _context_label(count: int, tags: bool) -> str:
    return "None" if not count else f"{count}, with codes" if tags else f"{count}, words only"


class PlanForm(forms.Form):
    folds = forms.IntegerField(
        min_value=2,
        max_value=20,
        initial=5,
        help_text="Sessions are divided into this many groups, and each is scored in turn.",
    )
    seed = forms.IntegerField(
        min_value=0,
        max_value=2**31 - 1,
        initial=0,
        help_text="The same seed and codings give the same table.",
    )
    learning_curve = forms.BooleanField(
        label="Would more coding help?",
        required=False,
        initial=True,
        help_text="Adds a learning curve: the best row is trained again on smaller shares of the sessions.",
    )
    field_order = ["methods", "features", "windows", "contexts", "speakers", "embeddings", "sizes"]


class SegmenterPlanForm(PlanForm):
    methods = _boxes("Methods", {name: method.title for name, method in SEGMENTERS.items()}, ["crf", "crnn"])
    features = _boxes(
        "Features",
        dict(
            zip(
                FEATURE_SETS,
                ("Words", "Words and parts of speech", "Words and punctuation", "All three"),
                strict=True,
            )
        ),
        ["all"],
    )
    windows = _boxes("The MLP's words on each side", {n: str(n) for n in range(1, 6)}, [2], coerce=int)
    embeddings = _boxes(
        "Word vectors", {name: EMBEDDINGS[name].capitalize() for name in SEGMENTER_EMBEDDINGS}, ["project"]
    )
    sizes = _boxes("Size of random and project vectors", SIZES, [300], coerce=int)


class TaggerPlanForm(PlanForm):
    methods = _boxes(
        "Methods", {name: method.title for name, method in TAGGERS.items()}, [TaggerSettings().method]
    )
    contexts = _boxes(
        "Earlier segments that it reads",
        {name: _context_label(*context) for name, context in CONTEXTS.items()},
        ["0", "1", "1+tags"],
    )
    speakers = _boxes(
        "Who is speaking",
        {False: "Not told", True: "Told"},
        [TaggerSettings().speaker],
        coerce=lambda text: text == "True",
    )
    embeddings = _boxes(
        "Word vectors",
        {name: words.capitalize() for name, words in EMBEDDINGS.items()},
        [TaggerSettings().embeddings],
    )
    sizes = _boxes("Size of random and project vectors", SIZES, [100], coerce=int)


FORMS = {"segmenter": SegmenterPlanForm, "tagger": TaggerPlanForm}

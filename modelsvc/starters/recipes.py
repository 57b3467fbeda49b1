"""What each starter learns from, and how."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from modelsvc.corpus import Session
from modelsvc.encoder import hub
from modelsvc.encoder.lessons import Answers, Lesson, code_answers, cut_answers
from modelsvc.encoder.network import Shape
from modelsvc.encoder.stream import joined, stream_of
from modelsvc.encoder.tuning import Regime
from modelsvc.examples import Example
from modelsvc.methods import DEFAULT_ENCODER
from modelsvc.starters.styles import STYLES

# The sessions of a corpus's split, such as ("gum", "train").
Corpora = Callable[[str, str], Sequence[Session]]


@dataclass(frozen=True, slots=True)
class Source:
    """Corpora that code the same texts, by the head that each one trains."""

    cuts: Mapping[str, str]
    codes: Mapping[str, str]
    repeats: float = 1.0


@dataclass(frozen=True, slots=True)
class Recipe:
    layers: int | None
    sources: tuple[Source, ...]
    regime: Regime
    # The starter whose layers it begins with.
    after: str | None = None
    # How much of its log frequency is taken from each label's logit, to lift the rare ones.
    lift: float = 0.0
    # Whether a linear model votes beside each code head.
    seconded: bool = False

    def shape(self, corpora: Corpora) -> Shape:
        cuts = {head: None for source in self.sources for head in source.cuts}
        codes = {
            head: sorted({g.code for s in corpora(name, "train") for g in s.codings[0].segments if g.code})
            for source in self.sources
            for head, name in source.codes.items()
        }
        return Shape(DEFAULT_ENCODER, self.layers, tuple(cuts), codes)

    def lessons(self, shape: Shape, corpora: Corpora) -> Iterator[Lesson]:
        for source in self.sources:
            names = sorted({*source.cuts.values(), *source.codes.values()})
            for sessions in zip(*(corpora(name, "train") for name in names), strict=True):
                yield _lesson(source, shape, dict(zip(names, map(Example, sessions), strict=True)))


def _lesson(source: Source, shape: Shape, examples: Mapping[str, Example]) -> Lesson:
    passages = next(iter(examples.values())).passages
    versions = []
    for style in STYLES:
        text = "".join(style(joined([passage])) for passage in passages)
        stream = stream_of(passages, hub.vocabulary(shape.encoder), text)
        cuts = {
            head: cut_answers(stream, [passage.cuts[0] for passage in examples[name].passages])
            for head, name in source.cuts.items()
        }
        codes = {
            head: code_answers(stream, examples[name].dialogues[0], shape.codes[head])
            for head, name in source.codes.items()
        }
        versions.append((stream, Answers(cuts, codes)))
    return Lesson(versions, list(STYLES.values()), source.repeats)


RECIPES: Mapping[str, Recipe] = {
    # Four of the six layers: speech comes in bulk, and acts depend little on meaning.
    "speech": Recipe(
        4,
        (
            Source(
                {"act": "swda-damsl", "rare-act": "swda-rare"},
                {"damsl": "swda-damsl", "rare-da": "swda-rare"},
            ),
            Source({"act": "ami"}, {"ami": "ami"}, repeats=0.4),
        ),
        Regime(epochs=4, rate=3e-4, pieces_per_step=1536, hidden_share=0.03),
    ),
    "prose": Recipe(
        None, (Source({"clause": "gum"}, {}),), Regime(epochs=8, rate=2.5e-4, pieces_per_step=500)
    ),
    "counselling": Recipe(
        None,
        (Source({"sentence": "annomi-sentences"}, {"annomi": "annomi", "mi": "annomi-sentences"}),),
        Regime(epochs=7, rate=1.5e-4, pieces_per_step=750, hidden_share=0.12),
        after="speech",
        lift=0.5,
        seconded=True,
    ),
}

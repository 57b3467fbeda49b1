"""The methods on offer and their settings. Light: a method's own module loads only when it is used."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from pathlib import PurePath
from types import ModuleType
from typing import Final

from modelsvc.errors import UserError, check_choice, check_number, check_switch


@dataclass(frozen=True, slots=True)
class Method:
    """`module` has the functions `effort`, `fit` and `restore`, which modelsvc.protocols describes."""

    title: str
    summary: str
    module: str
    # The settings that make a difference to it.
    uses: tuple[str, ...] = ()


_FEATURES = ("punctuation", "pos")
_VECTORS = ("embeddings", "embedding_size")

SEGMENTERS: Mapping[str, Method] = {
    "crf": Method(
        "CRF",
        "Weighs the words and marks around each gap. Trains in seconds.",
        "modelsvc.segmenters.crf",
        _FEATURES,
    ),
    "mlp": Method(
        "MLP",
        "A small network that sees a few words on each side of a gap.",
        "modelsvc.segmenters.mlp",
        (*_FEATURES, *_VECTORS, "window"),
    ),
    "brnn": Method(
        "BRNN",
        "A network that reads the text in both directions.",
        "modelsvc.segmenters.brnn",
        (*_FEATURES, *_VECTORS),
    ),
    "crnn": Method(
        "CRNN",
        "Picks out short phrases, then reads them in both directions. The best in Hasan et al.",
        "modelsvc.segmenters.crnn",
        (*_FEATURES, *_VECTORS),
    ),
    "encoder": Method(
        "Encoder",
        "A pretrained transformer, tuned from a starter. It finds boundaries and codes in one reading.",
        "modelsvc.segmenters.encoder",
        ("encoder",),
    ),
    "quick": Method(
        "Quick learner",
        "Adjusts a starter's boundaries to the coders' habits. Trains in seconds.",
        "modelsvc.segmenters.quick",
    ),
    "whole": Method(
        "Whole messages",
        "Never splits a message. For studies that give each turn one code.",
        "modelsvc.segmenters.whole",
    ),
}

TAGGERS: Mapping[str, Method] = {
    "bilstm": Method(
        "BiLSTM",
        "Reads each segment with those just before it, and takes extra care over rare codes.",
        "modelsvc.taggers.bilstm",
        ("context", "previous_tags", "speaker", *_VECTORS, "encoder"),
    ),
    "encoder": Method(
        "Encoder",
        "A pretrained transformer, tuned from a starter. Best once there are many sessions.",
        "modelsvc.taggers.encoder",
        ("encoder",),
    ),
    "quick": Method(
        "Quick learner",
        "Weighs what a starter sees in each segment, with the codebook's definitions. Trains in seconds.",
        "modelsvc.taggers.quick",
    ),
    "blend": Method(
        "Blend",
        "The encoder and the quick learner, each with half a vote.",
        "modelsvc.taggers.blend",
        ("encoder",),
    ),
}

# The halves of a version.
SEGMENTER, TAGGER = "segmenter", "tagger"
# What `auto` tries. On a tie the earlier one wins, so the steadiest come first.
CANDIDATES = {
    SEGMENTER: ("quick", "encoder", "whole", "crnn"),
    TAGGER: ("quick", "blend", "encoder", "bilstm"),
}

EMBEDDINGS: Mapping[str, str] = {
    "random": "random vectors",
    "project": "project vectors",
    "file": "vectors from a file",
    "contextual": "contextual vectors",
}
SEGMENTER_EMBEDDINGS = ("random", "project", "file")
# A file or an encoder brings its own number of dimensions.
SIZED_EMBEDDINGS = ("random", "project")

# Hasan's feature sets, as (punctuation, pos).
FEATURE_SETS: Mapping[str, tuple[bool, bool]] = {
    "words": (False, False),
    "words+pos": (False, True),
    "words+punctuation": (True, False),
    "all": (True, True),
}

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
# In place of settings: compare the methods, and keep the best.
AUTO: Final = "auto"
MAX_CONTEXT = 3
MAX_EMBEDDING_SIZE = 1024


def check_encoder(value: object) -> None:
    if not isinstance(value, str) or not value.strip():
        raise UserError("The encoder must be a model's hub name or its folder.")


def _encoder_label(method: Method, encoder: str) -> str:
    other = "encoder" in method.uses and encoder != DEFAULT_ENCODER
    return f"{method.title}, {PurePath(encoder).name}" if other else method.title


def _vectors_label(embeddings: str, size: int) -> str:
    return f"{size}-d {EMBEDDINGS[embeddings]}" if embeddings in SIZED_EMBEDDINGS else EMBEDDINGS[embeddings]


@dataclass(frozen=True, slots=True)
class SegmenterSettings:
    method: str = "crnn"
    punctuation: bool = True
    pos: bool = True
    embeddings: str = "project"
    embedding_size: int = 300
    # The MLP's n: how many tokens it sums on each side of a gap.
    window: int = 2
    # A hub name or a folder.
    encoder: str = DEFAULT_ENCODER

    def __post_init__(self) -> None:
        check_choice("The segmenter", self.method, SEGMENTERS)
        check_switch("Punctuation", self.punctuation)
        check_switch("POS", self.pos)
        check_choice("A segmenter's embeddings", self.embeddings, SEGMENTER_EMBEDDINGS)
        check_number("The embedding size", self.embedding_size, 2, MAX_EMBEDDING_SIZE)
        check_number("The window", self.window, 1, 10)
        check_encoder(self.encoder)

    @property
    def label(self) -> str:
        method = SEGMENTERS[self.method]
        parts = [_encoder_label(method, self.encoder)]
        if "pos" in method.uses:
            parts.append("words" + " + punctuation" * self.punctuation + " + POS" * self.pos)
        if "embeddings" in method.uses:
            parts.append(_vectors_label(self.embeddings, self.embedding_size))
        if "window" in method.uses:
            parts.append(f"n = {self.window}")
        return ", ".join(parts)


@dataclass(frozen=True, slots=True)
class TaggerSettings:
    method: str = "bilstm"
    # How many earlier segments it reads, and whether it is told their codes and who spoke them.
    context: int = 2
    previous_tags: bool = True
    speaker: bool = True
    embeddings: str = "random"
    embedding_size: int = 100
    # A hub name or a folder. The BiLSTM reads it for contextual embeddings only.
    encoder: str = DEFAULT_ENCODER

    def __post_init__(self) -> None:
        check_choice("The tagger", self.method, TAGGERS)
        check_number("The context", self.context, 0, MAX_CONTEXT)
        check_switch("Previous tags", self.previous_tags)
        check_switch("Speaker", self.speaker)
        check_choice("A tagger's embeddings", self.embeddings, EMBEDDINGS)
        check_number("The embedding size", self.embedding_size, 2, MAX_EMBEDDING_SIZE)
        check_encoder(self.encoder)

    @property
    def reads_tags(self) -> bool:
        return "previous_tags" in TAGGERS[self.method].uses and self.previous_tags and self.context > 0

    @property
    def label(self) -> str:
        if "context" not in TAGGERS[self.method].uses:
            return _encoder_label(TAGGERS[self.method], self.encoder)
        context = f"{self.context} previous" if self.context else "no context"
        context += " + tags" * self.reads_tags + " + speaker" * self.speaker
        vectors = _vectors_label(self.embeddings, self.embedding_size)
        return f"{TAGGERS[self.method].title}, {context}, {vectors}"


Settings = SegmenterSettings | TaggerSettings
SETTINGS: Mapping[str, type[Settings]] = {SEGMENTER: SegmenterSettings, TAGGER: TaggerSettings}


def method_of(settings: Settings) -> Method:
    return (SEGMENTERS if isinstance(settings, SegmenterSettings) else TAGGERS)[settings.method]


def implementation(settings: Settings) -> ModuleType:
    return import_module(method_of(settings).module)


def needs_vectors(settings: Settings) -> bool:
    """Whether training with these settings reads a word2vec or GloVe file."""
    return settings.embeddings == "file" and "embeddings" in method_of(settings).uses

"""The starters as a segmenter and a tagger. Light, until the encoder has been found."""

from typing import TYPE_CHECKING, Any

from modelsvc.encoder.locating import EncoderMissing, locate
from modelsvc.methods import DEFAULT_ENCODER, SegmenterSettings, TaggerSettings
from modelsvc.protocols import Segmenter, Tagger
from modelsvc.segmenters.rules import RuleSegmenter
from modelsvc.starters import catalogue
from modelsvc.study import Study

if TYPE_CHECKING:
    from modelsvc.encoder.reader import Reader


def what_is_missing() -> str | None:
    """Why the starters cannot be used, if they cannot."""
    try:
        locate(DEFAULT_ENCODER)
    except EncoderMissing as error:
        return str(error)
    return None


def reader(name: str) -> "Reader":
    from modelsvc.encoder.reader import reader_of

    return reader_of(catalogue.packed(name))


def starter_segmenter(study: Study) -> Segmenter:
    """Punctuation rules, for whole turns or without the encoder."""
    head = catalogue.boundary_head(study)
    if not head or what_is_missing():
        return RuleSegmenter(study.grain)
    from modelsvc.segmenters.encoder import EncoderSegmenter

    model = EncoderSegmenter(SegmenterSettings(method="encoder"), reader(head.starter), head.head)
    model.tuned = catalogue.facts(head.starter)["tuned"][head.head] | {
        "joins": float(study.grain == "thought"),
        "paragraphs": 1.0,
    }
    return model


def head_tagger(reader: "Reader", head: str, opinion: dict[str, Any] | None) -> Tagger:
    from modelsvc.starters.second_opinion import Seconded
    from modelsvc.taggers.encoder import EncoderTagger

    tagger = EncoderTagger(TaggerSettings(method="encoder"), reader, head)
    return Seconded(tagger, opinion) if opinion else tagger


def starter_tagger(study: Study) -> Tagger | None:
    head = catalogue.code_head(study)
    if not head or what_is_missing():
        return None
    from modelsvc.taggers.renamed import Renamed

    model = head_tagger(reader(head.starter), head.head, catalogue.opinions(head.starter).get(head.head))
    model.tuned = catalogue.facts(head.starter)["tuned"][head.head]
    return Renamed(model, head.meanings)

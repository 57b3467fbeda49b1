"""Which starters suit a study. Light."""

import gzip
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from modelsvc.study import Study

FOLDER = Path(__file__).parent
NAMES = ("speech", "prose", "counselling")
CARDS: Mapping[str, Path] = {name: FOLDER / f"{name}.md" for name in NAMES}
# A head is used when it knows this share of a study's codes, and at least this many.
KNOWN_SHARE, FEWEST_KNOWN = 0.6, 3

_MITI = {
    "open": ("Q",),
    "closed": ("Q",),
    "simple": ("SR",),
    "complex": ("CR",),
    "information": ("GI",),
    "advice": ("Persuade", "PwP"),
    "options": ("Persuade", "GI"),
    "negotiation": ("Persuade", "Seek"),
    "other": ("NC",),
}
_LANGUAGE = ("D", "A", "R", "N", "C", "TS", "O")
_MISC = {
    "open": ("OQ",),
    "closed": ("CQ",),
    "simple": ("SR",),
    "complex": ("CR",),
    "information": ("GI",),
    "advice": ("ADW", "ADP"),
    "options": ("ADW", "GI"),
    "negotiation": ("ADW", "ST"),
    "other": ("FA", "FI", "ST"),
    "neutral": ("FN",),
    "change": tuple(f"{kind}+" for kind in _LANGUAGE),
    "sustain": tuple(f"{kind}-" for kind in _LANGUAGE),
}


@dataclass(frozen=True, slots=True)
class Head:
    starter: str
    head: str
    # For each label of a code head, the study's codes that share its chance.
    meanings: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @property
    def known(self) -> set[str]:
        return {code for codes in self.meanings.values() for code in codes}


def weights_file(name: str, folder: Path = FOLDER) -> Path:
    return folder / f"{name}.safetensors.gz"


def facts_file(name: str, folder: Path = FOLDER) -> Path:
    return folder / f"{name}.json"


def opinions_file(name: str, folder: Path = FOLDER) -> Path:
    return folder / f"{name}.opinions.json.gz"


@cache
def opinions(name: str) -> dict[str, Any]:
    """The second opinions, by code head."""
    path = opinions_file(name)
    return json.loads(gzip.decompress(path.read_bytes())) if path.exists() else {}


@cache
def packed(name: str) -> bytes:
    return weights_file(name).read_bytes()


@cache
def facts(name: str) -> dict[str, Any]:
    """Each code head's "labels", and what was "tuned" for each head on the dev splits."""
    loaded: dict[str, Any] = json.loads(facts_file(name).read_bytes())
    return loaded


def _code_heads() -> list[Head]:
    own = [("speech", "rare-da"), ("speech", "damsl"), ("counselling", "annomi")]
    heads = [
        Head(name, head, {label: (label,) for label in facts(name)["labels"][head]}) for name, head in own
    ]
    return [*heads, Head("counselling", "mi", _MITI), Head("counselling", "mi", _MISC)]


def code_head(study: Study) -> Head | None:
    """By the spelling of the codes, so that it also suits an imported or adapted codebook."""
    codes = {
        s.casefold(): text.code for text in study.codes for s in (*text.absorbed, text.origin or text.code)
    }

    def in_study(head: Head) -> Head:
        meanings = {
            label: [codes[code.casefold()] for code in own if code.casefold() in codes]
            for label, own in head.meanings.items()
        }
        return Head(head.starter, head.head, {label: own for label, own in meanings.items() if own})

    best = in_study(max(_code_heads(), key=lambda head: (len(in_study(head).known), -len(head.known))))
    return best if len(best.known) >= max(FEWEST_KNOWN, KNOWN_SHARE * len(study.codes)) else None


def boundary_head(study: Study) -> Head | None:
    if study.grain == "act":
        coding = code_head(study)
        # Nasreen's tags keep a yes or no together with its explanation.
        return Head("speech", "rare-act" if coding and coding.head == "rare-da" else "act")
    return {"clause": Head("prose", "clause"), "thought": Head("counselling", "sentence")}.get(study.grain)


def nearest(study: Study) -> str | None:
    """The starter that retraining begins from. With no head to give, it is worse than the plain encoder."""
    head = code_head(study) or boundary_head(study)
    return head.starter if head else None


def for_new_codes(study: Study) -> str:
    """The starter whose view of a segment the quick learner builds on."""
    return "speech" if study.grain in ("act", "clause") else "counselling"


def starters_for(study: Study) -> list[str]:
    return list(dict.fromkeys(head.starter for head in (boundary_head(study), code_head(study)) if head))

"""Boundaries from punctuation alone, for when no model is at hand."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import regex

from modelsvc.examples import Passage
from modelsvc.methods import SegmenterSettings
from modelsvc.progress import Progress
from modelsvc.protocols import Gaps
from modelsvc.tokens import SPACE

THRESHOLD = 0.5
# The rank of a sentence end that the thought grain has joined over: above every other place on offer.
JOINED = 0.4
# Ranks on either side of THRESHOLD, for (sentence ends, clause marks, single line breaks). Not measured odds.
_WEIGHTS = {
    "clause": (0.9, 0.6, 0.3),
    "act": (0.9, 0.3, 0.2),
    "thought": (0.9, 0.3, 0.2),
    "turn": (0.3, 0.1, 0.1),
}
_SENTENCE, _CLAUSE, _LINE = range(3)

_STOP = r"[\p{Sentence_Terminal}…\u037e]"
_PAUSE = r"[,;:—–،؛、，；：]"
_CLOSER = r"""[\p{Pe}\p{Pf}"'“]"""
# French sets a space before its closing guillemet.
_MARKS = regex.compile(
    rf"(?:(?P<stop>{_STOP}++)|(?P<pause>{_PAUSE}++|--++|(?<= )-))"
    rf"(?:(?!“\w){_CLOSER}|[ \xa0\u202f]»(?!\w))*+(?P<space>{SPACE}*+)"
    rf"|(?P<space>{SPACE}{{2,}}+|[\r\n\u2028\u2029])"
)
_LINE_BREAK = regex.compile(r"\r\n|[\r\n\u2028]")
_LIST_ITEM = regex.compile(r"(?:[-*•]|\d{1,2}[.)]) ")
# These scripts put no space after their marks.
_NEEDS_NO_SPACE = regex.compile(r"[。！？｡．、，；：।॥။።—]")
_JOINS_CLUSTER = regex.compile(r"[\p{GCB=Extend}\p{GCB=SpacingMark}\p{GCB=ZWJ}]")
# Both are matched backwards from a full stop. Titles, initials and list numbers never end a sentence.
_NEVER_ENDS = regex.compile(
    r"(?r)(?<![\w'’])(?:(?i:dr|mr|mrs|ms|mx|prof|rev|st|mt|vs|cf|e\.g|i\.e|approx)"
    r"|(?<!(?i:vitamin|plan|type|option|grade|hepatitis) )(?!I)\p{Lu})"
    r"|(?:^|[\r\n])[ \t]{0,8}\d{1,2}"
)
_MAY_END = regex.compile(
    r"(?ri)(?<![\w'’])(?:etc|al|jr|sr|inc|ltd|dept|appt|tbsp|tsp|oz|lbs?|\pL\.\pL|ph\.d)"
)
_BEFORE_NUMBER = regex.compile(
    r"(?ri)(?<![\w'’])(?:no|fig|vol|pp?|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)"
)


def _is_abbreviation(text: str, stop: int, following: str) -> bool:
    return bool(
        _NEVER_ENDS.match(text, 0, stop)
        or (not following.isupper() and _MAY_END.match(text, 0, stop))
        or (following.isdigit() and _BEFORE_NUMBER.match(text, 0, stop))
    )


def _candidates(text: str) -> Iterator[tuple[int, int]]:
    for match in _MARKS.finditer(text):
        position, stop, space = match.end(), match["stop"], match["space"]
        if position == len(text) or _JOINS_CLUSTER.match(text, position):
            continue
        following = text[position]
        breaks = len(_LINE_BREAK.findall(space))
        between_digits = following.isdigit() and text[match.start() - 1].isdigit()
        attached = not space and (between_digits or not _NEEDS_NO_SPACE.search(match[0]))
        if breaks > 1 or "\u2029" in space or (breaks and _LIST_ITEM.match(text, position)):
            yield position, _SENTENCE
        elif attached or (stop == "." and _is_abbreviation(text, match.start(), following)):
            continue
        elif stop:
            trails_off = stop.endswith(("..", "…")) and following.islower()
            yield position, _CLAUSE if trails_off else _SENTENCE
        elif match["pause"]:
            yield position, _CLAUSE
        elif breaks:
            yield position, _LINE


def rule_gaps(text: str, grain: str) -> Gaps:
    """The places where punctuation suggests a split in a passage's text."""
    weights = _WEIGHTS[grain]
    return [(position, weights[kind]) for position, kind in _candidates(text)]


class RuleSegmenter:
    def __init__(self, grain: str) -> None:
        self.grain, self.settings = grain, SegmenterSettings(method="quick")
        self.tuned = {"threshold": THRESHOLD, "joins": float(grain == "thought")}

    def gaps(self, sessions: Sequence[Sequence[Passage]], progress: Progress) -> list[list[Gaps]]:
        return [[rule_gaps(passage.text, self.grain) for passage in passages] for passages in sessions]

    def save(self, folder: Path) -> dict[str, Any]:
        return {"grain": self.grain}

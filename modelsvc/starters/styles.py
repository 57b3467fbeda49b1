"""Text as others would have typed or transcribed it. Every style keeps each character in its place."""

import re
from collections.abc import Callable, Mapping

_PUNCTUATION = re.compile(r"(?<!\w)['’-]|['’-](?!\w)|[^\w ’'-]")
_SENTENCE_CAPITAL = re.compile(r"(?:^|[.?!\n]\W*)(?!I\b)[A-Z](?![A-Z])")


def _bare(text: str) -> str:
    return _PUNCTUATION.sub(" ", text)


def _lower(text: str) -> str:
    return "".join(character.lower()[0] for character in text)


def _bare_but_names(text: str) -> str:
    return _bare(_SENTENCE_CAPITAL.sub(lambda start: start[0].lower(), text))


def bare_and_lower(text: str) -> str:
    return _bare(_lower(text))


# Each style, with its share of the training.
STYLES: Mapping[Callable[[str], str], float] = {
    str: 0.66,
    _lower: 0.08,
    _bare: 0.03,
    _bare_but_names: 0.07,
    bare_and_lower: 0.16,
}

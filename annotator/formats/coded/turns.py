"""The speakers' turns in a document, found without moving any of its text."""

import re
from collections import Counter
from contextlib import suppress
from itertools import pairwise

from annotator.formats.coded.documents import Turn
from annotator.formats.errors import Invalid
from annotator.formats.transcripts.lines import Line, header_length, read_lines, turn_starts
from annotator.formats.values.speakers import guess_role
from annotator.formats.values.spelling import usual_spellings
from annotator.formats.values.times import CLOCK, seconds
from modelsvc.corpus import Message, trim

NO_SPEAKER = "Text"


def turn(text: str, start: int, end: int, speaker: str, time: float | None = None) -> Turn:
    start, end = trim(text, start, end)
    return Turn(start, Message(speaker, text[start:end], guess_role(speaker), time))


def find_turns(text: str) -> list[Turn]:
    """By the “Speaker:” that starts a line. Text with no such labels, or above them, is one message."""
    rows = [match.span() for match in re.finditer(r"[^\r\n]+|(?<=\n)(?=\r?\n)", text)]
    lines = list(read_lines((number, text[start:end]) for number, (start, end) in enumerate(rows)))
    body = lines[header_length(lines) :]
    opening = [body[index] for index in turn_starts(body)]
    names = usual_spellings(line.label for line in opening)
    uses = Counter(names[line.label] for line in opening)
    if not (
        max(uses.values(), default=0) > 1 or any(map(guess_role, uses)) or len(opening) == len(lines) > 1
    ):
        return [turn(text, 0, len(text), NO_SPEAKER)]
    # A time on a line of its own belongs to the label below it, so a turn ends with its last line of words.
    ends = {following.number: rows[line.number][1] for line, following in pairwise(lines)}
    limits = [*(ends.get(line.number, 0) for line in opening), len(text)]
    turns = [turn(text, 0, limits[0], NO_SPEAKER)]
    for line, limit in zip(opening, limits[1:], strict=True):
        start = text.rindex(line.text, *rows[line.number])
        turns.append(turn(text, start, limit, names[line.label], _time(line)))
    return [each for each in turns if each.message.text] or [turn(text, 0, len(text), NO_SPEAKER)]


def _time(line: Line) -> float | None:
    with suppress(Invalid):
        if match := re.search(CLOCK, line.stamp):
            return seconds(match[0])
    return None

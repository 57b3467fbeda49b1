"""The cues of a caption file, as WebVTT, SubRip and the programs that bend them write it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from annotator.formats import limits
from annotator.formats.source import Source
from annotator.formats.transcripts.speech import numbered_lines

# Teams has written times such as 0:0:-6.-820, for speech that began before the transcription did.
TIME = r"(?:-?\d{1,4}:){1,2}-?\d{1,2}(?:[.,]-?\d{1,9}|:\d{3})?"
TIMING = re.compile(
    rf"\[?(?P<start>{TIME})(?: {{0,3}}--> {{0,3}}|(?<=\.\d{{3}}),(?={TIME}$))(?P<end>{TIME})(?:\]|\s|$)"
)
SETTINGS = re.compile(r"(?:\s*+(?:align|line|position|size|vertical|region|[ADLST]|[XY][12]):\S++)*+")
BROKEN_TIMING = re.compile(r"\S{0,20}\d:\d\S{0,20} ?(?:-+>|→)|\S{0,20} ?--> ?\S{0,20}\d:\d")
NOT_A_CUE = re.compile(r"(WEBVTT|NOTE|STYLE|REGION)(\s|$)")
UNPADDED = re.compile(r":-?\d(?!\d)")


@dataclass(slots=True)
class Cue:
    start: float
    end: float
    id: str = ""
    lines: list[str] = field(default_factory=list)


def read_cues(source: Source, text: str) -> list[Cue]:
    rows = [(number, line.strip(" \t\ufeff\x1a")) for number, line in numbered_lines(text)]
    timings = {index: match for index, (_, line) in enumerate(rows) if (match := TIMING.match(line))}
    if len(timings) > limits.MESSAGES:
        raise source.error(f"The file has over {limits.MESSAGES:,} captions. Split it into shorter ones.")
    for index, (number, line) in enumerate(rows):
        if index not in timings and BROKEN_TIMING.match(line):
            raise source.error(
                "This caption's times cannot be read. Write them like 00:01:15.000 --> 00:01:18.500.", number
            )
    unpadded = any(UNPADDED.search(match[0]) for match in timings.values())
    lines = [line for _, line in rows]
    cues, cue_id = [], ""
    for index, limit in pairwise([-1, *timings, len(lines)]):
        body = lines[index + 1 : limit]
        next_id = body.pop() if limit < len(lines) and _ends_with_id(body, index < 0, bool(cue_id)) else ""
        if match := timings.get(index):
            rest = lines[index][match.end() :]
            words = [*([] if SETTINGS.fullmatch(rest) else [rest.strip()]), *_words(body)]
            start, end = (_seconds(match[edge], unpadded) for edge in ("start", "end"))
            cues.append(Cue(start, end, cue_id, words))
        cue_id = next_id
    return cues


def _ends_with_id(body: Sequence[str], first: bool, has_ids: bool) -> bool:
    if len(body) < 2:
        return first and bool(body)
    return body[-1].isdecimal() or (bool(body[-1]) and not body[-2] and (len(body) > 2 or has_ids))


def _words(body: Sequence[str]) -> Iterator[str]:
    """A cue's lines, without the comments and styles that may come between cues."""
    ignoring = False
    for before, line in pairwise(["-->", *body]):
        if not before:
            ignoring = bool(NOT_A_CUE.match(line))
        if line and not ignoring:
            yield line


def _seconds(time: str, unpadded: bool) -> float:
    if "-" in time:
        return 0
    clock, _, fraction = re.sub(r",|:(?=\d{3}$)", ".", time).partition(".")
    whole = sum(int(part) * 60**power for power, part in enumerate(reversed(clock.split(":"))))
    # Where nothing is padded, 0:0:10.20 is ten seconds and twenty thousandths.
    return float(f"{whole}.{fraction.zfill(3) if unpadded else fraction}")


def without_repeats(cues: Sequence[Cue]) -> Sequence[Cue]:
    """Rolling captions, such as YouTube's, show each line again above the next. It is kept once."""
    pairs = [(before, cue) for before, cue in pairwise(cues) if before.lines and cue.lines]
    signs = [
        cue.lines[0] in before.lines[-3:]
        for before, cue in pairs
        if len(cue.lines) > 1 or cue.end - cue.start < 0.05
    ]
    if sum(signs) <= max(1, len(signs) / 2):
        return cues
    return [
        cues[0],
        *(replace(cue, lines=cue.lines[_repeated(before, cue) :]) for before, cue in pairwise(cues)),
    ]


def _repeated(before: Cue, cue: Cue) -> int:
    if cue.start - before.end > 0.5 and len(cue.lines) == 1:
        return 0
    return max((count for count in (1, 2, 3) if before.lines[-count:] == cue.lines[:count]), default=0)

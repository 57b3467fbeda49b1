"""The lines of a typed transcript: which are its header, and which start a turn."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from annotator.formats.transcripts.speech import is_finished
from annotator.formats.values.speakers import guess_role
from annotator.formats.values.times import CLOCK

TIMES = rf"(?>{CLOCK}(?: ?[-–] ?{CLOCK})?)"
STAMP = rf"(?:\[{TIMES}\]|\({TIMES}\)|{TIMES})"
IN_NAME = r"[^\s:：,;!?\"“”()\[\]*]"
NAME = rf"[^\W\d_]{IN_NAME}{{0,30}}(?:,?[ \xa0]{IN_NAME}{{1,30}}){{0,3}}?|\d\d?(?=: )"
REMARK = r" [(\[][^\d()\[\]]{1,30}[)\]]"
# The colon of a link, or of “at 5:30”, ends no label.
COLON = r"：|:(?!//)(?<!\s\d:(?=\d))(?<!\s\d\d:(?=\d))"
LEAD = rf"(?:(?:\d{{1,5}}[.)]?|[-•])\s{{1,8}})?(?:(?P<before>{STAMP})[\s:–-]{{0,8}})?"
LABEL = re.compile(
    rf"{LEAD}[*\[]{{0,2}}(?P<name>(?:{NAME})(?:{REMARK})?)[*\]]{{0,2}}(?:\s{{0,8}}(?P<after>{STAMP}))?"
    rf"\s?(?:{COLON})(?:\*\*)?\s*(?:(?P<within>(?=[\[(]){STAMP})\s*)?"
)
RULE = re.compile(r"[-=_*~#—– ]{3,}")
# Labels that describe the transcript, or start a remark inside a turn. None is a speaker.
FIELD = re.compile(
    r"(.* )?(title|date|time|duration|length|location|place|venue|site|setting|study|project|topic|session"
    r"|interview|transcript|transcriber|transcribed by|recorded|recording|file|filename|id|number|language"
    r"|participants|speakers|attendees|present|age|sex|gender|arm|condition|notes?|nb|p\.?s\.?|example"
    r"|(mon|tues|wednes|thurs|fri|satur|sun)day|breakfast|lunch|dinner|supper|first|second|third"
    r"|(session|interview|transcript|visit|step|option) \d+)"
)
SHORT_SPEECH = re.compile(r"(Hello|Hi|Hey|Good|Morning|Welcome|Thanks?|Yes|Yeah|No|Okay|OK|Right|Fine)\b")
NUMBERED = re.compile(r"([^\W\d]{1,12}) ?\d{1,4}")
TIME_OF_DAY = re.compile(r"[1-9]\d?:[0-5]\d( ?[AaPp][Mm])?")
OPEN_END = re.compile(r"(:| [a-z]+)$")
MOST_HEADER_LINES = 30


@dataclass(frozen=True, slots=True)
class Line:
    number: int
    whole: str
    after_gap: bool
    indented: bool
    # What comes before a colon, and so may be a speaker; then the time and the words.
    label: str = ""
    stamp: str = ""
    text: str = ""
    sent: str | None = None
    # The layout leaves no doubt that a turn starts here.
    sure: bool = False


def read_lines(rows: Iterable[tuple[int, str]]) -> Iterator[Line]:
    """The lines that hold words. A time on a line of its own goes to the line after it."""
    after_gap, stamp, has_stamps, before = True, "", False, ""
    for number, raw in rows:
        whole = raw.strip(" \t\ufeff\u200b\u200e\u200f\x1a").strip()
        # Where turns have no times, a “10:30” that finishes one is a word.
        is_word = (
            not (after_gap or has_stamps) and TIME_OF_DAY.fullmatch(whole) and OPEN_END.search(before[-40:])
        )
        if not whole or RULE.fullmatch(whole):
            after_gap = True
        elif re.fullmatch(STAMP, whole) and not is_word:
            stamp = whole
        else:
            line = Line(number, whole, after_gap, raw[0].isspace(), stamp=stamp)
            if match := LABEL.match(whole):
                stamp = match["before"] or match["after"] or match["within"] or stamp
                line = replace(line, label=match["name"], stamp=stamp, text=whole[match.end() :])
            elif stamp[:1].isdecimal() and not after_gap:
                # Inside a turn, a bare “10:30” may be a wrapped word.
                line = replace(line, whole=f"{stamp} {whole}")
            yield line
            after_gap, stamp, has_stamps, before = False, "", has_stamps or bool(stamp), whole


def without_remarks(lines: Sequence[Line]) -> list[Line]:
    """“Coach (laughing):” is the coach, if there is a plain “Coach:” too. The remark joins the text."""
    labels = {line.label for line in lines}
    return [
        replace(line, label=match[1], text=f"{match[2].strip()} {line.text}".strip())
        if (match := re.fullmatch(f"(.+)({REMARK})", line.label)) and match[1] in labels
        else line
        for line in lines
    ]


def without_turn_numbers(lines: list[Line]) -> list[Line]:
    """In “T1:”, “C1:”, “T2:”, “C2:”, the numbers count turns. Among “P1:” and “P2:”, they would recur."""
    found = {index: match for index, line in enumerate(lines) if (match := NUMBERED.fullmatch(line.label))}
    uses = Counter(match[1] for match in found.values())
    if len({match[0] for match in found.values()}) < len(found) or sum(n > 2 for n in uses.values()) < 2:
        return lines
    return [replace(line, label=found[n][1]) if n in found else line for n, line in enumerate(lines)]


def is_field(label: str) -> bool:
    return bool(FIELD.fullmatch(label.casefold()))


def header_length(lines: Sequence[Line]) -> int:
    """How many lines at the top describe the transcript. “Interviewer: Jo Bloggs” can be one of them."""
    counts = Counter(line.label.casefold() for line in lines)
    length = 0
    for index, line in enumerate(lines[:MOST_HEADER_LINES]):
        if is_field(line.label):
            length = index + 1
        elif line.label and not _describes(line, counts[line.label.casefold()]):
            return _with_closing_names(lines, length, index)
    return length


def _describes(line: Line, uses: int) -> bool:
    """Whether a labelled line gives a name or a fact, such as “Diagnosis: none”, and is not speech."""
    if not line.text or line.stamp or re.search(r"[.?!…,。？！-]$", line.text):
        return False
    if SHORT_SPEECH.match(line.text):
        return False
    words = line.text.split()
    is_name = len(words) <= 5 and all(word[0].isupper() or not word[0].isalpha() for word in words)
    return is_name or (uses == 1 and not guess_role(line.label))


def _with_closing_names(lines: Sequence[Line], length: int, speech: int) -> int:
    """Names after the last field belong to the header if a gap parts them from the speech."""
    gaps = [index for index in range(length + 1, speech + 1) if lines[index].after_gap]
    for gap in reversed(gaps):
        # A lone “Coach: Hello” before a gap is speech; header lines come in a block.
        if not lines[gap - 1].after_gap or not lines[gap - 1].label:
            return gap
    return length


def looks_like_a_name(label: str) -> bool:
    words = re.sub(REMARK, "", label).split()
    return not any(word[0].islower() for word in (*words[:1], *words[-1:]))


def _starts_afresh(lines: Sequence[Line], index: int) -> bool:
    return index == 0 or lines[index].after_gap or is_finished(lines[index - 1].whole)


def turn_starts(lines: Sequence[Line]) -> list[int]:
    """Which lines start a turn, as against a wrapped line that happens to hold a colon."""
    labelled = [(index, line) for index, line in enumerate(lines) if line.label and not is_field(line.label)]
    counts = Counter(line.label.casefold() for _, line in labelled)
    capitals = any(looks_like_a_name(line.label) for _, line in labelled)
    regulars = {
        line.label.casefold()
        for index, line in labelled
        if (counts[line.label.casefold()] > 1 or guess_role(line.label))
        and (
            looks_like_a_name(line.label)
            # “she said:” also comes twice in lower case, but in the middle of a sentence.
            or (not capitals and len(line.label.split()) <= 2)
            or (" " not in line.label and _starts_afresh(lines, index))
            or (guess_role(line.label.split()[0]) and _starts_afresh(lines, index))
            or (counts[line.label.casefold()] > 2 and _starts_afresh(lines, index))
        )
    }
    sure = [line for _, line in labelled if line.label.casefold() in regulars]
    gapped = len(sure) > 2 and all(line.after_gap for line in sure[1:])
    flush = not any(line.indented for line in sure)
    stamped = bool(sure) and all(line.stamp for line in sure)
    lower_case = all(line.label.islower() for line in sure)
    wrapped = (
        any(not line.label and not line.after_gap for line in lines[labelled[0][0] :]) if sure else False
    )

    def starts_turn(index: int, line: Line) -> bool:
        if line.label.casefold() in regulars:
            return True
        if not (looks_like_a_name(line.label) or (lower_case and " " not in line.label)):
            return False
        if index == 0 or line.stamp:
            return True
        runs_on = lines[index - 1].whole.endswith(":") or (wrapped and not _starts_afresh(lines, index))
        return not (runs_on or stamped or (gapped and not line.after_gap) or (flush and line.indented))

    return [index for index, line in labelled if starts_turn(index, line)]

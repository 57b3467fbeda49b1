"""Ways to start a turn other than “Speaker:”, and what Otter, Teams and Google Meet add around the speech."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from annotator.formats.errors import located
from annotator.formats.source import Source
from annotator.formats.transcripts.lines import LEAD, NAME, STAMP, Line, is_field, looks_like_a_name
from annotator.formats.transcripts.speech import UNKNOWN, is_finished
from annotator.formats.values.speakers import guess_role
from annotator.formats.values.times import day_comes_first, iso_date

# The lines that a layout takes for the starts of turns, by their place.
Starts = dict[int, Line]

DATE = r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{2,4}|\d\d? \w{3,9} \d{4}|\w{3,9} \d\d?, \d{4}"
MOMENT = rf"(?P<moment>(?:{DATE})(?:(?:,?\s|T)\d\d?:\d\d(?::\d\d)?(?:\s?[AaPp][Mm])?(?:Z|[+-]\d\d:\d\d)?)?)"
WHO = r"(?P<name>[^\s:\[\](-][^:\[\]]{0,59}?)"
DATED = (
    re.compile(rf"[\[(]?{MOMENT}[\])]?\s[\s–-]{{0,4}}{WHO}:(?:\s+|$)"),
    re.compile(rf"{WHO} [\[(]{MOMENT}[\])]:\s*"),
)
DISPLAY_NAME = r"(?P<name>[^\W\d_][^:\[\]?!\t]{0,79}?)"
HEADINGS = (
    re.compile(
        rf"(?:\*\*|(\[))?{DISPLAY_NAME}(?(1)\])(?:\*\*)?(?P<space>\s{{1,9}})(?:[-–|•] )?(?P<stamp>{STAMP})$"
    ),
    re.compile(rf"(?P<stamp>{STAMP})(?P<space>\s{{1,9}})(?:[-–|•] )?{DISPLAY_NAME}$"),
    re.compile(rf"{DISPLAY_NAME}(?P<space> {{2,9}})(?P<stamp>{STAMP})\s+"),
    re.compile(rf"(?P<name>{NAME})(?P<space> )(?=\[)(?P<stamp>{STAMP}) +(?!:)"),
)
SEPARATED = tuple(
    re.compile(rf"{LEAD}{label}\s*(?=[^\t]+$)")
    for label in (
        rf"(?P<name>{NAME})(?: ?[-–—;.)>]? {{0,3}}\t)",
        rf"(?P<name>{NAME})(?: ?[-–—]{{1,2}} )",
        rf"(?P<name>{NAME})(?:; )",
        rf"[\[<](?P<name>{NAME})(?:[\]>] )",
        r"(?P<name>[A-Z]\d?)(?:\. )",
    )
)
SPEAKER_NUMBER = re.compile(r"(unknown )?speaker[ _]?\w{0,2}", re.IGNORECASE)

MEET_TRANSCRIPT = re.compile(r"📖 \w+")
MEET_REMARK = re.compile(
    r"This editable transcript was computer generated.*|(Transcription|Meeting) ended after [\d:]+\W{0,9}"
)
OTTER_REMARK = re.compile(r"Transcribed by https?://otter\.ai\S*")
# After a name. The stems cover “started transcription” in most European languages.
TEAMS_REMARK = re.compile(
    rf"(?:\s+{STAMP})?\s+(?:(?:[^\W\d]+ ){{1,4}}tran?s[ck]ri\w+(?: \w+)?"
    r"|(?:joined|left) the meeting)",
    re.IGNORECASE,
)
TEAMS_NOTICE = re.compile(r"[^:.?!]{1,80} (started|stopped) transcription")
# Copied from Teams' own pane, where each time is also spelt out for screen readers.
SPELT_TIME = (
    r"(?=\d\d? [hms])(?:(?P<h>\d\d?) hours? ?)?(?:(?P<m>\d\d?) minutes? ?)?(?:(?P<s>\d\d?) seconds?)?"
)
TEAMS_PANE = re.compile(rf"{DISPLAY_NAME} {SPELT_TIME}")
TEAMS_PANE_TIME = re.compile(rf"{SPELT_TIME} ?(?P<clock>{STAMP})")
# In a header, each of these has its value on the line below.
CAPTIONS = {"summary keywords", "speakers", "attendees", "audio file"}


def laid_out(source: Source, lines: list[Line]) -> tuple[list[Line], list[str]]:
    """The lines, labelled by whichever layout starts the most turns, and what the user should be told."""
    if any(line.sure for line in lines) or source.extension in (".csv", ".tsv"):
        return lines, []
    if any(MEET_REMARK.fullmatch(line.whole) or MEET_TRANSCRIPT.fullmatch(line.whole) for line in lines):
        return _meet(lines)
    if sum(bool(TEAMS_PANE_TIME.fullmatch(line.whole)) for line in lines) > 1:
        return _teams_pane(lines), []
    lines = [line for line in lines if not OTTER_REMARK.fullmatch(line.whole)]
    labels = sum(_is_name(line.label) for line in lines)
    dated, headed = _dated(lines), _headed(lines) or _named_alone(lines)
    if len(dated) > max(1, labels / 2):
        return _with_dates(source, lines, dated), []
    if len(headed) > labels / 2 and len(headed) > _recurring_labels(lines):
        return _under_headings(lines, headed), []
    separated = max((_separated(lines, pattern) for pattern in SEPARATED), key=len)
    if len(separated) > max(1, _recurring_labels(lines), labels / 2):
        return [separated.get(index, line) for index, line in enumerate(lines)], []
    return lines, []


def _is_name(label: str) -> bool:
    return bool(label) and looks_like_a_name(label) and not is_field(label)


def _recurring_labels(lines: Sequence[Line]) -> int:
    counts = Counter(line.label for line in lines if line.label and not is_field(line.label))
    return sum(count for count in counts.values() if count > 1)


def _only(lines: Sequence[Line], starts: Starts) -> list[Line]:
    """Once the layout is known, a colon further down is only a colon."""
    first = min(starts)
    body = (starts.get(index) or replace(line, label="") for index, line in enumerate(lines[first:], first))
    return [*_header(lines[:first]), *body]


def _header(lines: Sequence[Line]) -> list[Line]:
    header: list[Line] = []
    for line in lines:
        if header and header[-1].whole.casefold() in CAPTIONS:
            header[-1] = replace(line, label=header[-1].whole, text=line.whole)
        elif line.whole.casefold() != "transcript":
            header.append(line)
    return header


def _meet(lines: Sequence[Line]) -> tuple[list[Line], list[str]]:
    """Gemini's notes come above the transcript, and read like speech though nobody said them."""
    cut = next((index + 1 for index, line in enumerate(lines) if MEET_TRANSCRIPT.fullmatch(line.whole)), 0)
    lines = [line for line in lines[cut:] if not MEET_REMARK.fullmatch(line.whole)]
    counts = Counter(line.label for line in lines)
    starts = {
        index: replace(line, sure=True)
        for index, line in enumerate(lines)
        if _is_name(line.label) or (line.label and counts[line.label] > 1)
    }
    notices = ["the notes above the transcript were left out."] if cut > 1 else []
    return (_only(lines, starts) if starts else lines), notices


def _teams_pane(lines: Sequence[Line]) -> list[Line]:
    """Above each speaker's first caption come their initials, their name and the time, and those go."""
    kept: list[Line] = []
    names = {above.whole for above, line in pairwise(lines) if TEAMS_PANE_TIME.fullmatch(line.whole)}
    for line in lines:
        if TEAMS_PANE_TIME.fullmatch(line.whole):
            del kept[-1:]
            if kept and re.fullmatch("[A-Z]{1,2}", kept[-1].whole) and not (kept[1:] and kept[-2].sure):
                kept.pop()
        elif (match := TEAMS_PANE.fullmatch(line.whole)) and match["name"] in names:
            stamp = ":".join((match[part] or "").zfill(2) for part in "hms")
            kept.append(replace(line, label=match["name"], stamp=stamp, text="", sure=True))
        else:
            kept.append(line)
    return _under_headings(kept, starts) if (starts := {n: k for n, k in enumerate(kept) if k.sure}) else kept


def _dated(lines: Sequence[Line]) -> Starts:
    """Chat logs: “[2024-03-01 10:30] Coach: text”."""
    return {
        index: replace(
            line,
            label=match["name"].strip(),
            stamp="",
            text=line.whole[match.end() :],
            sent=" ".join(match["moment"].split()),
            sure=True,
        )
        for index, line in enumerate(lines)
        if (match := DATED[0].match(line.whole) or DATED[1].match(line.whole))
    }


def _with_dates(source: Source, lines: Sequence[Line], starts: Starts) -> list[Line]:
    day_first = day_comes_first(line.sent or "" for line in starts.values())
    for index, line in starts.items():
        with located(source.name, line.number):
            starts[index] = replace(line, sent=iso_date(line.sent or "", day_first))
    # A messaging app's own lines have a date but no speaker. In brackets, they are not coded.
    own = re.compile(rf"(\[)?{MOMENT}(?(1)\] | - )(?P<words>[^\[\]]+)")
    return [
        replace(line, whole=f"[{match['words']}]", after_gap=True)
        if not line.sure and (match := own.fullmatch(line.whole))
        else line
        for line in _only(lines, starts)
    ]


def _headed(lines: Sequence[Line]) -> Starts:
    """Otter, Teams, Zoom and Word's own transcriber: a name and a time, with the speech below."""
    found = {
        index: match
        for index, line in enumerate(lines)
        if (match := next(filter(None, (heading.match(line.whole) for heading in HEADINGS)), None))
    }
    counts = Counter(match["name"] for match in found.values())
    starts = {}
    for index, match in found.items():
        name, line = match["name"].strip(), lines[index]
        spaced = len(match["space"]) > 1 or match["space"] == "\t"
        dated = re.search(r"\b(19|20)\d\d\b|,$", name)
        # “I get up at 5:30” may end a wrapped line.
        afresh = index == 0 or line.after_gap or is_finished(lines[index - 1].whole)
        likely = looks_like_a_name(name) and len(name.split()) < 7 and not re.search(r"\w{4}\.$", name)
        regular = counts[match["name"]] > 1 and afresh and len(name.split()) < 3
        # Zoom puts a display name, which may be anything, in brackets.
        set_off = match.re is HEADINGS[0] and (spaced or (match[1] and line.after_gap))
        if match.re is HEADINGS[3] and line.label:
            continue
        if not dated and not is_field(name) and (likely or regular or set_off):
            text = line.whole[match.end() :]
            starts[index] = replace(line, label=name, stamp=match["stamp"], text=text, sure=True)
    plain_spacing = all(found[index]["space"] == " " for index in starts)
    if len(starts) == 1 and plain_spacing:
        return {}
    # Otter gives only the time where it has no name.
    nameless = {
        index: replace(line, label=UNKNOWN, text=line.whole, sure=True)
        for index, line in enumerate(lines)
        if line.stamp and line.after_gap and not line.label and index not in starts
    }
    return starts | nameless if starts or len(nameless) > 2 else {}


def _named_alone(lines: Sequence[Line]) -> Starts:
    """A name on a line of its own. Only a role, a number or a time below tells it from a signature."""
    names = {
        index: (line.whole.strip("*"), below.stamp)
        for index, (line, below) in enumerate(pairwise(lines))
        if re.fullmatch(NAME, line.whole.strip("*")) and not is_finished(line.whole)
    }
    counts = Counter(name for name, _ in names.values())
    starts = {
        index: replace(lines[index], label=name, stamp=stamp, text="", sure=True)
        for index, (name, stamp) in names.items()
        if _is_name(name)
        and (SPEAKER_NUMBER.fullmatch(name) or (counts[name] > 1 and (stamp or guess_role(name))))
    }
    if not starts or any(lines[-1].whole == line.label for line in starts.values()):
        return {}
    others = {
        index: replace(lines[index], label=name, stamp=stamp, text="", sure=True)
        for index, (name, stamp) in names.items()
        if _is_name(name) and index > min(starts) - 3 and index - 1 not in starts and index + 1 not in starts
        if counts[name] > 1 or (index > min(starts) and (stamp or guess_role(name)))
    }
    return starts | others


def _under_headings(lines: Sequence[Line], starts: Starts) -> list[Line]:
    names = {line.label for line in starts.values()}
    kept: list[Line] = []
    for line in _only(lines, starts):
        if line.sure or not (TEAMS_NOTICE.fullmatch(line.whole) or _is_remark(line.whole, names)):
            own_time = bool(kept) and line.stamp == kept[-1].stamp
            kept.append(replace(line, whole=line.whole.removeprefix(f"{line.stamp} ")) if own_time else line)
    return kept


def _is_remark(line: str, names: set[str]) -> bool:
    ends = (match.start() for match in re.finditer(r"\s", line[:81]))
    return any(line[:end] in names and TEAMS_REMARK.fullmatch(line, end) for end in ends)


def _separated(lines: Sequence[Line], pattern: re.Pattern[str]) -> Starts:
    """Another mark in place of the colon, as in “Coach - text”, if the same names keep coming before it."""
    found = {
        index: match
        for index, line in enumerate(lines)
        if (match := pattern.match(line.whole)) and _is_name(match["name"])
    }
    counts = Counter(match["name"] for match in found.values())
    regulars = sum(count for name, count in counts.items() if count > 1 or guess_role(name))
    if regulars * 2 < len(found):
        return {}
    return {
        index: replace(
            lines[index],
            label=match["name"].rstrip("-–—.>"),
            stamp=match["before"] or lines[index].stamp,
            text=match.string[match.end() :],
        )
        for index, match in found.items()
    }

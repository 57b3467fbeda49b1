"""A typed transcript, in which each turn starts with its speaker."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby, islice, pairwise

from annotator.formats import limits
from annotator.formats.errors import FormatError, located, quoted
from annotator.formats.source import Found, Source
from annotator.formats.transcripts.layouts import laid_out
from annotator.formats.transcripts.lines import (
    MOST_HEADER_LINES,
    Line,
    header_length,
    read_lines,
    turn_starts,
    without_remarks,
    without_turn_numbers,
)
from annotator.formats.transcripts.speech import is_finished, numbered_lines, transcript
from annotator.formats.values.speakers import guess_role
from annotator.formats.values.spelling import usual_spellings
from annotator.formats.values.times import CLOCK, seconds
from modelsvc.corpus import CodeRoles, Message

NAMES_A_SESSION = re.compile(r"(.* )?(title|date|session|interview|transcript|id)")
BURIED = re.compile(r"[.?!] {1,4}(\w{1,30}(?: \d\d?)?): ")
MISTYPED = re.compile(r"(?!I [-–] )(\w{1,30}(?: \d\d?)?)(;| [-–] |\t)")
# f4 and MAXQDA end each turn with a time such as #00:01:15-3#.
F4_TIME = r"#(\d\d:[0-5]\d:[0-5]\d)[-.](\d{1,3})#"
CLOSING_TIME = re.compile(f"{F4_TIME}$")
TIME_MARK = re.compile(rf" ?(?:{F4_TIME}|\[{CLOCK}\]|\(\d\d?:\d\d:\d\d\))")
# A line of the transcriber's own, such as “(CROSSTALK)”.
ASIDE = re.compile(
    r"\[[^\[\]]+\]|\(\(?[^()]{1,60}(?<![.?!])\)?\)"
    r"|page \d{1,4} of \d{1,4}|\W{0,5}end of (the )?(interview|transcript|recording|audio)\W{0,5}",
    re.IGNORECASE,
)
KEY = re.compile(r"\b(\w{1,30}) ?= ?(\w{1,30})")
MAIL_FIELDS = {"from", "to", "cc", "subject", "sent", "von", "an", "betreff", "de", "objet"}


def recognises(source: Source) -> bool:
    """Any text is tried as a transcript, once the other formats have passed it over."""
    return True


def read(source: Source, codes: CodeRoles) -> Iterator[Found]:
    yield from_lines(source, bounded(source, read_lines(numbered_lines(source.text))))


def takes_turns(source: Source) -> bool:
    """Whether the text reads as a transcript in which somebody speaks again after somebody else."""
    try:
        speakers = [message.speaker for message in next(read(source, {})).session.messages]
    except FormatError:
        return False
    return len(list(groupby(speakers))) > len(set(speakers))


def bounded(source: Source, lines: Iterable[Line]) -> list[Line]:
    kept = list(islice(lines, limits.MESSAGES + 1))
    if len(kept) > limits.MESSAGES:
        raise source.error(f"The transcript has over {limits.MESSAGES:,} lines. Split it into shorter ones.")
    return kept


def from_lines(source: Source, lines: list[Line]) -> Found:
    lines, notices = laid_out(source, lines)
    lines = without_turn_numbers(without_remarks(lines))
    turns = _sure_turns(lines) or _likely_turns(source, lines)
    if turns[0] > MOST_HEADER_LINES:
        raise source.error(
            f"The first speaker comes after more than {MOST_HEADER_LINES} lines that have none. "
            "Remove those lines, or start each turn among them with “Speaker:”.",
            lines[turns[0]].number,
        )
    names = usual_spellings(lines[turn].label for turn in turns)
    meta = _meta(lines[: turns[0]])
    introduced = _introduced_roles(meta)
    messages = []
    for first, limit in pairwise([*turns, len(lines)]):
        with located(source.name, lines[first].number):
            message = _message(names[lines[first].label], lines[first:limit], introduced)
        if message.text:
            messages.append(message)
    if not any(line.sure for line in lines):
        _refuse_buried_turns(source, lines, turns)
        _refuse_second_header(source, lines[turns[0] :], meta)
        notices += _doubts(messages)
    return transcript(source, messages, meta, notices)


def _sure_turns(lines: Sequence[Line]) -> list[int]:
    """The turns that a layout marks, and any others by the same speakers, as beside a table."""
    speakers = {line.label for line in lines if line.sure}
    return [
        index
        for index, line in enumerate(lines)
        if line.sure or (line.label in speakers and is_finished(line.text))
    ]


def _likely_turns(source: Source, lines: Sequence[Line]) -> list[int]:
    start = header_length(lines)
    turns = [start + turn for turn in turn_starts(lines[start:])]
    _refuse_unless_conversation(source, lines, turns)
    return turns


def _refuse_unless_conversation(source: Source, lines: Sequence[Line], turns: Sequence[int]) -> None:
    if not lines:
        raise source.error("The file is empty. Check that it is the right one.")
    if len(MAIL_FIELDS.intersection(line.label.casefold() for line in lines)) > 1:
        raise source.error(
            "This looks like an email, but its heading is incomplete. "
            "Start each email with “From:”, “Date:” and “Subject:” lines."
        )
    speakers = Counter(lines[turn].label.casefold() for turn in turns)
    alternates = max(speakers.values(), default=0) > 1 or any(map(guess_role, speakers))
    # Prose and lists have the odd colon too, but far less often than a conversation has turns.
    exchange = len(turns) == len(lines) > 1 and all(is_finished(line.whole) for line in lines)
    if source.extension in (".csv", ".tsv") and len(turns) * 2 <= len(lines):
        raise source.error(
            "No header row names a speaker column and a text column. Put one above the utterances, "
            "such as: session,speaker,text"
        )
    if not (alternates or exchange):
        raise source.error(
            "No conversation was found. Start each turn on a new line with the speaker's name and a colon, "
            "as in “Coach: How was your week?”, or use a CSV with speaker and text columns."
        )


def _refuse_second_header(source: Source, body: Sequence[Line], meta: Mapping[str, str]) -> None:
    for line in body:
        if line.label.casefold() in meta and NAMES_A_SESSION.fullmatch(line.label.casefold()):
            raise source.error(
                f"{quoted(line.label)} comes a second time, so another conversation seems to start here. "
                "Put each conversation in a file of its own.",
                line.number,
            )


def _refuse_buried_turns(source: Source, body: Sequence[Line], turns: Sequence[int]) -> None:
    """A mistyped label, or a lost line break, would give one speaker another's words."""
    speakers = {body[turn].label for turn in turns}
    starts = set(turns)
    for index, line in enumerate(body[turns[0] :], turns[0]):
        suspects = BURIED.findall(line.text if index in starts else line.whole)
        named = [name for name in suspects if name in speakers or (name.istitle() and guess_role(name))]
        if index not in starts and (match := MISTYPED.match(line.whole)) and match[1] in speakers:
            named.append(match[1])
        if named:
            raise source.error(
                f"{quoted(named[0])} seems to start a turn here. If so, put “{named[0]}:” at the start of "
                "a line. If not, take out the mark that follows the name.",
                line.number,
            )


def _doubts(messages: Sequence[Message]) -> list[str]:
    turns = Counter(message.speaker for message in messages if message.role is None)
    once = ", ".join(quoted(speaker) for speaker, count in turns.items() if count == 1)
    return [f"check that these are speakers, as each speaks once: {once}."] if once else []


def _introduced_roles(meta: Mapping[str, str]) -> dict[str, str]:
    """The roles that header lines such as “Coach: Jo”, “P: Patient” and “I = Interviewer” give to names."""
    pairs = [*meta.items(), *((value, field) for field, value in meta.items())]
    pairs += [(title, name) for value in meta.values() for name, title in KEY.findall(value)]
    return {name.casefold(): role for title, name in pairs if (role := guess_role(title))}


def _message(speaker: str, lines: Sequence[Line], introduced: Mapping[str, str]) -> Message:
    """Wrapped lines are joined with a space. A gap starts a new paragraph."""
    start, end, *_ = [*map(seconds, re.findall(CLOCK, lines[0].stamp)), None, None]
    parts = [TIME_MARK.sub("", lines[0].text).strip()]
    length, skip = len(parts[0]), []
    for line in lines[1:]:
        if not (words := TIME_MARK.sub("", line.whole).strip()):
            continue
        joint = "" if not length else "\n\n" if line.after_gap else " "
        if length and ASIDE.fullmatch(words) and (line.after_gap or is_finished(parts[-1])):
            skip.append((length + len(joint), length + len(joint + words)))
        parts += [joint, words]
        length += len(joint + words)
    if closing := CLOSING_TIME.search(lines[-1].whole[-20:]):
        end = seconds(f"{closing[1]}.{closing[2]}")
    role = guess_role(speaker) or introduced.get(speaker.casefold())
    return Message(speaker, "".join(parts), role, start, end, lines[0].sent, skip=tuple(skip))


def _meta(header: Sequence[Line]) -> dict[str, str]:
    values: dict[str, list[str]] = {}
    for line in header:
        field, value = (
            (line.label.casefold(), line.text) if line.label and line.text else ("title", line.whole)
        )
        values.setdefault(field, []).append(value)
    return {field: " / ".join(parts) for field, parts in values.items()}

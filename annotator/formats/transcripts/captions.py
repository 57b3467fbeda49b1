"""Captions in WebVTT, SubRip or SubViewer: who speaks each, and the turns that they add up to."""

import html
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from annotator.formats.source import Found, Source
from annotator.formats.transcripts.cues import TIMING, Cue, read_cues, without_repeats
from annotator.formats.transcripts.lines import is_field, looks_like_a_name
from annotator.formats.transcripts.markup import is_sound
from annotator.formats.transcripts.speech import (
    UNKNOWN,
    aside,
    is_finished,
    spoken,
    transcript,
    turns,
)
from annotator.formats.values.speakers import guess_role
from annotator.formats.values.spelling import usual_spellings
from modelsvc.corpus import CodeRoles, Message

VOICE = re.compile(r"<v(?:\.[^\s<>]{0,100})?\s([^<>]{0,200})>")
TAG = re.compile(
    r"</?(?:[cibuv]|ruby|lang|font|span|em|strong)(?:[.\s/][^<>]{0,200})?>|<\d[\d:.]{4,14}>"
    r"|<rt>[^<]{0,100}</rt>|\{\\[^{}]{0,100}\}",
    re.IGNORECASE,
)
SPACE = re.compile(r"(?i:<br ?/?>)|\\h")
# Stands for a voice tag, so that a “<v>” that was escaped in the text is never taken for one.
VOICE_MARK = "\0"
CHANGE = re.compile(r">>+\s*|[-–] (?=\S)")
LABEL = re.compile(
    r"\[?(?P<name>[^\s:：\[\]][^:：\[\]?!]{0,79}?)\]?(?::(?:\s+|$)|：)"
    r"|\[(?P<bracketed>[^\[\]:]{1,60})\] (?=\S)|\((?P<alone>[^()]{1,60})\)$"
)
SOUND = re.compile(r"\[[^\[\]]+\]|\([^()]+\)|[♪♫\s]+")
TEAMS_FRAGMENT = re.compile(r"([\da-f-]{36}/\d+)-\d+")
WEBEX_ID = re.compile(r'\d+ "(.+)" \(\d+\)')


def recognises(source: Source) -> bool:
    return source.extension in (".vtt", ".srt", ".sbv") or (
        source.extension not in (".csv", ".tsv") and are_captions(source.opening)
    )


def are_captions(text: str) -> bool:
    lines = [line.strip() for line in text[:8192].splitlines() if line.strip()]
    return text.startswith("WEBVTT") or any(map(TIMING.match, lines[:6]))


def read(source: Source, codes: CodeRoles) -> Iterator[Found]:
    yield from_text(source, source.text)


def from_text(source: Source, text: str) -> Found:
    cues = read_cues(source, text)
    if not cues:
        raise source.error(
            "No captions were found. Each needs a line of times, such as 00:01:15.000 --> 00:01:18.500."
        )
    cues = [replace(cue, lines=[plain for line in cue.lines for plain in _plain(line)]) for cue in cues]
    if voiced := any(line.startswith(VOICE_MARK) for cue in cues for line in cue.lines):
        cues = _fragments_together(cues)
    elif voiced := _ids_are_names(cues):
        cues = list(map(_voiced_by_id, cues))
    elif voiced := _names_come_first(cues):
        cues = [
            replace(cue, lines=[VOICE_MARK + cue.lines[0].strip("[]"), *cue.lines[1:]])
            for cue in cues
            if cue.lines
        ]
    runs = [list(_voiced(cues))] if voiced else _labelled(without_repeats(cues))
    return transcript(source, (turn for run in runs for turn in turns(run)), {})


def _plain(line: str) -> Iterator[str]:
    """The line without its tags. A voice becomes a line of its own."""
    for index, part in enumerate(VOICE.split(line)):
        if words := " ".join(html.unescape(TAG.sub("", SPACE.sub(" ", part))).split()):
            yield VOICE_MARK * (index % 2) + words


def _fragments_together(cues: Sequence[Cue]) -> list[Cue]:
    """Teams numbers the parts of an utterance, between which someone else's may come."""
    utterances = defaultdict(list)
    for index, cue in enumerate(cues):
        match = TEAMS_FRAGMENT.fullmatch(cue.id)
        utterances[match[1] if match else index].append(cue)
    return [cue for parts in utterances.values() for cue in parts]


def _ids_are_names(cues: Sequence[Cue]) -> bool:
    """Webex names the speaker on the line above the times. So do others, whose ids then recur."""
    ids = [cue.id for cue in cues if re.search(r"[^\W\d]", cue.id)]
    return any(map(WEBEX_ID.fullmatch, ids)) or len(set(ids)) < len(ids) == len(cues)


def _voiced_by_id(cue: Cue) -> Cue:
    name = (
        match[1] if (match := WEBEX_ID.fullmatch(cue.id)) else cue.id.rstrip(":") * (not cue.id.isdecimal())
    )
    return replace(cue, lines=[VOICE_MARK + name, *(line.removeprefix(f"{name}: ") for line in cue.lines)])


def _names_come_first(cues: Sequence[Cue]) -> bool:
    """Older Teams documents give the speaker on the line below the times, with no colon."""
    names = [cue.lines[0] for cue in cues if len(cue.lines) > 1]
    distinct = set(names)
    return (
        len(names) > max(1, len(cues) * 0.9)
        and (len(distinct) < len(names) * 0.7 or all(name.istitle() for name in distinct))
        and all(
            len(name) < 80 and looks_like_a_name(name) and not re.search(r":|^\(|[?!,]$|\w{3}\.$", name)
            for name in distinct
        )
    )


def _piece(speaker: str, line: str, cue: Cue) -> Message:
    piece = spoken(speaker, line, cue.start, cue.end)
    return aside(piece) if SOUND.fullmatch(line) and (line[0] != "(" or is_sound(line)) else piece


def _voiced(cues: Sequence[Cue]) -> Iterator[Message]:
    names = [line for cue in cues for line in cue.lines if line.startswith(VOICE_MARK)]
    # Where only a change of speaker is marked, a cue without a name goes on from the last.
    every_cue = any(first == second for first, second in pairwise(names))
    speaker = UNKNOWN
    for cue in cues:
        speaker = UNKNOWN if every_cue else speaker
        for line in cue.lines:
            if line.startswith(VOICE_MARK):
                speaker = line[1:]
            else:
                yield _piece(speaker, line, cue)


def _label(line: str) -> tuple[str, str]:
    """What may be a speaker's name at the start of the line, and the rest."""
    match = LABEL.match(line)
    if not match or (match.lastgroup != "name" and (is_sound(match[0]) or match[0].islower())):
        return "", line
    return match[match.lastindex or 0].strip(), line[match.end() :]


def _unmarked(line: str) -> str:
    return line[match.end() :] if (match := CHANGE.match(line)) else line


def _speakers(cues: Sequence[Cue], every_cue: bool) -> Mapping[str, str]:
    """The labels that are speakers, as against words before a colon, each with its usual spelling."""
    labels = Counter(_label(_unmarked(line))[0] for cue in cues for line in cue.lines)
    names, before = [], "."
    for cue in cues:
        for index, line in enumerate(cue.lines):
            label, rest = _label(_unmarked(line))
            if label and not (line[0] in "([" and labels[label] == 1 and not every_cue):
                named = looks_like_a_name(label) and not is_field(label) and not label.startswith("I ")
                stands_out = labels[label] > 1 or not rest or label.isupper() or CHANGE.match(line)
                # “Remember:” starts a sentence as well as a name does.
                afresh = is_finished(before) and (" " in label or guess_role(label))
                # Zoom's display names may be anything, such as “jo's phone”.
                displayed = every_cue and index == 0 and (labels[label] > 1 or len(label.split()) < 3)
                if displayed or (named and (stands_out or afresh or (every_cue and not index))):
                    names.append(label)
            before = line
    usual = usual_spellings(names)
    # “Jo Bloggs (Leeds)” is introduced once, and is plain “Jo Bloggs” from then on.
    bare = {name: name.partition(" (")[0] for name in set(usual.values())}
    forms = Counter(bare.values())
    return {
        label: bare[name] if bare[name] in bare and forms[bare[name]] == 2 else name
        for label, name in usual.items()
    }


def _labelled(cues: Sequence[Cue]) -> Iterator[list[Message]]:
    """Runs of speech. “>>” or a dash starts one: the speaker has changed, though it may name nobody."""
    firsts = [_label(cue.lines[0])[0] for cue in cues if cue.lines]
    mostly = sum(map(bool, firsts)) > max(1, len(firsts) * 0.6)
    speakers = _speakers(cues, mostly)
    every_cue = mostly and any(first and first == second for first, second in pairwise(firsts))
    run: list[Message] = []
    speaker, before = UNKNOWN, "."
    for cue in cues:
        speaker = UNKNOWN if every_cue else speaker
        for line in cue.lines:
            if CHANGE.match(line) and (line[0] == ">" or is_finished(before)):
                speaker, line = UNKNOWN, _unmarked(line)
                if _label(line)[0] not in speakers:
                    yield run
                    run = []
            label, rest = _label(line)
            if label in speakers:
                speaker, line = speakers[label], rest
            run.append(_piece(speaker, line, cue))
            before = line
    yield run

"""Transcriber's .trs files, the format of the Carolinas Conversations Collection."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from annotator.formats.containers.xml import Element, parse_xml
from annotator.formats.errors import Invalid, located, quoted
from annotator.formats.source import Found, Source
from annotator.formats.transcripts.markup import spoken_words, uses_analysts_marks
from annotator.formats.transcripts.speech import (
    speaker_meta,
    spoken,
    time_value,
    transcript,
    turns,
)
from modelsvc.corpus import CodeRoles, Message

LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
EDGES = ("startTime", "endTime")


def recognises(source: Source) -> bool:
    head = source.opening
    return source.extension == ".trs" or (head.startswith("<") and bool(re.search(r"<Trans[\s>]", head)))


def read(source: Source, codes: CodeRoles) -> Iterator[Found]:
    root = parse_xml(source.name, source.whole())
    if root.tag != "Trans":
        raise source.error("This XML is not a Transcriber transcript. Check that it is the right file.")
    names = {
        person.get("id", ""): person.get("name") or person.get("id", "") for person in root.iter("Speaker")
    }
    pieces: list[Message] = []
    for turn in root.iter("Turn"):
        assert isinstance(turn, Element)
        with located(source.name, turn.line):
            pieces += _pieces(turn, names)
    analysed = uses_analysts_marks(piece.text for piece in pieces)
    facts = {
        " ".join(names[person.get("id", "")].split()): {"sex": person.get("type", "")}
        for person in root.iter("Speaker")
        if person.get("type") in ("male", "female")
    }
    meta = {"media": root.get("audio_filename", ""), "language": root.get(LANGUAGE, "")}
    meta |= speaker_meta(facts, {piece.speaker: piece.role for piece in pieces if piece.text})
    words = (replace(piece, text=spoken_words(piece.text, analysed)) for piece in pieces)
    yield transcript(source, turns(words), meta)


def _pieces(turn: Element, names: Mapping[str, str]) -> Iterator[Message]:
    """What each speaker says in the turn. Two who speak at once share its times."""
    speakers = [names.get(speaker, speaker) for speaker in turn.get("speaker", "").split()] or [""]
    said: dict[int, list[str]] = {0: [turn.text or ""]}
    who = 0
    for mark in turn:
        if mark.tag == "Who":
            number = mark.get("nb", "")
            if not (re.fullmatch(r"[1-9]\d?", number) and int(number) <= len(speakers)):
                raise Invalid(
                    f"The turn has words by its speaker number {quoted(number)}, but names {len(speakers)}. "
                    "Set its speakers in Transcriber."
                )
            who = int(number) - 1
        said.setdefault(who, []).append(mark.tail or "")
    start, end = (time_value(turn.attrib[edge]) if edge in turn.attrib else None for edge in EDGES)
    for who, parts in said.items():
        yield spoken(speakers[who], " ".join(parts), start, end)

"""A session from timed pieces of speech, which are joined into turns."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from annotator.formats import limits
from annotator.formats.errors import Invalid, quoted
from annotator.formats.source import Found, Source
from annotator.formats.values.speakers import guess_role
from modelsvc.corpus import Message, Session, Span, codable_spans

UNKNOWN = "Unknown"
TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]{0,20}m")
FINISHED = re.compile(r"[.?!…。？！\-—\])][\"'”’]?$")


class Break(NamedTuple):
    """Where one speaker's turn is cut: at the end of a sentence, or anywhere at twice these."""

    pause: float
    characters: int


NAMED = Break(30, 5000)
# Where the file names nobody, a pause is the only sign that someone else may have begun.
UNNAMED = Break(1.5, 1000)


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    return enumerate(re.split(r"\r{0,3}\n|\r", TERMINAL_COLOUR.sub("", text)), 1)


def is_finished(text: str) -> bool:
    return bool(FINISHED.search(text[-3:]))


def time_value(value: object) -> float:
    """Seconds, from a number that a program wrote."""
    try:
        if abs(time := float(str(value))) < 1e12:
            return time
    except ValueError:
        pass
    raise Invalid(f"{quoted(value)} is not a time. Correct it, or export the file again.")


def spoken(speaker: str, text: str, start: float | None, end: float | None) -> Message:
    speaker = " ".join(speaker.split()) or UNKNOWN
    end = end if start is None or end is None else max(start, end)
    return Message(speaker, " ".join(text.split()), guess_role(speaker), start, end)


def aside(piece: Message) -> Message:
    """The piece as something that is shown but not coded, such as “[Music]”."""
    return replace(piece, skip=((0, len(piece.text)),)) if piece.text else piece


def joined(pieces: Sequence[Message]) -> Message:
    """One message, whose times span the pieces."""
    skip: list[Span] = []
    position = 0
    for piece in pieces:
        skip += [(position + start, position + end) for start, end in piece.skip]
        position += len(piece.text) + 1
    return replace(
        pieces[0],
        text=" ".join(piece.text for piece in pieces),
        start=min((piece.start for piece in pieces if piece.start is not None), default=None),
        end=max((piece.end for piece in pieces if piece.end is not None), default=None),
        skip=tuple(skip),
    )


def turns(pieces: Iterable[Message]) -> Iterator[Message]:
    run: list[Message] = []
    length = 0
    for piece in pieces:
        if not piece.text:
            continue
        if run and not _continues(run[-1], piece, length):
            yield joined(run)
            run, length = [], 0
        run.append(piece)
        length += len(piece.text) + 1
    if run:
        yield joined(run)


def _continues(last: Message, piece: Message, length: int) -> bool:
    most = UNNAMED if piece.speaker == UNKNOWN else NAMED
    pause = 0 if piece.start is None or last.end is None else piece.start - last.end
    patience = 1 if is_finished(last.text) else 2
    return (
        piece.speaker == last.speaker
        and pause < most.pause * patience
        and length < most.characters * patience
    )


def speaker_meta(facts: Mapping[str, Mapping[str, str]], roles: Mapping[str, str | None]) -> dict[str, str]:
    """The facts about the one client are the session's own, so that groups can be compared by them."""
    clients = [speaker for speaker, role in roles.items() if role == "client"]
    clients = clients or [speaker for speaker, role in roles.items() if role is None]
    return {
        field if [speaker] == clients else f"{speaker} {field}": value
        for speaker, own in facts.items()
        for field, value in own.items()
        if value
    }


def transcript(
    source: Source, messages: Iterable[Message], meta: Mapping[str, str], notices: Iterable[str] = ()
) -> Found:
    kept = tuple(islice(messages, limits.MESSAGES + 1))
    if not any(codable_spans(message.text, message.skip) for message in kept):
        raise source.error("The file holds no speech. Check that it is the right one.")
    told = list(notices)
    if unknown := sum(message.speaker == UNKNOWN for message in kept):
        share = "any turn" if unknown == len(kept) else f"{unknown} of its {len(kept)} turns"
        told.append(f"it names no speaker for {share}, so the speaker is “{UNKNOWN}”.")
    session = Session(source.title, "transcript", kept, {key: value for key, value in meta.items() if value})
    return Found(session, source.name, None, tuple(f"{source.name}: {notice}" for notice in told))

"""Coders side by side. Where their boundaries differ, the text is cut at all of them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from annotator.formats.context import Context, coder_title
from annotator.formats.tables.grid import Grid, session_cells, session_columns
from modelsvc.agreement.pieces import COMPARED_KINDS, cut
from modelsvc.corpus import Coding, Segment, Session, codable_spans

CODE, SEGMENT = "code:", "segment:"


class Piece(NamedTuple):
    """A stretch that no coder cut."""

    message: int
    start: int
    end: int
    # For each coding, the segment that holds the piece, and its number in the session from 1.
    held_by: Sequence[tuple[Segment, int]] = ()


def pieces(session: Session, codings: Sequence[Coding]) -> Iterator[Piece]:
    if not codings:
        for index, message in enumerate(session.messages):
            yield from (Piece(index, *span) for span in codable_spans(message.text, message.skip))
        return
    openings = [{(s.message, s.start): (s, n) for n, s in enumerate(own.segments, 1)} for own in codings]
    held_by = [(coding.segments[0], 1) for coding in codings]
    for position, end in zip(*cut(replace(session, codings=tuple(codings))), strict=True):
        held_by = [own.get(position, held) for own, held in zip(openings, held_by, strict=True)]
        yield Piece(*position, end, held_by)


def write(sessions: Iterable[Session], context: Context) -> Iterator[bytes]:
    return grid(sessions, context).csv()


def grid(sessions: Iterable[Session], context: Context) -> Grid:
    titles = [coder_title(*coder) for coder in context.coders]
    header = [*session_columns(context), "message", "speaker", "role", "start_position", "end_position"]
    header += ["text", *(CODE + title for title in titles), "same_code", "same_boundaries"]
    header += [SEGMENT + title for title in titles]
    return Grid(header, (row for session in sessions for row in _rows(session)))


def _rows(session: Session) -> Iterator[dict[str, Any]]:
    of_session = session_cells(session)
    for piece in pieces(session, session.codings):
        message = session.messages[piece.message]
        row = of_session | {"message": piece.message, "speaker": message.speaker, "role": message.role}
        row |= {"start_position": piece.start, "end_position": piece.end}
        row["text"] = message.text[piece.start : piece.end]
        codes, spans = [], []
        for coding, (segment, number) in zip(session.codings, piece.held_by, strict=True):
            title = coder_title(coding.coder, coding.kind)
            row[CODE + title], row[SEGMENT + title] = segment.code, number
            is_compared = coding.kind in COMPARED_KINDS and coding.independent
            if is_compared and segment.code is not None:
                codes.append(segment.code)
            if is_compared and not coding.given_boundaries:
                spans.append((segment.start, segment.end))
        yield row | {"same_code": _same(codes), "same_boundaries": _same(spans)}


def _same(values: Sequence[object]) -> str:
    return "" if len(values) < 2 else "yes" if len(set(values)) == 1 else "no"

"""The CSV export, a row per segment, and the reader that takes it back."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import orjson

from annotator.formats.containers.json_values import pair
from annotator.formats.context import Context
from annotator.formats.errors import Invalid, located, quoted
from annotator.formats.source import Found, Source
from annotator.formats.tables.grid import META, RATING, Grid, session_cells, session_columns
from annotator.formats.tables.spreadsheet import Table, find_table, find_tables, whole_number, yes_or_no
from annotator.formats.values.times import seconds
from modelsvc.corpus import CodeRoles, Coding, Message, Segment, Session, by_message

MAIN_COLUMNS = ["message", "speaker", "role", "start_time", "end_time", "coder", "kind", "start", "end"]
MAIN_COLUMNS += ["text", "code", "code_name", "origin", "note", "flag", "reply_message", "reply_position"]
# What an analysis seldom needs, but an exact import does.
LAST_COLUMNS = ["session_kind", "sent", "subject", "assisted", "given_boundaries", "memo", "text_before"]
LAST_COLUMNS += ["text_after", "skip", "message_length", "message_count", "independent"]
ESSENTIAL = {"session", "message", "speaker", "coder", "kind", "start", "end", "text"}
# Taken for a table of utterances, that export would lose whose codes it holds, and which are proposals.
SIDE_BY_SIDE = "same_boundaries"
ALTERED = (
    "The text no longer fits its positions, so it was edited, or a row was removed or repeated. "
    "Import the export as it was written; only its codes and notes may be changed."
)

Row = dict[str, str]


def write(sessions: Iterable[Session], context: Context) -> Iterator[bytes]:
    return grid(sessions, context).csv()


def grid(sessions: Iterable[Session], context: Context) -> Grid:
    ratings = [RATING + scale for scale in context.scales]
    header = [*session_columns(context), *MAIN_COLUMNS, *ratings, *LAST_COLUMNS]
    return Grid(header, (row for session in sessions for row in _session_rows(session, context.names)))


def _session_rows(session: Session, names: Mapping[str, str]) -> Iterator[dict[str, Any]]:
    of_session = session_cells(session) | {"session_kind": session.kind}
    of_session["message_count"] = len(session.messages)
    if not session.codings:
        for number, message in enumerate(session.messages):
            yield of_session | _message_cells(number, message) | {"text": message.text}
    for coding in session.codings:
        of_coding = of_session | {"coder": coding.coder, "kind": coding.kind, "memo": coding.memo}
        of_coding |= {RATING + scale: rating for scale, rating in coding.ratings.items()}
        of_coding["assisted"] = "yes" if coding.assisted else ""
        of_coding["given_boundaries"] = "yes" if coding.given_boundaries else ""
        of_coding["independent"] = "" if coding.independent else "no"
        for number, segments in enumerate(by_message(coding.segments, len(session.messages))):
            message = session.messages[number]
            of_message = of_coding | _message_cells(number, message)
            for cells in _segment_cells(message.text, segments, names):
                yield of_message | cells
                # A memo can be long, so only the coding's first row has it.
                of_coding["memo"] = of_message["memo"] = ""


def _message_cells(number: int, message: Message) -> dict[str, Any]:
    return {
        "message": number,
        "message_length": len(message.text),
        "speaker": message.speaker,
        "role": message.role,
        "start_time": message.start,
        "end_time": message.end,
        "sent": message.sent,
        "subject": message.subject,
        "skip": orjson.dumps(message.skip).decode() if message.skip else "",
    }


def _segment_cells(
    text: str, segments: Sequence[Segment], names: Mapping[str, str]
) -> Iterator[dict[str, Any]]:
    if not segments:
        yield {"text_after": text}
    position = 0
    for segment in segments:
        gap, position = text[position : segment.start], segment.end
        reply_message, reply_position = segment.reply_to or (None, None)
        yield {
            "start": segment.start,
            "end": segment.end,
            "text": text[segment.start : segment.end],
            "code": segment.code,
            "code_name": names.get(segment.code or ""),
            "origin": segment.origin,
            "note": segment.note,
            "flag": "yes" if segment.flag else "",
            "reply_message": reply_message,
            "reply_position": reply_position,
            # A single space can be worked out from the positions.
            "text_before": gap if gap != " " else "",
            "text_after": text[position:] if segment is segments[-1] else "",
        }


def recognises(source: Source) -> bool:
    return find_table(source, lambda keys: ESSENTIAL.issubset(keys) or SIDE_BY_SIDE in keys) is not None


def read(source: Source, codes: CodeRoles) -> Iterator[Found]:
    if not (tables := find_tables(source, ESSENTIAL.issubset)):
        raise source.error(
            "This table of coders side by side cannot be imported. Export the segments, and import those."
        )
    for table in tables:
        yield from _sessions(table)


def _sessions(table: Table) -> Iterator[Found]:
    source = table.source
    if missing := sorted({"message_length", "message_count"}.difference(table.keys)):
        raise source.error(
            f"This export has lost its “{missing[0]}” column, so its text cannot be rebuilt. Import it with "
            "all of its columns, or delete “start”, “end” and “kind” to make each row a message.",
            table.line,
        )
    own = ["session", *MAIN_COLUMNS, *LAST_COLUMNS]
    table.refuse_repeats(own)
    names = list(map(_column_name, table.headings, table.keys))
    if added := [
        quoted(heading)
        for heading, name in zip(table.headings, names, strict=True)
        if heading and name not in own and not name.startswith((META, RATING))
    ]:
        source.notices.append(
            f"{source.name}: columns that were added to the export were left out: {', '.join(added)}. "
            f"For a session's metadata, start the heading with “{META}”."
        )
    sessions = defaultdict(list)
    for line, cells in table.rows():
        sessions[cells[names.index("session")]].append((line, cells))
    for rows in sessions.values():
        named = [(line, defaultdict(str, zip(names, cells, strict=True))) for line, cells in rows]
        yield Found(_session(source, named), source.name, rows[0][0])


def _column_name(heading: str, key: str) -> str:
    prefix, colon, name = heading.partition(":")
    return f"{prefix.lower()}:{name}" if prefix.lower() + colon in (META, RATING) else key


def _session(source: Source, rows: Sequence[tuple[int, Row]]) -> Session:
    groups: dict[tuple[str, str], dict[int, list[tuple[int, Row]]]] = defaultdict(lambda: defaultdict(list))
    for line, row in rows:
        with located(source.name, line):
            groups[row["coder"], row["kind"]][whole_number("message", row["message"])].append((line, row))
    all_rows = [row for _, row in rows]
    with located(source.name, rows[0][0]):
        count = whole_number("message_count", _shared(all_rows, "message_count"))
        session_kind = _shared(all_rows, "session_kind") or "transcript"
        meta = _prefixed(all_rows, META)
    messages: dict[int, Message] = {}
    codings = []
    for (coder, kind), group in groups.items():
        coding_rows = [row for pieces in group.values() for _, row in pieces]
        first_line = next(iter(group.values()))[0][0]
        if (len(group), min(group), max(group)) != (count, 0, count - 1):
            raise source.error(
                f"Rows of session {quoted(coding_rows[0]['session'])} are missing, so its text cannot be "
                "rebuilt. Import the export with all of its rows.",
                first_line,
            )
        segments: list[Segment] = []
        for number in range(count):
            message, cut = _message(source, number, group[number])
            if messages.setdefault(number, message) != message:
                raise source.error(
                    f"Message {number} differs between coders. Make the same change in each coder's rows.",
                    group[number][0][0],
                )
            segments += cut
        if coder or segments:
            with located(source.name, first_line):
                codings.append(_coding(Coding(coder, tuple(segments), kind or "coding"), coding_rows))
    return Session(all_rows[0]["session"], session_kind, tuple(messages.values()), meta, tuple(codings))


def _shared(rows: Sequence[Row], column: str) -> str:
    """The one value that these rows give for a column. Rows may leave it empty."""
    values = sorted({row[column] for row in rows} - {""})
    if len(values) > 1:
        raise Invalid(
            f"The column {quoted(column)} holds both {quoted(values[0])} and {quoted(values[1])} "
            "in rows that belong together, starting here. Make them the same."
        )
    return values[0] if values else ""


def _prefixed(rows: Sequence[Row], prefix: str) -> dict[str, str]:
    columns = [column for column in rows[0] if column.startswith(prefix)]
    return {column.removeprefix(prefix): value for column in columns if (value := _shared(rows, column))}


def _coding(coding: Coding, rows: Sequence[Row]) -> Coding:
    return replace(
        coding,
        assisted=yes_or_no("assisted", _shared(rows, "assisted")),
        given_boundaries=yes_or_no("given_boundaries", _shared(rows, "given_boundaries")),
        independent=yes_or_no("independent", _shared(rows, "independent") or "yes"),
        memo=_shared(rows, "memo"),
        ratings={scale: whole_number(scale, cell) for scale, cell in _prefixed(rows, RATING).items()},
    )


def _message(source: Source, number: int, lines: Sequence[tuple[int, Row]]) -> tuple[Message, list[Segment]]:
    rows = [row for _, row in lines]
    segments: list[Segment] = []
    if len(rows) == 1 and not rows[0]["start"]:
        text = rows[0]["text"] + rows[0]["text_after"]
        if rows[0]["code"]:
            raise source.error(
                "This row has a code but no coder or positions. To code whole messages in a spreadsheet, "
                "delete the “start”, “end” and “kind” columns, and import it as a table of utterances.",
                lines[0][0],
            )
    else:
        text, segments = _joined(source, number, lines)
    with located(source.name, lines[0][0]):
        if len(text) != whole_number("message_length", _shared(rows, "message_length")):
            raise Invalid(ALTERED)
        start, end = (_shared(rows, column) for column in ("start_time", "end_time"))
        message = Message(
            speaker=_shared(rows, "speaker"),
            text=text,
            role=_shared(rows, "role") or None,
            start=seconds(start) if start else None,
            end=seconds(end) if end else None,
            sent=_shared(rows, "sent") or None,
            subject=_shared(rows, "subject") or None,
            skip=_skip(_shared(rows, "skip")),
        )
    return message, segments


def _joined(source: Source, number: int, lines: Sequence[tuple[int, Row]]) -> tuple[str, list[Segment]]:
    """A message's text, put together from its segments and what lay between them."""
    pieces = []
    for line, row in lines:
        with located(source.name, line):
            pieces.append((_segment(number, row), line, row))
    pieces.sort(key=lambda piece: piece[0].start)
    parts, position = [], 0
    for segment, line, row in pieces:
        gap = row["text_before"] or " " * min(segment.start - position, 1)
        if position + len(gap) != segment.start or len(row["text"]) != segment.end - segment.start:
            raise source.error(ALTERED, line)
        parts += [gap, row["text"]]
        position = segment.end
    return "".join(parts) + pieces[-1][2]["text_after"], [segment for segment, _, _ in pieces]


def _segment(number: int, row: Row) -> Segment:
    reply_to = None
    if row["reply_message"] or row["reply_position"]:
        message, position = (whole_number(name, row[name]) for name in ("reply_message", "reply_position"))
        reply_to = message, position
    return Segment(
        message=number,
        start=whole_number("start", row["start"]),
        end=whole_number("end", row["end"]),
        code=row["code"] or None,
        origin=row["origin"] or None,
        note=row["note"],
        flag=yes_or_no("flag", row["flag"]),
        reply_to=reply_to,
    )


def _skip(cell: str) -> tuple[tuple[int, int], ...]:
    try:
        return tuple(pair("Each skip", item) for item in orjson.loads(cell or "[]"))
    except (orjson.JSONDecodeError, TypeError):
        raise Invalid(f"The column “skip” holds {quoted(cell)}. Write it like [[0,12]].") from None

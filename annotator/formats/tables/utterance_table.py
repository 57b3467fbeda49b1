"""A CSV, TSV or workbook with a row for each utterance, whose columns are guessed from the header."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import groupby, pairwise

from annotator.formats.errors import FormatError, quoted
from annotator.formats.mail.tabled import as_mail
from annotator.formats.source import UNNAMED_CODER, Found, Source
from annotator.formats.tables.columns import chosen_by_key, is_header
from annotator.formats.tables.spreadsheet import HeaderTest, Table, find_table, find_tables, sheets_of
from annotator.formats.tables.turns import join_pieces
from annotator.formats.tables.utterances import Utterance, Utterances
from modelsvc.corpus import CodeRoles, Coding, Message, Segment, Session


def recognises(source: Source) -> bool:
    return sheets_of(source) is not None or find_table(source, _header_test(source)) is not None


def _header_test(source: Source) -> HeaderTest:
    return partial(is_header, chosen=chosen_by_key(source))


def read(source: Source, codes: CodeRoles) -> Iterator[Found]:
    tables = find_tables(source, _header_test(source))
    if not tables:
        raise source.error(
            "No sheet has a header that names a speaker column and a text column. Choose those columns, or "
            "call them “speaker” and “text”."
        )
    read = {table.sheet.name for table in tables if table.sheet}
    if unread := [quoted(sheet.name) for sheet in sheets_of(source) or () if sheet.name not in read]:
        source.notices.append(f"{source.name}: sheets with no utterances were left out: {', '.join(unread)}.")
    for table in tables:
        yield from _sessions(table, codes)


def offer_columns(source: Source) -> None:
    """For a table that could not be read: note its likeliest header, so that its columns can be chosen."""
    if source.columns or source.extension not in (".csv", ".tsv", ".xlsx", ".xlsm"):
        return
    with suppress(FormatError):
        if table := find_table(source, lambda keys: sum(map(bool, keys)) > 1):
            _, first = next(table.rows(), (0, [""] * len(table.keys)))
            source.columns |= {
                name: ("", cell) for name, cell in zip(table.headings, first, strict=True) if name
            }


def _sessions(table: Table, codes: CodeRoles) -> Iterator[Found]:
    sheet = Utterances(table, codes)
    sessions = _as_written(sheet)
    if sheet.kind != "email":
        return sessions
    return as_mail([(found, sheet.recipients(sheet.sessions[found.session.id])) for found in sessions])


def _as_written(sheet: Utterances) -> Iterator[Found]:
    source = sheet.source
    for name, rows in sheet.sessions.items():
        utterances = [utterance for row in rows for utterance in sheet.utterances(row)]
        if not utterances:
            continue  # A row of totals, say.
        messages, codings = _merge_coders(source, utterances)
        session = Session(name, sheet.kind, messages, sheet.meta(rows), codings)
        yield Found(session, source.name, sheet.lines[rows[0]], tuple(sheet.notices))


def _merge_coders(
    source: Source, utterances: Sequence[Utterance]
) -> tuple[tuple[Message, ...], tuple[Coding, ...]]:
    """The session's messages, which each coder's rows must give alike, and each coder's codes."""
    coders = {utterance.coder for utterance in utterances} - {""}
    by_coder = defaultdict(list)
    for utterance in utterances:
        if not utterance.coder and len(coders) > 1:
            raise source.error("The coder is empty, in a session with several. Fill it in.", utterance.line)
        by_coder[utterance.coder or min(coders, default=UNNAMED_CODER)].append(utterance)
    agreed: list[Message] = []
    codings = []
    for coder, own in by_coder.items():
        messages, lines, segments = _turns(_in_order(source, own))
        agreed = agreed or messages
        if messages != agreed:
            same = [mine == theirs for mine, theirs in zip(messages, agreed, strict=False)]
            raise source.error(
                f"From here, the rows of coder {quoted(coder)} differ from those of "
                f"{quoted(next(iter(by_coder)))}. Each coder of a session needs a row for every utterance, "
                "with the same speaker, time and text.",
                lines[min([*same, False].index(False), len(lines) - 1)],
            )
        coding = Coding(coder, tuple(segments))
        if coding.has_codes:
            codings.append(coding)
    return tuple(agreed), tuple(codings)


def _in_order(source: Source, utterances: Sequence[Utterance]) -> Sequence[Utterance]:
    numbers = [utterance.number for utterance in utterances if utterance.number is not None]
    if not numbers:
        _refuse_going_back(source, utterances)
        return utterances
    seen: dict[int, Utterance] = {}
    shuffled = numbers != sorted(numbers)
    for utterance in utterances:
        if utterance.number is None:
            raise source.error("The utterance has no number, though others do. Fill it in.", utterance.line)
        earlier = seen.setdefault(utterance.number, utterance)
        # Rows may share a turn's number, but then only their place in the file gives their order.
        if earlier is not utterance and (shuffled or earlier.message == utterance.message):
            raise source.error(
                f"Utterance number {utterance.number} is also on line {earlier.line}. Remove the repeat, or "
                "add a “session” or “coder” column to tell the rows apart.",
                utterance.line,
            )
    return sorted(utterances, key=lambda utterance: utterance.number or 0)


def _refuse_going_back(source: Source, utterances: Sequence[Utterance]) -> None:
    moments = [(utterance.moment, utterance.line) for utterance in utterances if utterance.moment]
    for (before, _), (after, line) in pairwise(moments):
        if after < before:
            raise source.error(
                "This row is earlier in time than the one before it. Sort the rows by time, number them in "
                "an “order” column or, if a new conversation starts here, add a “session” column.",
                line,
            )


def _turns(utterances: Sequence[Utterance]) -> tuple[list[Message], list[int], list[Segment]]:
    """A message for each row, or for each run of rows with one number and speaker."""
    messages: list[Message] = []
    lines, segments = [], []
    for _, run in groupby(
        utterances, lambda row: (row.line if row.number is None else row.number, row.message.speaker)
    ):
        rows = list(run)
        text, cut = join_pieces(len(messages), ((row.message.text, row.code) for row in rows))
        first = rows[0].message
        messages.append(first if len(rows) == 1 else replace(first, text=text, end=rows[-1].message.end))
        lines.append(rows[0].line)
        segments += cut
    return messages, lines, segments

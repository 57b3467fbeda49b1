"""A coded transcript to read or print: one web page that needs no other file."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta
from html import escape
from importlib.resources import files
from itertools import groupby

from annotator.formats.context import UNCHECKED, Context, coder_title
from annotator.formats.tables.side_by_side import Piece, pieces
from modelsvc.corpus import Coding, Message, Segment, Session

# More would leave too little of a page for the text.
CODERS_ACROSS = 4
POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def write(sessions: Iterable[Session], context: Context) -> Iterator[bytes]:
    style = (files("annotator.formats.one_way") / "printable.css").read_text(encoding="utf-8")
    yield (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape(context.project)}</title><style>{style}</style></head>\n"
        f"<body><header><h1>{escape(context.project)}</h1><p>{escape(context.summary)}</p></header>\n"
    ).encode()
    printer = _Printer(context)
    for session in sessions:
        yield "\n".join(printer.section(session)).encode()
    yield b"</body></html>\n"


class _Printer:
    def __init__(self, context: Context) -> None:
        self.names = {code: escape(name) for code, name in context.names.items() if name != code}
        self.order = {coder: number for number, coder in enumerate(context.coders)}
        self.chips = {
            entry.code: f'<b style="--colour: {escape(entry.colour or "grey")}">{escape(entry.code)}</b>'
            for entry in context.codebook.codes
        }

    def section(self, session: Session) -> Iterator[str]:
        yield f"<section><h2>{escape(session.id)}</h2>"
        yield _facts(session.meta.items())
        if any(coding.kind == "proposal" for coding in session.codings):
            yield f'<p class="warning">{UNCHECKED}</p>'
        codings = sorted(session.codings, key=lambda coding: self.order[coding.coder, coding.kind])
        for first in range(0, len(codings) or 1, CODERS_ACROSS):
            yield from self._table(session, codings[first : first + CODERS_ACROSS])
        for coding in codings:
            if coding.ratings or coding.memo:
                yield f"<h3>{escape(coder_title(coding.coder, coding.kind))} on this session</h3>"
                yield f'{_facts(coding.ratings.items())}<p class="text">{escape(coding.memo)}</p>'
        if len(session.codings) > 1:
            used = {segment.code for coding in session.codings for segment in coding.segments}
            named = [code for code in self.chips if code in used and self.names.get(code)]
            yield f'<ul class="key">{"".join(f"<li>{self._named(code)}</li>" for code in named)}</ul>'
        yield "</section>\n"

    def _table(self, session: Session, codings: Sequence[Coding]) -> Iterator[str]:
        titles = [escape(coder_title(coding.coder, coding.kind)) for coding in codings] or ["Not coded"]
        columns = '<col class="code">' * len(titles)
        heads = "".join(f"<th>{head}</th>" for head in ["Speaker", f"Session {escape(session.id)}", *titles])
        # The head comes again on each printed page, so it names the session and whose codes these are.
        yield (
            f'<table class="{"several" if len(titles) > 1 else "one"}">'
            f'<colgroup><col class="speaker"><col>{columns}</colgroup><thead><tr>{heads}</tr></thead>'
        )
        empty = "<td></td>" * (len(titles) + 1)
        grouped = groupby(pieces(session, codings), lambda piece: piece.message)
        by_message = {number: list(own) for number, own in grouped}
        for number, message in enumerate(session.messages):
            first, *rest = [*self._rows(message, by_message.get(number, []), len(titles))] or [empty]
            speaker = f"{escape(message.speaker)}{_when(message)}"
            yield f'<tr class="turn"><th rowspan="{len(rest) + 1}">{speaker}</th>{first}</tr>'
            yield from (f"<tr>{row}</tr>" for row in rest)
        yield "</table>"

    def _rows(self, message: Message, own: Sequence[Piece], width: int) -> Iterator[str]:
        blank = "<td></td>" * width
        if message.subject:
            yield _text(message.subject, "subject") + blank
        position = 0
        for piece in own:
            if skipped := message.text[position : piece.start].strip():
                yield _text(skipped, "skipped") + blank
            codes = "".join(self._code(piece, segment, width == 1) for segment, _ in piece.held_by)
            yield _text(message.text[piece.start : piece.end]) + (codes or blank)
            position = piece.end
        if skipped := message.text[position:].strip():
            yield _text(skipped, "skipped") + blank

    def _code(self, piece: Piece, segment: Segment, with_name: bool) -> str:
        if segment.start != piece.start:
            return '<td class="code same">↑ continues</td>'
        if segment.code is None:
            code = "<span>no code</span>"
        else:
            code = self._named(segment.code) if with_name else self.chips[segment.code]
        remarks = ["Unchecked."] * (segment.origin == "proposed") + ["Flagged."] * segment.flag
        remark = escape(" ".join([*remarks, segment.note]).strip())
        note = f'<small class="note">{remark}</small>' if remark else ""
        return f'<td class="code">{code}{note}</td>'

    def _named(self, code: str) -> str:
        return f"{self.chips[code]} <span>{self.names.get(code, '')}</span>"


def _text(text: str, style: str = "") -> str:
    return f'<td class="text {style}" dir="auto">{escape(text)}</td>'


def _facts(facts: Iterable[tuple[str, object]]) -> str:
    spans = " ".join(f"<span>{escape(name)}: <b>{escape(str(value))}</b></span>" for name, value in facts)
    return f'<p class="facts">{spans}</p>' if spans else ""


def _when(message: Message) -> str:
    if message.sent:
        return f"<small>{escape(message.sent[:16].replace('T', ' '))}</small>"
    if message.start is None or not 0 <= message.start < timedelta(days=1).total_seconds():
        return ""
    return f"<small>{str(timedelta(seconds=int(message.start))).removeprefix('0:')}</small>"

"""Praat's TextGrid, read in its long, short and chronological text forms, and written in the long one."""

import re
from collections.abc import Iterable, Iterator

from annotator.formats import limits
from annotator.formats.context import Context
from annotator.formats.errors import FormatError
from annotator.formats.source import Found, Source
from annotator.formats.transcripts.tier_export import RECORD, Layout, write_zip
from annotator.formats.transcripts.tier_import import from_record
from annotator.formats.transcripts.tiers import Interval, Tier, from_tiers
from modelsvc.corpus import CodeRoles, Session

CHRONOLOGICAL = "Praat chronological TextGrid text file"
OPENING = re.compile(rf'(File type ?= ?)?"ooTextFile|"{CHRONOLOGICAL}"|ooBinaryFile')
# Praat reads only texts in quotes and numbers that stand free. The rest is there for people.
VALUE = re.compile(
    r'"(?P<text>(?:[^"]++|"")*+)"|![^\r\n]*+|(?<![^\s=])(?P<number>-?\d{1,12}+(?:\.\d*+)?(?:[eE]-\d\d?)?)s?(?!\S)'
)


def recognises(source: Source) -> bool:
    return source.extension == ".textgrid" or bool(OPENING.match(source.opening))


def read(source: Source, codes: CodeRoles) -> Iterator[Found]:
    if source.head.startswith(b"ooBinaryFile"):
        raise source.error("This is a binary Praat file. In Praat, choose “Save as text file”.")
    tiers = _tiers(_Values(source))
    record = next((tier for tier in tiers if tier.name == RECORD and tier.intervals), None)
    yield from_record(source, tiers, record.intervals[0].text) if record else from_tiers(source, tiers, codes)


class _Values:
    def __init__(self, source: Source) -> None:
        self.source, self.taken = source, 0
        self.matches = (match for match in VALUE.finditer(source.text) if match.lastgroup)
        self.next = next(self.matches, None)

    def text(self) -> str:
        return self._take("text").replace('""', '"').strip()

    def number(self) -> float:
        return float(self._take("number"))

    def _take(self, kind: str) -> str:
        if self.next is None or self.next.lastgroup != kind:
            raise self.damaged()
        self.taken += 1
        if self.taken > limits.LINES:
            raise self.source.too_many_lines()
        value, self.next = self.next[kind], next(self.matches, None)
        return value

    def damaged(self) -> FormatError:
        line = self.source.text.count("\n", 0, self.next.start() if self.next else None) + 1
        return self.source.error("The TextGrid is damaged or incomplete. Save it again from Praat.", line)


def _tiers(values: _Values) -> list[Tier]:
    chronological = values.text() == CHRONOLOGICAL
    if not chronological and values.text() != "TextGrid":
        raise values.source.error("This Praat file is not a TextGrid. Save the TextGrid on its own.")
    values.number(), values.number()
    tiers = []
    for _ in range(int(values.number()) if values.next else 0):
        kind, name, _, _ = values.text(), values.text(), values.number(), values.number()
        tiers.append(Tier(name, labels_only=kind != "IntervalTier"))
        for _ in range(0 if chronological else int(values.number())):
            _read_entry(values, tiers[-1])
    while values.next:
        if not chronological or not 1 <= (number := int(values.number())) <= len(tiers):
            raise values.damaged()
        _read_entry(values, tiers[number - 1])
    for tier in tiers:
        tier.intervals.sort()
    return tiers


def _read_entry(values: _Values, tier: Tier) -> None:
    start = values.number()
    end = start if tier.labels_only else values.number()
    if text := values.text():
        tier.intervals.append(Interval(start, end, text))


def write(sessions: Iterable[Session], context: Context) -> Iterator[bytes]:
    return write_zip(sessions, context, "TextGrid", lambda layout: "\n".join(_lines(layout)).encode())


def _lines(layout: Layout) -> Iterator[str]:
    tiers = [*layout.tiers, Tier(RECORD, [Interval(0, layout.end, layout.record_text)])]
    yield 'File type = "ooTextFile"\nObject class = "TextGrid"\n'
    yield from _times("", 0, layout.end)
    yield f"tiers? <exists> \nsize = {len(tiers)} \nitem []: "
    for number, tier in enumerate(tiers, 1):
        intervals = list(_without_gaps(tier, layout.end))
        yield f'    item [{number}]:\n        class = "IntervalTier" \n        name = {_quoted(tier.name)} '
        yield from _times(" " * 8, 0, layout.end)
        yield f"        intervals: size = {len(intervals)} "
        for place, (start, end, text) in enumerate(intervals, 1):
            yield f"        intervals [{place}]:"
            yield from _times(" " * 12, start, end)
            yield f"            text = {_quoted(text)} "
    yield ""


def _times(indent: str, start: float, end: float) -> tuple[str, str]:
    return f"{indent}xmin = {start} ", f"{indent}xmax = {end} "


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _without_gaps(tier: Tier, end: float) -> Iterator[Interval]:
    clock = 0.0
    for interval in tier.intervals:
        if clock < interval.start:
            yield Interval(clock, interval.start, "")
        yield interval
        clock = interval.end
    if clock < end:
        yield Interval(clock, end, "")

"""JSON objects from a file, a line each or laid out freely, and checks on their fields."""

import codecs
import re
from collections.abc import Iterator
from typing import Any

import orjson

from annotator.formats import limits
from annotator.formats.errors import Invalid, quoted
from annotator.formats.source import Source

# Outside strings, the marks that tell where each session of a longer document begins and ends.
STRUCTURE = re.compile(rb'"(?:[^"\\\n]++|\\.)*+"?|[][{}]')
TYPE_NAMES = {
    str: "text in double quotes",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    list: "a list in [ ]",
    dict: "an object in { }",
}


class Shape:
    """The fields of one kind of object, with the JSON types that each may have."""

    def __init__(self, what: str, required: set[str], **types: tuple[type, ...]) -> None:
        self.what, self.required, self.types = what, required, types

    def fields(self, value: Any) -> dict[str, Any]:
        """The object's fields, checked. A null one means the same as an absent one."""
        if type(value) is not dict:
            raise Invalid(f"Each {self.what} must be {TYPE_NAMES[dict]}, but one is {quoted(value)}.")
        if not value.keys() >= self.required:
            raise self._missing(min(self.required - value.keys()))
        types = self.types
        for name, item in value.items():
            if type(item) not in types.get(name, ()):
                return self._mended(value)
        return value

    def _mended(self, value: dict[str, Any]) -> dict[str, Any]:
        """Other programs write a speaker or an id as a number, and a position as 12.0."""
        fields = {}
        for name, item in value.items():
            if name not in self.types:
                advice = "Move it into “meta”" if self.what == "session" else "Rename it"
                raise Invalid(
                    f"A {self.what} has the unknown field {quoted(name)}. {advice}, or remove it. "
                    f"The fields are: {', '.join(self.types)}."
                )
            expected = self.types[name]
            if type(item) in expected:
                fields[name] = item
            elif type(item) is int and str in expected:
                fields[name] = str(item)
            elif type(item) is float and int in expected and item.is_integer():
                fields[name] = int(item)
            elif item is not None:
                raise Invalid(
                    f"A {self.what}'s “{name}” is {quoted(item)}. It must be {TYPE_NAMES[expected[0]]}."
                )
            elif name in self.required:
                raise self._missing(name)
        return fields

    def _missing(self, name: str) -> Invalid:
        return Invalid(
            f"A {self.what} has no “{name}”. In session JSON Lines each {self.what} needs: "
            f"{', '.join(name for name in self.types if name in self.required)}."
        )


def pair(what: str, value: Any) -> tuple[int, int]:
    if type(value) is not list or [type(item) for item in value] != [int, int]:
        raise Invalid(f"{what} must be two whole numbers, such as [0, 12], but one is {quoted(value)}.")
    return value[0], value[1]


def json_values(source: Source) -> Iterator[tuple[int, Any]]:
    """Each session's JSON, a line at a time, unless the file turns out to be laid out otherwise."""
    source.stream.seek(0)
    first = True
    for number, line in enumerate(iter(lambda: source.stream.readline(limits.WHOLE_BYTES + 1), b""), 1):
        if number > limits.LINES:
            raise source.too_many_lines()
        if len(line) > limits.WHOLE_BYTES:
            raise source.error(
                f"The line is over {limits.WHOLE_BYTES // limits.MB} MB. Put one session on each line.",
                number,
            )
        line = line.removeprefix(codecs.BOM_UTF8).strip()
        if not line:
            continue
        if first and not (line.startswith(b"{") and line.endswith(b"}") and b"\r" not in line):
            yield from _spread_values(source)
            return
        first = False
        yield number, _parse(source, line, number)


def _spread_values(source: Source) -> Iterator[tuple[int, Any]]:
    """The sessions of a JSON array, or of a file in which each runs over many lines."""
    data = source.text.rstrip().encode()
    in_array = data.lstrip().startswith(b"[")
    if in_array:
        _parse(source, data, 1)
    depth, line, done, start = -int(in_array), 1, data.index(b"[") + 1 if in_array else 0, 0
    for mark in STRUCTURE.finditer(data):
        if mark[0] in (b"{", b"["):
            start = mark.start() if depth == 0 else start
            depth += 1
            if depth > limits.JSON_DEPTH:
                break
        elif mark[0] in (b"}", b"]"):
            depth -= 1
            if depth == 0:
                if data[done:start].strip(b", \t\r\n"):
                    break
                line += data.count(b"\n", done, start)
                yield line, _parse(source, data[start : mark.end()], line)
                line += data.count(b"\n", start, mark.end())
                done = mark.end()
    if rest := data[done : -1 if in_array else None].strip():
        line += data.count(b"\n", done, data.index(rest[:1], done))
        if not in_array:
            _parse(source, rest, line)
        raise source.error(f"This is not a session. Each session must be {TYPE_NAMES[dict]}.", line)


def _parse(source: Source, data: bytes, line: int) -> Any:
    try:
        return orjson.loads(data)
    except orjson.JSONDecodeError as problem:
        if "UTF-8" in problem.msg:
            raise source.error("JSON must be UTF-8, and this is not. Save it as UTF-8.", line) from None
        raise source.error(
            f"This is not valid JSON ({problem.msg}, at character {problem.colno}). "
            "Correct it, or export the file again.",
            line + problem.lineno - 1,
        ) from None

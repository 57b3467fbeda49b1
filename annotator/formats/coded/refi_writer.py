"""A REFI-QDA project (.qdpx), which NVivo, MAXQDA and ATLAS.ti open."""

import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from typing import Any, NamedTuple

import orjson

from annotator.formats import limits
from annotator.formats.containers.xml import escaped, tag
from annotator.formats.containers.zipping import Content, zipped_paths
from annotator.formats.context import Context, coder_title
from annotator.formats.jsonl import coding_outline
from modelsvc.corpus import Coding, Message, Session

# The standard knows no turns, so they are codes too, under this one. Queries by speaker then work.
TURNS = "Speakers (Turnmark)"
SKIPPED = "Not codable (Turnmark)"
KIND_VARIABLE = "session_kind"
# Ratings, and whether each coding was assisted or independent, for which the standard has no place.
CODINGS_VARIABLE = "Codings (Turnmark)"
DETAILS = ("start", "end", "sent", "subject")
EXPORTER = "Turnmark"


def write(sessions: Iterable[Session], context: Context) -> Iterator[bytes]:
    return zipped_paths(_Project(context).files(sessions))


class _Layout(NamedTuple):
    text: str
    # Where each message's own text starts.
    offsets: list[int]


def _layout(session: Session) -> _Layout:
    gap = "\n\n" if session.kind == "email" else "\n"
    parts, offsets, position = [], [], 0
    for message in session.messages:
        # A leading byte order mark would be taken off on reading, and move every position.
        label = f"{message.speaker}: ".replace("\ufeff", " ")
        offsets.append(position + len(label))
        parts.append(f"{label}{message.text}{gap}")
        position += len(parts[-1])
    # Programs disagree on whether a Windows line end is one character or two.
    return _Layout("".join(parts).replace("\r", " "), offsets)


def _description(text: str) -> str:
    return tag("Description", escaped(text)) if text else ""


def _group(name: str, members: Iterable[str]) -> str:
    """The schema allows no empty list."""
    content = "".join(members)
    return tag(name, content) if content else ""


def _guid(*names: object) -> str:
    """The same in each export of a project, so that a program can tell what it has already."""
    return str(uuid.uuid5(uuid.NAMESPACE_OID, repr(names))).upper()


class _Project:
    def __init__(self, context: Context) -> None:
        self.context = context
        # What the first pass over the sessions finds, and project.qde must list before or after them.
        self.speakers: dict[str | None, dict[str, None]] = defaultdict(dict)
        self.cases: list[str] = []
        self.notes: list[str] = []
        self._guid = lru_cache(maxsize=limits.CODES)(partial(_guid, context.project))

    def files(self, sessions: Iterable[Session]) -> Iterator[tuple[str, Content]]:
        for session in sessions:
            source = self._guid("source", session.id)
            yield f"sources/{source}.txt", _layout(session).text.encode()
            for message in session.messages:
                self.speakers[message.role][message.speaker] = None
            members = self._values(session) + tag("SourceRef", targetGUID=source)
            self.cases.append(tag("Case", members, guid=self._guid("case", session.id), name=session.id))
            for coding in session.codings:
                if coding.memo:
                    yield f"sources/{self._memo(session, coding)}.txt", coding.memo.encode()
                    self.notes.append(self._note(session, coding))
        yield "project.qde", (part.encode() for part in self._xml(sessions))

    def _user(self, coding: Coding) -> str:
        return self._guid("user", coding.coder, coding.kind)

    def _memo(self, session: Session, coding: Coding) -> str:
        return self._guid("memo", session.id, coding.coder, coding.kind)

    def _note(self, session: Session, coding: Coding) -> str:
        guid, name = self._memo(session, coding), f"{session.id}, {coder_title(coding.coder, coding.kind)}"
        path = f"internal://{guid}.txt"
        return tag("Note", guid=guid, name=name, plainTextPath=path, creatingUser=self._user(coding))

    def _xml(self, sessions: Iterable[Session]) -> Iterator[str]:
        context, exporter = self.context, self._guid("exporter")
        yield '<?xml version="1.0" encoding="utf-8"?>\n<Project xmlns="urn:QDA-XML:project:1.0" '
        yield f'name="{escaped(context.project)}" origin="{EXPORTER}" creatingUserGUID="{exporter}">\n'
        users = [tag("User", guid=self._guid("user", *c), name=coder_title(*c)) for c in context.coders]
        yield _group("Users", [tag("User", guid=exporter, name=EXPORTER), *users])
        yield tag("CodeBook", tag("Codes", self._codes() + self._turn_codes()))
        yield _group(
            "Variables",
            (
                tag("Variable", guid=self._guid("variable", name), name=name, typeOfVariable="Text")
                for name in dict.fromkeys((KIND_VARIABLE, *context.meta_fields, CODINGS_VARIABLE))
            ),
        )
        if self.cases:
            yield _group("Cases", self.cases)
            yield "<Sources>\n"
            yield from map(self._source, sessions)
            yield "</Sources>\n"
        yield _group("Notes", self.notes)
        yield f"{_description(context.summary)}</Project>\n"

    def _codes(self) -> str:
        children = defaultdict(list)
        for entry in self.context.codebook.codes:
            children[entry.parent].append(entry)

        def below(parent: str) -> str:
            return "".join(
                tag(
                    "Code",
                    _description("\n".join(filter(None, [entry.name, entry.definition, entry.examples])))
                    + below(entry.code),
                    guid=self._guid("code", entry.code),
                    name=entry.code,
                    isCodable="true",
                    color=entry.colour,
                )
                for entry in children[parent]
            )

        return below("")

    def _turn_codes(self) -> str:
        def code(name: str, key: tuple[Any, ...], children: str = "") -> str:
            codable = "false" if children else "true"
            return tag("Code", children, guid=self._guid(*key), name=name, isCodable=codable)

        groups = []
        for role, speakers in self.speakers.items():
            own = "".join(code(speaker, ("speaker", role, speaker)) for speaker in speakers)
            groups.append(code(role or "no role", ("role", role), own))
        return code(TURNS, ("turns",), "".join(groups)) + code(SKIPPED, ("skipped",))

    def _values(self, session: Session) -> str:
        outlines = [each for each in map(coding_outline, session.codings) if each.keys() - {"coder", "kind"}]
        recorded = {CODINGS_VARIABLE: orjson.dumps(outlines).decode()} if outlines else {}
        return "".join(
            tag(
                "VariableValue",
                tag("VariableRef", targetGUID=self._guid("variable", name))
                + tag("TextValue", escaped(value)),
            )
            for name, value in {KIND_VARIABLE: session.kind, **session.meta, **recorded}.items()
        )

    def _source(self, session: Session) -> str:
        text, offsets = _layout(session)
        source, exporter = self._guid("source", session.id), self._guid("exporter")
        parts: list[str] = []

        def select(start: int, end: int, user: str, code: str | None, note: str = "") -> None:
            # Written out, and numbered within the source's own id, since there is one for every segment.
            stem, content = f"{source[:24]}{len(parts):011X}", _description(note)
            if code:
                content += (
                    f'<Coding guid="{stem}1" creatingUser="{user}"><CodeRef targetGUID="{code}"/></Coding>'
                )
            name = escaped(" ".join(text[start : min(end, start + 60)].split()))
            parts.append(
                f'<PlainTextSelection guid="{stem}0" name="{name}" startPosition="{start}" '
                f'endPosition="{end}" creatingUser="{user}">{content}</PlainTextSelection>\n'
            )

        for message, offset in zip(session.messages, offsets, strict=True):
            speaker = self._guid("speaker", message.role, message.speaker)
            # With its label, so that even an empty turn has something to select.
            label = offset - len(message.speaker) - len(": ")
            select(label, offset + len(message.text), exporter, speaker, _details(message))
            for start, end in message.skip:
                select(offset + start, offset + end, exporter, self._guid("skipped"))
        for coding in session.codings:
            user = self._user(coding)
            for segment in coding.segments:
                offset, code = offsets[segment.message], segment.code and self._guid("code", segment.code)
                select(offset + segment.start, offset + segment.end, user, code, segment.note)
        parts += [tag("NoteRef", targetGUID=self._memo(session, c)) for c in session.codings if c.memo]
        path = f"internal://{source}.txt"
        content = "".join(parts) + self._values(session)
        return tag(
            "TextSource", content, guid=source, name=session.id, plainTextPath=path, creatingUser=exporter
        )


def _details(message: Message) -> str:
    details = {name: value for name in DETAILS if (value := getattr(message, name)) is not None}
    return orjson.dumps(details).decode() if details else ""

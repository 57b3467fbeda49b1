"""A REFI-QDA project from NVivo, MAXQDA, ATLAS.ti, QualCoder or Turnmark."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

from annotator.formats.coded import refi_archive
from annotator.formats.coded.counting import RECOUNTED, likeliest_counting, recounted
from annotator.formats.coded.documents import Document, Notices, Span
from annotator.formats.coded.records import as_position
from annotator.formats.coded.refi_turns import marked_turns, restore_outlines
from annotator.formats.coded.refi_writer import CODINGS_VARIABLE, EXPORTER, KIND_VARIABLE, SKIPPED, TURNS
from annotator.formats.coded.sessions import sessions
from annotator.formats.coded.turns import find_turns
from annotator.formats.containers.xml import Element
from annotator.formats.context import coder_and_kind
from annotator.formats.errors import located
from annotator.formats.source import UNNAMED_CODER, Found, Source
from modelsvc.corpus import SESSION_KINDS, CodeRoles

TEXT_HOLDERS = ("Transcript", "Representation")
FILE_ENDING = re.compile(r"(?<=.)\.(docx?|txt|rtf|odt|pdf|md|vtt|srt|mp[34]|m4a|wav|mov)$", re.IGNORECASE)
MISSING = "Left out: a document whose text is not in the file"


class Mark(NamedTuple):
    # The code's name, after those of the codes above it. Empty for a passage with no code.
    path: tuple[str, ...]
    user: str
    span: Span


def recognises(source: Source) -> bool:
    if source.extension in (".qdpx", ".qde"):
        return True
    if source.is_zip:
        return refi_archive.holds_project(source)
    return bool(re.match(rb"\s*(<\?xml[^>]*>\s*)?<Project\s[^>]*urn:QDA-XML", source.head))


def read(source: Source, codes: CodeRoles) -> Iterator[Found]:
    notices = Notices(source.name)
    with refi_archive.opened(source) as files:
        project = files.project()
        if project.tag != "Project":
            raise source.error("This is not a REFI-QDA project. Export the whole project, as .qdpx.")
        if not _all(project, "Sources/*"):
            raise source.error("The project has no documents, so it holds no conversation to import.")
        documents = list(_Reader(project, files, notices).documents())
    if not documents:
        raise source.error(
            "The texts of the project's documents are not in the file. Export it as .qdpx with its "
            "documents included, and import that whole."
            if notices.counts[MISSING]
            else "The project has only pictures, PDFs or recordings. Export it with their transcripts."
        )
    return sessions(source, documents, notices)


def _all(parent: Element, path: str) -> list[Element]:
    return cast(list[Element], parent.findall(path))


def _guid(element: Element, attribute: str = "guid") -> str:
    return element.get(attribute, "").strip("{} ").upper()


def _targets(parent: Element, tag: str) -> list[str]:
    return [_guid(reference, "targetGUID") for reference in _all(parent, tag)]


def _code_paths(parent: Element, above: tuple[str, ...] = ()) -> Iterator[tuple[str, tuple[str, ...]]]:
    for code in _all(parent, "Code"):
        path = (*above, code.get("name", ""))
        yield _guid(code), path
        yield from _code_paths(code, path)


class _Reader:
    def __init__(self, project: Element, files: refi_archive.ProjectFiles, notices: Notices) -> None:
        self.project, self.files, self.notices = project, files, notices
        self.users = {_guid(user): user.get("name", "") for user in _all(project, "Users/User")}
        self.notes = {_guid(note): note for note in _all(project, "Notes/Note")}
        self.variables = {_guid(each): each.get("name", "") for each in _all(project, "Variables/Variable")}
        self.paths = dict(pair for codes in _all(project, "CodeBook/Codes") for pair in _code_paths(codes))
        self.name_uses = Counter(path[-1] for path in self.paths.values() if path[0] not in (TURNS, SKIPPED))
        self.cases, self.sets = defaultdict(list), defaultdict(list)
        for case in _all(project, "Cases/Case"):
            for target in _targets(case, "SourceRef"):
                self.cases[target].append(case)
        for group in _all(project, "Sets/Set"):
            for target in _targets(group, "MemberSource"):
                self.sets[target].append(group.get("name", ""))

    def documents(self) -> Iterator[Document]:
        links = len(_all(self.project, "Links/Link"))
        self.notices.add("Left out: a link between passages or codes", self.project.get("name", ""), links)
        for source in _all(self.project, "Sources/*"):
            name = source.get("name") or _guid(source)
            holders = [source] if source.tag == "TextSource" else []
            holders += [child for child in _all(source, "*") if child.tag in TEXT_HOLDERS]
            if not holders:
                self.notices.add("Left out: a picture, PDF or recording that has no text", name)
            elif source is not holders[0]:
                # A PDF's passage may also be given as text, beside its place on the page.
                on_media = sum(each.tag.endswith("Selection") for each in _all(source, "*[Coding]"))
                self.notices.add("Left out: a code on a page's area or a recording's time", name, on_media)
            for holder in holders:
                if found := self.files.text(holder):
                    yield self._document(name, source, holder, *found)
                else:
                    self.notices.add(MISSING, name)

    def _document(self, name: str, source: Element, holder: Element, text: str, had_bom: bool) -> Document:
        document = Document(name, text, None, meta=self._meta(source, name))
        marks = list(self._marks(holder, name))
        spans = [mark.span for mark in marks]
        if self.project.get("origin") != EXPORTER and (counting := likeliest_counting(text, spans, had_bom)):
            marks = [mark._replace(span=recounted(mark.span, counting)) for mark in marks]
            self.notices.add(RECOUNTED, name)
        speakers = [(mark.path, mark.span) for mark in marks if mark.path[:1] == (TURNS,)]
        skips = [mark.span for mark in marks if mark.path == (SKIPPED,)]
        document.turns = marked_turns(text, speakers, skips)
        document.segmented = bool(document.turns)
        if not document.turns:
            document.id, document.turns = FILE_ENDING.sub("", name), find_turns(text)
        if document.meta.get(KIND_VARIABLE) in SESSION_KINDS:
            document.kind = document.meta.pop(KIND_VARIABLE)
        for mark in marks:
            if mark.path[:1] not in ((TURNS,), (SKIPPED,)):
                document.work[coder_and_kind(mark.user)].spans.append(mark.span)
        for coding in _all(source, "Coding"):
            if path := self._path(coding, name):
                document.work[coder_and_kind(self._user(coding, source))].labels.append(self._label(path))
        for note, memo in self._notes(source, name):
            document.work[coder_and_kind(self._user(note, source))].memos.append(memo)
        with located(self.notices.file, None):
            restore_outlines(document, document.meta.pop(CODINGS_VARIABLE, "[]"))
        return document

    def _marks(self, holder: Element, name: str) -> Iterator[Mark]:
        points = {_guid(point): point.get("position") for point in _all(holder, "SyncPoint")}
        for selection in _all(holder, "PlainTextSelection") + _all(holder, "TranscriptSelection"):
            start = selection.get("startPosition") or points.get(_guid(selection, "fromSyncPoint"))
            end = selection.get("endPosition") or points.get(_guid(selection, "toSyncPoint"))
            comments = [
                selection.findtext("Description"),
                *(text for _, text in self._notes(selection, name)),
            ]
            span = Span(
                as_position(start), as_position(end), None, _lines(comments), selection.get("name", "")
            )
            codings = _all(selection, "Coding")
            if not codings:
                yield Mark((), self._user(selection, holder), span)
            for coding in codings:
                if path := self._path(coding, name):
                    note = _lines([span.note, *(text for _, text in self._notes(coding, name))])
                    coded = span._replace(code=self._label(path), note=note)
                    yield Mark(path, self._user(coding, selection, holder), coded)

    def _path(self, coding: Element, name: str) -> tuple[str, ...]:
        path = next((self.paths[code] for code in _targets(coding, "CodeRef") if code in self.paths), ())
        self.notices.add("Left out: a code that the project's codebook does not list", name, not path)
        return path

    def _label(self, path: tuple[str, ...]) -> str:
        """Codes under different parents may share a name."""
        return path[-1] if self.name_uses[path[-1]] < 2 else " > ".join(path)

    def _user(self, *elements: Element) -> str:
        names = (self.users.get(_guid(element, "creatingUser")) for element in elements)
        return next(filter(None, names), UNNAMED_CODER)

    def _notes(self, parent: Element, name: str) -> Iterator[tuple[Element, str]]:
        for target in _targets(parent, "NoteRef"):
            if target in self.notes and (found := self.files.text(self.notes[target])):
                yield self.notes[target], found[0]
            else:
                self.notices.add("Left out: a memo whose text is not in the file", name)

    def _meta(self, source: Element, name: str) -> dict[str, str]:
        cases = self.cases[_guid(source)]
        self.notices.add("Left out: the variables of a document's several cases", name, len(cases) > 1)
        meta = {
            "description": source.findtext("Description", ""),
            "sets": ", ".join(self.sets[_guid(source)]),
        }
        meta = {field: value for field, value in meta.items() if value.strip()}
        for holder in [*(cases if len(cases) == 1 else []), source]:
            for value in _all(holder, "VariableValue"):
                given = [child.text for child in value if child.tag != "VariableRef" and child.text]
                for variable in _targets(value, "VariableRef"):
                    if given and self.variables.get(variable, "").strip():
                        meta[self.variables[variable]] = given[0]
        return meta


def _lines(texts: Sequence[str | None]) -> str:
    return "\n".join(filter(None, texts))

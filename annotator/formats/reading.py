"""Sessions from any file that Turnmark reads."""

import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import chain
from types import MappingProxyType
from typing import BinaryIO, Protocol

from annotator.formats import jsonl, limits
from annotator.formats.choices import Choices
from annotator.formats.coded import doccano, label_studio, refi
from annotator.formats.containers.archives import plain_files
from annotator.formats.errors import FormatError, Invalid, located
from annotator.formats.mail import mime, outlook, pasted
from annotator.formats.mail.letters import Letter
from annotator.formats.mail.threads import Mail
from annotator.formats.refusals import other_kind
from annotator.formats.source import Found, Source
from annotator.formats.tables import segment_table, switchboard, utterance_table
from annotator.formats.tables.spreadsheet import sheets_of
from annotator.formats.transcripts import captions, chat, elan, plain, textgrid, transcriber, whisper, word
from annotator.formats.validity import check_session, check_text
from annotator.formats.values.people import Person
from annotator.formats.values.spelling import folded
from modelsvc.corpus import ROLES, CodeRoles
from modelsvc.progress import Progress, silent

NO_CONVERSATION = "The file holds no conversation. Check that it is the right one."
NO_OWN_WORDS = (
    "The mail holds no conversation: it has only quoted text, signatures, attachments or encrypted text."
)


class Reader(Protocol):
    """A module for one format."""

    def recognises(self, source: Source) -> bool: ...

    def read(self, source: Source, codes: CodeRoles) -> Iterator[Found | Letter]: ...


# The first that recognises a file reads it, so the more particular come first.
READERS: tuple[Reader, ...] = (
    refi,
    word,
    elan,
    transcriber,
    textgrid,
    chat,
    captions,
    whisper,
    label_studio,
    doccano,
    jsonl,
    segment_table,
    switchboard,
    utterance_table,
    plain,
)


# Formats that are zips or XML, which are otherwise refused.
DOCUMENT_READERS: tuple[Reader, ...] = (word, elan, transcriber, refi)
WORKBOOK_READERS: tuple[Reader, ...] = (segment_table, switchboard, utterance_table)
# The share of a mail import's time that goes on reading. Threading and masking take the rest.
MAIL_READING = 0.3

File = tuple[str, BinaryIO]


def stop(problem: FormatError) -> None:
    raise problem


@dataclass
class Reading:
    """One import's files. Mail comes last, since a thread may be spread over any of them."""

    codes: CodeRoles = field(default_factory=dict)
    choices: Choices = field(default_factory=Choices)
    # If this returns, reading goes on with the next session or file.
    on_problem: Callable[[FormatError], None] = stop
    progress: Progress = silent
    notices: dict[str, None] = field(default_factory=dict)
    # Each table heading, with what it was taken for and a sample.
    columns: dict[str, tuple[str, str]] = field(default_factory=dict)
    # Each speaker and sender's address, folded, for checking the names that roles were chosen for.
    speakers: set[str] = field(default_factory=set)
    correspondents: Sequence[Person] = ()
    _letters: list[Letter] = field(default_factory=list)

    def sessions(self, files: Iterable[File], count: int = 1) -> Iterator[Found]:
        """Each session, checked and ready to store. The files, `count` of them, must be seekable."""
        for found in chain(self._in_files(files, count), self._in_mail()):
            with self._reported():
                with located(found.file, found.line):
                    check_session(found.session)
                self.notices |= dict.fromkeys(found.notices)
                yield found

    @property
    def has_mail(self) -> bool:
        return bool(self._letters)

    @contextmanager
    def _reported(self) -> Iterator[None]:
        try:
            yield
        except FormatError as problem:
            self.on_problem(problem)

    def _in_files(self, files: Iterable[File], count: int) -> Iterator[Found]:
        for number, (name, stream) in enumerate(files):
            if name in self.choices.leave_out:
                continue
            size, empty = stream.seek(0, io.SEEK_END) or 1, True
            with self._reported():
                for source in plain_files(name, stream):
                    empty = False
                    for found in self._in_source(source):
                        share = (number + stream.tell() / size) / max(count, number + 1)
                        self.progress(share * (MAIL_READING if self._letters else 1), "Reading the files")
                        yield from [found] if found else ()
                if empty:
                    raise FormatError(name, None, NO_CONVERSATION)

    def _in_source(self, source: Source) -> Iterator[Found | None]:
        """A file's sessions, or None for each email, which is kept for later."""
        if source.name in self.choices.leave_out:
            return
        source.chosen_columns = self.choices.columns
        try:
            empty = True
            for each in _read(source, self.codes):
                empty = False
                if isinstance(each, Letter):
                    self._keep(each)
                yield None if isinstance(each, Letter) else self._with_roles(each)
            if empty and not source.notices:
                raise source.error(NO_CONVERSATION)
        except FormatError as problem:
            utterance_table.offer_columns(source)
            self.on_problem(problem)
        self.columns = source.columns | self.columns
        self.notices |= dict.fromkeys(source.notices)

    def _keep(self, letter: Letter) -> None:
        with located(letter.file, letter.line):
            check_text("The email", letter.text)
            if len(self._letters) == limits.EMAILS:
                raise Invalid(f"The files hold over {limits.EMAILS:,} emails. Import fewer at a time.")
        self._letters.append(letter)

    def _with_roles(self, found: Found) -> Found:
        if not self.choices.roles:
            return found
        self.speakers.update(map(folded, {message.speaker for message in found.session.messages}))
        messages = tuple(
            replace(message, role=role if role in ROLES else None)
            if (role := self.choices.role_of(message.speaker))
            else message
            for message in found.session.messages
        )
        return replace(found, session=replace(found.session, messages=messages))

    def _in_mail(self) -> Iterator[Found]:
        if not self._letters:
            return
        self.progress(MAIL_READING, "Threading the emails")
        mail, done = Mail(self._letters, self.choices), 0
        self.correspondents = mail.correspondents()
        known = chain(self.correspondents, mail.writers())
        self.speakers.update(folded(name) for each in known for name in (each.label, each.address))
        for found in mail.sessions():
            done += len(found.session.messages)
            self.progress(
                MAIL_READING + (1 - MAIL_READING) * done / len(mail.letters), "Preparing the emails"
            )
            yield found
        self.notices |= dict.fromkeys(mail.notices)
        if not done:
            self.on_problem(FormatError(self._letters[0].file, None, NO_OWN_WORDS))


def _read(source: Source, codes: CodeRoles) -> Iterator[Found | Letter]:
    if not source.head:
        raise source.error("The file is empty. Check that it is the right one.")
    for mail_reader in (mime, outlook):
        if mail_reader.recognises(source):
            return mail_reader.read(source)
    if sheets_of(source) is not None:
        return next(reader for reader in WORKBOOK_READERS if reader.recognises(source)).read(source, codes)
    if source.extension in pasted.WEB_PAGES and pasted.recognises(source):
        return pasted.read(source)
    if (kind := other_kind(source)) and not any(one.recognises(source) for one in DOCUMENT_READERS):
        raise source.error(f"This is {kind.name}, which Turnmark does not read. {kind.advice}")
    reader = next(reader for reader in READERS if reader.recognises(source))
    if reader is READERS[-1] and pasted.recognises(source):
        return pasted.read(source)
    return reader.read(source, codes)


def read_sessions(name: str, stream: BinaryIO, codes: CodeRoles = MappingProxyType({})) -> Iterator[Found]:
    """Each session in one file, with nothing masked. `codes` is the project's codebook.

    Raises FormatError, perhaps after some sessions have been yielded.
    """
    return Reading(codes).sessions([(name, stream)])

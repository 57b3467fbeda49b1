"""The slow half of an import, which writes nothing: reading, masking and shaping rows."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import count
from operator import attrgetter
from typing import Any

import orjson
from django.conf import settings

from annotator.actions import erased
from annotator.actions.masked_terms import digest
from annotator.formats import limits
from annotator.formats.choices import Choices
from annotator.formats.errors import FormatError, located
from annotator.formats.masking.masker import Masker
from annotator.formats.masking.placeholders import Entry, Placeholders
from annotator.formats.masking.terms import Terms
from annotator.formats.reading import File, Reading, stop
from annotator.formats.source import Found
from annotator.formats.validity import check_session
from annotator.models import MailKey, Message, Project, SearchText, Session
from annotator.queries.codebook import ProjectCodes
from modelsvc import corpus
from modelsvc.progress import Progress, silent

MESSAGE_DETAILS = ("role", "start", "end", "sent", "subject", "skip")
DETAILS_OF = attrgetter(*MESSAGE_DETAILS)
MASKING_WARNING = (
    "Masking can miss things, such as nicknames, other people and places. Read before you share."
)


@dataclass(frozen=True)
class Known:
    """What the project held when the import began."""

    codes: corpus.CodeRoles
    # Each session's id, by its name.
    names: Mapping[str, int]
    terms: Mapping[str, int | None]
    placeholders: Sequence[Entry]
    mail: frozenset[str]
    # The role of each writer of earlier mail, by their name as it is stored.
    roles: Mapping[str, str]
    erased: frozenset[str]

    @classmethod
    def of(cls, project: Project) -> "Known":
        keys = MailKey.objects.filter(session__project=project)
        mail = Message.objects.filter(session__in=keys.values("session"), details__has_key="role")
        return cls(
            ProjectCodes(project.pk).roles,
            dict(project.sessions.values_list("name", "pk")),
            dict(project.masked_terms.values_list("digest", "after_session")),
            list(project.placeholders.values_list("digest", "kind", "number")),
            frozenset(keys.values_list("digest", flat=True)),
            dict(mail.values_list("speaker", "details__role").distinct()),
            frozenset(project.erased_keys.values_list("digest", flat=True)),
        )


@dataclass(slots=True)
class Staged:
    """A session as its rows will hold it, except that codes are still labels."""

    file: str
    line: int | None
    name: str
    kind: str
    meta: dict[str, str]
    fingerprint: str
    source_key: str
    search_text: str
    search_speakers: str
    search_runs: str
    word_count: int
    roles: list[str | None]
    # Speaker, text and details.
    messages: list[tuple[str, str, str]]
    codings: list[dict[str, Any]]
    mail_keys: list[str]


@dataclass
class Staging:
    known: Known
    choices: Choices
    progress: Progress = silent
    on_problem: Callable[[FormatError], None] = stop
    surveying: bool = False
    # What the name model found in each session, by a hash of its text, so that it runs only once.
    model_names: dict[str, list[str]] = field(default_factory=dict)
    emails_already_here: int = 0
    # How many sessions had been erased, and the keys that told so.
    erased_sessions: int = 0
    erased_keys: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        self._share = 0.0
        self.reading = Reading(self.known.codes, self.choices, self.on_problem, self._report)
        self.placeholders = Placeholders(digest, self.known.placeholders)
        find_names = self._find_names if self.choices.find_names else None
        earlier = Terms(digest, self.known.terms)
        self.masker = Masker(self.choices, self.placeholders, find_names, self.surveying, earlier)

    def _report(self, share: float, step: str) -> None:
        self._share = max(self._share, share)
        self.progress(self._share, step)

    def _find_names(self, texts: Sequence[str]) -> list[str]:
        key = hashlib.sha256(orjson.dumps(texts)).hexdigest()
        if key not in self.model_names:
            # It loads torch, so the web process never gets here.
            from modelsvc.name_finding import find_names

            names = []
            for found in find_names(settings.NAME_MODEL, texts):
                names += found
                self._report(0, "Looking for names")
            self.model_names[key] = names
        return self.model_names[key]

    def sessions(self, files: Iterable[File], file_count: int) -> Iterator[tuple[Found, corpus.Session]]:
        """Each session as it was read, and as it will be stored."""
        taken = set(self.known.names)
        for whole in self.reading.sessions(files, file_count):
            found = self._without_known_mail(whole) if whole.mail_keys else whole
            if found is None:
                continue
            stored = None if found.mail_keys else self.known.names.get(found.session.id)
            # Before masking, so that the preview lists nobody who is left out.
            was_erased = stored is None and self._was_erased(found)
            if was_erased and not self.choices.include_erased:
                continue
            session = self.masker.masked(found, self.reading.correspondents, stored)
            # A session of the first release has no source key, so it is known only as it was masked.
            if stored is None and not was_erased and session is not found.session:
                was_erased = self._was_erased(replace(found, session=session))
                if was_erased and not self.choices.include_erased:
                    continue
            if found.mail_keys:
                session = replace(
                    session, id=_unused(session.id, taken), messages=self._with_roles(found, session)
                )
            taken.add(session.id)
            try:
                if session is not found.session:
                    with located(found.file, found.line):
                        check_session(session)
            except FormatError as problem:
                self.on_problem(problem)
            else:
                yield found, session

    def _was_erased(self, found: Found) -> bool:
        if not self.known.erased:
            return False
        keys = erased.keys_of_mail(found) if found.mail_keys else erased.keys_of_session(found.session)
        matches = self.known.erased.intersection(keys)
        self.erased_keys |= matches
        self.erased_sessions += bool(matches)
        return bool(matches)

    def _with_roles(self, found: Found, session: corpus.Session) -> tuple[corpus.Message, ...]:
        """One new thread seldom shows who the coach is, but earlier mail does."""
        return tuple(
            message
            if message.role or self.choices.role_of(read.speaker)
            else replace(message, role=self.known.roles.get(message.speaker))
            for read, message in zip(found.session.messages, session.messages, strict=True)
        )

    def _without_known_mail(self, found: Found) -> Found | None:
        """A stored session's text never changes, so later emails of its thread make a new one."""
        hashed = (tuple(map(digest, keys)) for keys in found.mail_keys)
        pairs = zip(found.session.messages, hashed, strict=True)
        new = [(message, keys) for message, keys in pairs if self.known.mail.isdisjoint(keys)]
        self.emails_already_here += len(found.mail_keys) - len(new)
        if not any(corpus.codable_spans(message.text, message.skip) for message, _ in new):
            return None
        messages, keys = zip(*new, strict=True)
        return replace(found, session=replace(found.session, messages=messages), mail_keys=keys)

    @property
    def notices(self) -> list[str]:
        notices = list(self.reading.notices)
        if here := self.emails_already_here:
            emails = "1 email was" if here == 1 else f"{here:,} emails were"
            notices.append(f"{emails} here already. Later emails of the same threads make new sessions.")
        if self.choices.find_names and not self.model_names:
            notices.append("The name model was not used, since no new session was chosen for masking.")
        return notices


def _unused(name: str, taken: set[str]) -> str:
    name = name[: limits.ID_CHARACTERS - 10]
    return next(each for n in count(1) if (each := name + f" ({n})" * (n > 1)) not in taken)


def staged(found: Found, session: corpus.Session) -> Staged:
    search = SearchText.of(session.messages)
    fingerprint = Session.fingerprint_of(session.messages)
    as_read = fingerprint if session is found.session else Session.fingerprint_of(found.session.messages)
    return Staged(
        found.file,
        found.line,
        session.id,
        session.kind,
        dict(session.meta),
        fingerprint,
        erased.text_key(as_read),
        search.text,
        search.speakers,
        search.runs,
        search.word_count,
        [message.role for message in session.messages],
        [(message.speaker, message.text, _details(*DETAILS_OF(message))) for message in session.messages],
        [_coding(coding, len(session.messages)) for coding in session.codings],
        [key for keys in found.mail_keys for key in keys],
    )


@lru_cache(maxsize=8, typed=True)
def _details(*details: Any) -> str:
    """Remembered, since most messages have a role and nothing more."""
    pairs = zip(MESSAGE_DETAILS, details, strict=True)
    return orjson.dumps({name: value for name, value in pairs if value not in (None, ())}).decode()


def _coding(coding: corpus.Coding, messages: int) -> dict[str, Any]:
    fields = ("coder", "kind", "assisted", "given_boundaries", "independent", "memo")
    marks = [list(map(_mark, own)) for own in corpus.by_message(coding.segments, messages)]
    return {name: getattr(coding, name) for name in fields} | {
        "ratings": dict(coding.ratings),
        "marks": marks,
    }


def _mark(segment: corpus.Segment) -> dict[str, Any]:
    mark: dict[str, Any] = {"start": segment.start, "code": segment.code}
    if segment.origin:
        mark["origin"] = segment.origin
    if segment.note:
        mark["note"] = segment.note
    if segment.flag:
        mark["flag"] = True
    if segment.reply_to:
        mark["reply"] = list(segment.reply_to)
    return mark

"""Finding segments. The database narrows the sessions and codings; the segments are then read in order."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import Any

import orjson
from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery, Value
from django.db.models.functions import Lower

from annotator import access
from annotator.models import Code, Coding, Mark, Member, SearchText, Session, Snapshot
from annotator.queries import corpus, worklist
from annotator.queries.codebook import ProjectCodes
from annotator.queries.drafts import current_drafts
from annotator.queries.stored_json import as_text
from annotator.queries.streaming import streamed
from modelsvc.corpus import Message, codable_spans, spans_from_starts

PAGE_SIZE = 50
MESSAGES_AT_ONCE = 4 * PAGE_SIZE
CURSOR = r"^[0-9]{1,18}\.[0-9]{1,9}$"


@dataclass(frozen=True)
class Criteria:
    words: str = ""
    code: int | None = None
    speaker: str = ""
    coder: int | None = None
    flagged: bool = False

    @property
    def terms(self) -> list[str]:
        """Each word, or each phrase in quotation marks."""
        found = re.findall(r'["“”]([^"“”]*)["“”]|([^\s"“”]+)', SearchText.fold(self.words))
        return [term for phrase, word in found if (term := phrase.strip() or word)]

    @property
    def needs_coding(self) -> bool:
        return self.code is not None or self.coder is not None or self.flagged

    @property
    def sessions_to_a_page(self) -> int:
        """A session that the database finds for one word has a hit.

        With more conditions it may not, since each can be met by another segment. Nor need a draft.
        """
        doubts = len(self.terms) + bool(self.speaker) + 2 * self.needs_coding
        return (PAGE_SIZE + 5) * min(max(doubts, 1), 3)


@dataclass(frozen=True)
class Hit:
    session: Session
    message: int
    speaker: str
    start: int
    text: str
    # All three are None in a session where the searcher can see no coding.
    coding: Coding | None = None
    mark: Mark | None = None
    code: Code | None = None


@dataclass(frozen=True)
class Page:
    hits: list[Hit]
    # Where the next page begins, as "session id.hits to pass over", or "" on the last page.
    following: str


def search(member: Member, criteria: Criteria, after: str = "", order: str = "") -> Page:
    """In the order of import, unless `order` is "name" or "-name"."""
    first_session, passed = map(int, after.split(".")) if after else (0, 0)
    sessions = _from(member.project.sessions.all(), first_session, order)
    found = list(islice(_Search(member, criteria).hits(sessions), passed + PAGE_SIZE + 1))
    if len(found) <= passed + PAGE_SIZE:
        return Page(found[passed:], "")
    last = found.pop().session
    return Page(found[passed:], f"{last.pk}.{sum(hit.session == last for hit in found)}")


def _from(sessions: QuerySet[Session], first: int, order: str) -> QuerySet[Session]:
    """Each order follows an index, so the database reads no further than the page goes."""
    if order not in ("name", "-name"):
        return sessions.filter(pk__gte=first).order_by("pk")
    named, sign = sessions.annotate(folded=Lower("name")), order.removesuffix("name")
    if first:
        name, onwards = Subquery(named.filter(pk=first).values("folded")), "lte" if sign else "gte"
        not_before = ~Q(folded=name) | Q((f"pk__{onwards}", first))
        named = named.filter(Q((f"folded__{onwards}", name)), not_before)
    return named.order_by(f"{sign}folded", f"{sign}pk")


class _Search:
    def __init__(self, member: Member, criteria: Criteria) -> None:
        self.member, self.criteria = member, criteria
        self.terms, self.speaker = criteria.terms, SearchText.fold(criteria.speaker)
        self.codes = ProjectCodes(member.project_id)
        self.wanted = None if criteria.code is None else self.codes.family(criteria.code)
        self.codings = self._codings()

    def _codings(self) -> QuerySet[Coding]:
        codings = access.visible_codings(self.member).exclude(kind=Coding.Kind.PROPOSAL)
        if self.criteria.coder is not None:
            codings = codings.filter(member=self.criteria.coder)
        promising = Snapshot.all_current().filter(coding=OuterRef("pk"))
        if self.wanted is not None:
            promising = promising.filter(code_counts__has_any_keys=[str(pk) for pk in self.wanted or [0]])
        if self.criteria.flagged:
            promising = promising.filter(flag_count__gt=0)
        # Unsubmitted work has no summary to go by, but there is little of it at any time.
        unsettled = codings.annotate(revised=worklist.revised())
        return unsettled.filter(Q(Exists(promising)) | Q(submitted=None) | Q(revised=True))

    def hits(self, sessions: QuerySet[Session]) -> Iterator[Hit]:
        for batch in self._promising(sessions):
            coded = self._marks(list(batch))
            places = (
                (session, index)
                for session, indexes in batch.items()
                for index in indexes
                if not self.criteria.needs_coding
                or any(self._fits(mark) for _, marks in coded(session.pk) for mark in marks[index])
            )
            for session, index, message in _messages_at(places):
                if self.speaker in SearchText.fold(message.speaker):
                    for coding, marks in coded(session.pk):
                        yield from self._segments(session, index, message, coding, marks[index])
                    if not coded(session.pk):
                        yield from self._uncoded(session, index, message)

    def _promising(self, sessions: QuerySet[Session]) -> Iterator[dict[Session, Sequence[int]]]:
        """Batches of sessions, with the messages that hold every term. The first usually fills a page."""
        sessions = sessions.filter(*SearchText.may_hold(self.terms))
        if self.speaker:
            sessions = sessions.filter(search__speakers__contains=self.speaker)
        if self.criteria.needs_coding:
            sessions = sessions.filter(Exists(self.codings.filter(session=OuterRef("pk"))))
        for term in self.terms:
            sessions = sessions.filter(search__text__contains=term)
        text = F("search__text") if self.terms else Value("")
        rows = streamed(sessions.values_list("pk", text, "message_count"))
        promising = ((pk, found) for pk, folded, count in rows if (found := self._lines(folded, count)))
        while lines := dict(islice(promising, self.criteria.sessions_to_a_page)):
            # A session may have been erased meanwhile.
            named = Session.objects.only("project", "name").in_bulk(lines)
            yield {named[pk]: own for pk, own in lines.items() if pk in named}

    def _lines(self, folded: str, count: int) -> Sequence[int]:
        lines, found = folded.split("\n"), list(range(count))
        for term in self.terms:
            found = [index for index in found if term in lines[index]]
        return found

    def _marks(self, sessions: Sequence[Session]) -> Callable[[int], list[tuple[Coding, list[list[Mark]]]]]:
        """Gives a session's codings with their marks, which are decoded only if the search gets that far."""
        submitted = Snapshot.all_current().filter(coding=OuterRef("pk")).values(text=as_text("segments"))
        rows = self.codings.filter(session__in=sessions).annotate(marks=Subquery(submitted))
        codings: list[Any] = list(rows.select_related("member").order_by("pk"))
        drafts = current_drafts([coding for coding in codings if coding.revised or not coding.marks])
        by_session = defaultdict(list)
        for coding in codings:
            by_session[coding.session_id].append(coding)

        @cache
        def decoded(session_id: int) -> list[tuple[Coding, list[list[Mark]]]]:
            return [
                (coding, drafts[coding.pk].segments if coding.pk in drafts else orjson.loads(coding.marks))
                for coding in by_session[session_id]
            ]

        return decoded

    def _fits(self, mark: Mark) -> bool:
        has_code = self.wanted is None or mark["code"] in self.wanted
        return has_code and (mark.get("flag", False) or not self.criteria.flagged)

    def _segments(
        self, session: Session, index: int, message: Message, coding: Coding, marks: list[Mark]
    ) -> Iterator[Hit]:
        spans = spans_from_starts(message.text, message.skip, [mark["start"] for mark in marks])
        for mark, (start, end) in zip(marks, spans, strict=True):
            if self._fits(mark) and self._has_words(text := message.text[start:end]):
                code = self.codes.by_id.get(mark["code"] or 0)
                yield Hit(session, index, message.speaker, start, text, coding, mark, code)

    def _uncoded(self, session: Session, index: int, message: Message) -> Iterator[Hit]:
        for start, end in codable_spans(message.text, message.skip):
            if self._has_words(text := message.text[start:end]):
                yield Hit(session, index, message.speaker, start, text)

    def _has_words(self, text: str) -> bool:
        folded = SearchText.fold(text) if self.terms else ""
        return all(term in folded for term in self.terms)


def _messages_at(places: Iterator[tuple[Session, int]]) -> Iterator[tuple[Session, int, Message]]:
    while chunk := list(islice(places, MESSAGES_AT_ONCE)):
        found = corpus.messages_at([(session.pk, index) for session, index in chunk])
        # A session may have been erased meanwhile.
        yield from ((session, n, found[session.pk, n]) for session, n in chunk if (session.pk, n) in found)

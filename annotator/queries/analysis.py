"""Which sessions the analyses use, what a worker has stored about them, and the text behind a result."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

import orjson
from django.db.models import Q

from annotator import access
from annotator.formats.tables.columns import HEADINGS
from annotator.formats.tables.spreadsheet import column_key
from annotator.models import (
    Coding,
    GroupComparison,
    Member,
    Project,
    Proposal,
    Session,
    SessionResult,
    Snapshot,
)
from annotator.queries import corpus, export_loading
from annotator.queries.codebook import ProjectCodes
from annotator.queries.finals import UNCODED, UNSETTLED, contenders, submitted
from annotator.queries.stored_json import as_text
from modelsvc import corpus as values
from modelsvc.analysis.chains import pairs
from modelsvc.analysis.shapes import Comparison
from modelsvc.analysis.wording import Basis

BLIND = "that you have yet to code yourself"
WAITING = "still being analysed"
# The sentence rules propose no codes.
MAY_HAVE_CODES = Q(proposal__isnull=False) & ~Q(proposal__source=Proposal.RULES)
EXAMPLES_A_PAGE = 15
# These can as well hold a kind of case, or a topic.
VAGUE_PARTICIPANTS = ("case", "subject")


class Source(NamedTuple):
    """What a session is analysed from: the id of a snapshot or, if `proposed`, of a proposal."""

    pk: int
    proposed: bool
    stamp: str


class Loaded(NamedTuple):
    row: Session
    session: values.Session
    coding: values.Coding


class Selection:
    """Final codings and, if asked, proposals for uncoded sessions, less what the viewer must not see."""

    def __init__(
        self, project: Project, proposals: bool, viewer: Member | None = None, only: Session | None = None
    ) -> None:
        sessions = project.sessions.filter(pk=only.pk) if only else project.sessions.all()
        self.project, self.proposals, self.codes = project, proposals, ProjectCodes(project.pk)
        self.blind = set(access.blind_sessions(viewer).values_list("pk", flat=True)) if viewer else set()
        self.sources: dict[int, Source] = {}
        self.reasons: dict[int, str] = {}
        self.proposable: set[int] = set()
        work = submitted(coding__session=only) if only else submitted(coding__session__project=project)
        offered = dict(sessions.filter(MAY_HAVE_CODES).values_list("pk", "proposal"))
        codebook = _digest([self.codes.scheme, list(self.codes.labels.items())])[:24]
        for pk, revision in sessions.order_by("pk").values_list("pk", "revision"):
            coded = contenders(work[pk])
            if not coded and pk in offered and pk not in self.blind:
                self.proposable.add(pk)
            if not coded and not (proposals and pk in offered):
                self.reasons[pk] = UNCODED
            elif pk in self.blind:
                self.reasons[pk] = BLIND
            elif not coded:
                self.sources[pk] = Source(offered[pk], True, f"proposal {offered[pk]} {revision} {codebook}")
            elif len(coded) == 1:
                final = coded[0].snapshot
                self.sources[pk] = Source(final, False, f"snapshot {final} {revision} {codebook}")
            else:
                self.reasons[pk] = UNSETTLED

    @cached_property
    def _current(self) -> dict[int, bool]:
        stored = SessionResult.objects.filter(session__project=self.project)
        return {
            pk: has_codes
            for pk, stamp, has_codes in stored.values_list("session", "source", "has_codes")
            if pk in self.sources and self.sources[pk].stamp == stamp
        }

    @property
    def waiting(self) -> list[int]:
        """The sessions that have no stored result, or an old one."""
        return [pk for pk in self.sources if pk not in self._current]

    @cached_property
    def used(self) -> list[int]:
        return [pk for pk in self.sources if self._current.get(pk)]

    def basis(self, used: Iterable[int] | None = None, more_left_out: Mapping[str, int] = {}) -> Basis:
        left_out = Counter(self.reasons.values())
        left_out.update(
            {UNCODED: len(self._current) - len(self.used), WAITING: len(self.waiting), **more_left_out}
        )
        sources = [self.sources[pk] for pk in (self.used if used is None else used)]
        return Basis(len(sources), sum(source.proposed for source in sources), left_out)

    def stored(self, field: str) -> dict[int, Any]:
        """The "summary" or "chain" of each session that is used."""
        return dict(self.each_stored(field))

    def each_stored(self, field: str) -> Iterator[tuple[int, Any]]:
        rows = SessionResult.objects.filter(session__project=self.project).order_by("session")
        used = {(pk, self.sources[pk].stamp) for pk in self.used}
        # As text, so that only the rows that are used get decoded.
        texts = rows.values_list("session", "source", as_text(field)).iterator()
        return ((pk, orjson.loads(text)) for pk, stamp, text in texts if (pk, stamp) in used)

    @cached_property
    def described(self) -> dict[int, tuple[str, dict[str, str]]]:
        """The name and metadata of each session that can be analysed."""
        rows = self.project.sessions.order_by("pk").values_list("pk", "name", as_text("meta"))
        return {pk: (name, orjson.loads(meta)) for pk, name, meta in rows if pk in self.sources}

    @cached_property
    def fields(self) -> dict[str, Counter[str]]:
        found: dict[str, Counter[str]] = defaultdict(Counter)
        for _, meta in self.described.values():
            for field, value in meta.items():
                found[field][value] += 1
        return dict(sorted(found.items()))

    def participant_field(self, compared: str = "") -> str:
        """The field whose name says that it identifies people.

        Of several, the one with fewest values, since a “case ID” beside it may number the sessions.
        """
        found = []
        for field, seen in self.fields.items():
            key = column_key(field)
            named = re.fullmatch("|".join((*HEADINGS["participant"], "subject")), key)
            yes_or_no = len(seen) <= 2 and key in ("patient", "client", *VAGUE_PARTICIPANTS)
            if named and field != compared and len(seen) > 1 and not yes_or_no:
                found.append((key in VAGUE_PARTICIPANTS, len(seen), field))
        return min(found)[-1] if found else ""

    def load(self, session_ids: Iterable[int]) -> Iterator[Loaded]:
        """Passes over a proposal that a worker has replaced meanwhile."""
        for batch in export_loading.batches(session_ids):
            messages, sources = corpus.messages_of(batch), [self.sources[row.pk] for row in batch]
            snapshots = Snapshot.objects.select_related("coding__member").defer("coding__start")
            finals = snapshots.in_bulk([source.pk for source in sources if not source.proposed])
            proposals = Proposal.objects.defer("hints").in_bulk(
                [source.pk for source in sources if source.proposed]
            )
            for row, source in zip(batch, sources, strict=True):
                own = messages[row.pk]
                if not source.proposed:
                    coding = corpus.coding_of(finals[source.pk], own, self.codes)
                elif proposal := proposals.get(source.pk):
                    segments = corpus.segments_of(own, proposal.segments, self.codes)
                    coding = values.Coding(proposal.source, segments, kind=Coding.Kind.PROPOSAL.value)
                else:
                    continue
                yield Loaded(row, corpus.value_of(row, own), coding)

    def stamp_for(self, comparison: GroupComparison) -> str:
        """Changes whenever the comparison's result could."""
        return _digest(
            [
                (self.sources[pk].stamp, meta.get(comparison.field), meta.get(comparison.participant))
                for pk, (_, meta) in self.described.items()
            ]
        )


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()


def compared_basis(selection: Selection, comparison: GroupComparison) -> Basis:
    """For a result that is current, and a selection with no viewer."""
    if not comparison.result:
        return selection.basis()
    used = [pk for group in comparison.result["groups"] for pk in group["sessions"]]
    return selection.basis(used, comparison.result["left_out"])


def crowds_of_blind(member: Member, result: Comparison) -> list[int]:
    """For each group that holds a session the member is blind to, how many others it holds."""
    blind = set(access.blind_sessions(member).values_list("pk", flat=True))
    groups = (set(group["sessions"]) for group in result["groups"])
    return [len(group - blind) for group in groups if group & blind]


class Said(NamedTuple):
    speaker: str
    text: str
    code: str


class Example(NamedTuple):
    session: Session
    proposed: bool
    message: int
    pair: list[Said]
    # How many coded segments lie between the two.
    between: int


def examples(
    selection: Selection,
    lag: int,
    direction: str,
    groups: Mapping[str, str],
    cell: tuple[str, str],
    page: int,
) -> tuple[list[Example], bool]:
    """One page of a heat map's cell, and whether another follows."""

    def places() -> Iterator[tuple[int, int, int]]:
        for pk, chain in selection.each_stored("chain"):
            labels = [groups.get(code, code) for code in chain["codes"]]
            yield from ((pk, a, b) for a, b in pairs(chain, lag, direction) if (labels[a], labels[b]) == cell)

    found = list(islice(places(), (page - 1) * EXAMPLES_A_PAGE, page * EXAMPLES_A_PAGE + 1))
    shown = []
    for row, session, coding in selection.load({pk for pk, _, _ in found[:EXAMPLES_A_PAGE]}):
        coded = [segment for segment in coding.segments if segment.code]
        for _, a, b in (place for place in found[:EXAMPLES_A_PAGE] if place[0] == row.pk):
            both = ((session.messages[s.message], s) for s in (coded[a], coded[b]))
            pair = [Said(message.speaker, message.text[s.start : s.end], s.code or "") for message, s in both]
            shown.append(Example(row, selection.sources[row.pk].proposed, coded[a].message, pair, b - a - 1))
    return shown, len(found) > EXAMPLES_A_PAGE

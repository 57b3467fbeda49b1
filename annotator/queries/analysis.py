"""Which sessions the analyses use, and what a worker has stored about them."""

import hashlib
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple

import orjson
from django.db.models import BigIntegerField, F, FilteredRelation, OuterRef, Q, Subquery
from django.db.models.functions import Coalesce, Lower

from annotator import access
from annotator.models import (
    Coding,
    GroupComparison,
    Member,
    Project,
    Proposal,
    Session,
    SessionDetail,
    SessionResult,
    Snapshot,
)
from annotator.queries import corpus, export_loading, metadata
from annotator.queries.codebook import ProjectCodes
from annotator.queries.finals import SEVERAL, UNCODED, UNSETTLED, final_snapshot
from annotator.queries.stored_json import as_text, decoded, plain_rows
from modelsvc import corpus as values
from modelsvc.analysis.chains import Alphabet
from modelsvc.analysis.shapes import Comparison
from modelsvc.analysis.wording import Basis

BLIND = "that you have yet to code yourself"
WAITING = "still being analysed"
# The sentence rules propose no codes.
MAY_HAVE_CODES = Q(proposal__isnull=False) & ~Q(proposal__source=Proposal.RULES)
DETAILS_AT_ONCE = 5000


class Loaded(NamedTuple):
    row: Session
    session: values.Session
    coding: values.Coding


class Selection:
    """Final codings and, if asked, proposals for uncoded sessions, less what the viewer must not see."""

    def __init__(
        self, project: Project, proposals: bool, viewer: Member | None = None, only: Session | None = None
    ) -> None:
        self.project, self.proposals, self.codes = project, proposals, ProjectCodes(project.pk)
        self.codebook = _digest(repr([self.codes.scheme, list(self.codes.labels.items())]).encode())[:24]
        self.blind = access.blind_ids(viewer) if viewer else set()
        # By session: what it is analysed from, as `SessionResult.source` names that.
        self.sources: dict[int, int] = {}
        # By session: the id of its result, if that is current and has codes.
        self.used: dict[int, int] = {}
        # The sessions that have no stored result, or an old one.
        self.waiting: list[int] = []
        self.left_out = {UNSETTLED: 0, UNCODED: 0, BLIND: 0}
        self.proposable = 0
        self.sample: set[int] = set()
        for pk, in_sample, source, result, analysed, coded_segments in self._standings(only):
            if in_sample:
                self.sample.add(pk)
            is_proposal = source is not None and source < 0
            if is_proposal and pk not in self.blind:
                self.proposable += 1
            if source is None or (is_proposal and not proposals):
                self.left_out[UNCODED] += 1
            elif pk in self.blind:
                self.left_out[BLIND] += 1
            elif source == SEVERAL:
                self.left_out[UNSETTLED] += 1
            else:
                self.sources[pk] = source
                if analysed != source:
                    self.waiting.append(pk)
                elif coded_segments:
                    self.used[pk] = result
                else:
                    self.left_out[UNCODED] += 1

    def _standings(self, only: Session | None) -> list[tuple[Any, ...]]:
        sessions = self.project.sessions.filter(pk=only.pk) if only else self.project.sessions.all()
        proposal = Proposal.objects.filter(pk=OuterRef("proposal")).exclude(source=Proposal.RULES)
        offered = Subquery(proposal.values(negated=-F("pk")))
        source = Coalesce(final_snapshot(), offered, output_field=BigIntegerField())
        stands = Q(result__codebook=self.codebook, result__revision=F("revision"))
        rows = sessions.annotate(stored=FilteredRelation("result", condition=stands)).order_by("pk")
        return plain_rows(
            rows.values_list(
                "pk", "in_sample", source, "stored__id", "stored__source", "stored__coded_segments"
            )
        )

    def is_proposed(self, session_id: int) -> bool:
        return self.sources[session_id] < 0

    def pool_of(self, session_id: int) -> tuple[bool, bool]:
        """Its pool's `proposed` and `in_sample`."""
        return self.is_proposed(session_id), session_id in self.sample

    def basis(self, used: Collection[int] | None = None, more_left_out: Mapping[str, int] = {}) -> Basis:
        used = self.used if used is None else used
        left_out = Counter(self.left_out)
        left_out.update({WAITING: len(self.waiting), **more_left_out})
        return Basis(len(used), sum(map(self.is_proposed, used)) if self.proposals else 0, left_out)

    @cached_property
    def alphabet(self) -> Alphabet:
        return Alphabet(self.codes.scheme.roles)

    def figures(self) -> dict[int, list[float | None]]:
        """The table's row for each session that is used. See `summary.figures_of`."""
        rows = SessionResult.objects.filter(session__project=self.project)
        texts = dict(plain_rows(rows.values_list("pk", as_text("figures"))))
        # A worker may have replaced one meanwhile.
        found = {pk: texts[result] for pk, result in self.used.items() if result in texts}
        return dict(zip(found, decoded(found.values()), strict=True))

    def stored(self, field: str, among: Iterable[int] | None = None) -> dict[int, Any]:
        """The "summary" or "chain" of each session that is used, or of those `among` them."""
        results = self.used if among is None else {pk: self.used[pk] for pk in among}
        found = details(field, results.values())
        return {pk: found[result] for pk, result in results.items() if result in found}

    @cached_property
    def names(self) -> dict[int, str]:
        return dict(plain_rows(self.project.sessions.values_list("pk", "name")))

    @cached_property
    def places_by_name(self) -> dict[int, int]:
        ordered = self.project.sessions.order_by(Lower("name"), "pk").values_list("pk")
        return {pk: place for place, (pk,) in enumerate(plain_rows(ordered))}

    @cached_property
    def _described(self) -> list[tuple[int, int, str]]:
        rows = self.project.sessions.order_by("pk").values_list("pk", "revision", as_text("meta"))
        return [row for row in plain_rows(rows) if row[0] in self.sources]

    @cached_property
    def metadata(self) -> dict[int, dict[str, str]]:
        """Of each session that can be analysed."""
        return {pk: orjson.loads(meta) for pk, _, meta in self._described}

    @cached_property
    def fields(self) -> dict[str, set[str]]:
        return dict(sorted(metadata.values_by_field(meta for _, _, meta in self._described).items()))

    @cached_property
    def stamp(self) -> str:
        """Changes whenever a comparison's result could."""
        return _digest(orjson.dumps([self.codebook, list(self.sources.values()), self._described]))

    def load(self, session_ids: Iterable[int]) -> Iterator[Loaded]:
        """Passes over a proposal that a worker has replaced meanwhile."""
        for batch in export_loading.batches(session_ids):
            messages, sources = corpus.messages_of(batch), [self.sources[row.pk] for row in batch]
            snapshots = Snapshot.objects.select_related("coding__member").defer("coding__start")
            finals = snapshots.in_bulk([source for source in sources if source > 0])
            proposals = Proposal.objects.defer("hints").in_bulk([-source for source in sources if source < 0])
            for row, source in zip(batch, sources, strict=True):
                own = messages[row.pk]
                if source > 0:
                    coding = corpus.coding_of(finals[source], own, self.codes)
                elif proposal := proposals.get(-source):
                    segments = corpus.segments_of(own, proposal.segments, self.codes)
                    coding = values.Coding(proposal.source, segments, kind=Coding.Kind.PROPOSAL.value)
                else:
                    continue
                yield Loaded(row, corpus.value_of(row, own), coding)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def details(field: str, result_ids: Iterable[int]) -> dict[int, Any]:
    """The "summary" or "chain" of each of these results that is still there."""
    ids = list(result_ids)
    found: dict[int, Any] = {}
    for first in range(0, len(ids), DETAILS_AT_ONCE):
        rows = SessionDetail.objects.filter(pk__in=ids[first : first + DETAILS_AT_ONCE])
        found |= {pk: orjson.loads(text) for pk, text in rows.values_list("pk", as_text(field))}
    return found


def compared_basis(selection: Selection, comparison: GroupComparison) -> Basis:
    """For a result that is current, and a selection with no viewer."""
    if not comparison.result:
        return selection.basis()
    used = [pk for group in comparison.result["groups"] for pk in group["sessions"]]
    return selection.basis(used, comparison.result["left_out"])


def crowds_of_blind(member: Member, result: Comparison) -> list[int]:
    """For each group that holds a session the member is blind to, how many others it holds."""
    blind = access.blind_ids(member)
    groups = (set(group["sessions"]) for group in result["groups"])
    return [len(group - blind) for group in groups if group & blind]

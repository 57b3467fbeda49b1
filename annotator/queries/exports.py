"""Which sessions and codings an export holds, and what it leaves out."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from string import digits

from django.db.models import OuterRef, Subquery

from annotator import access
from annotator.formats.context import UNCHECKED, Context
from annotator.formats.errors import quoted
from annotator.formats.writing import WRITERS
from annotator.models import Coding, Member, Project, Snapshot
from annotator.queries import corpus, finals, metadata
from annotator.queries.codebook import ProjectCodes
from annotator.queries.export_choices import CHOICES, STATUSES, Options, filters
from annotator.queries.export_loading import CodedSessions, ProposedSessions
from annotator.queries.finals import Work
from annotator.queries.pseudonyms import Pseudonyms
from modelsvc import corpus as values
from modelsvc.agreement.pieces import COMPARED_KINDS
from modelsvc.agreement.wording import count
from modelsvc.errors import UserError

# The one format that gives back imported proposals and practice beside the study's codings.
LOSSLESS = "jsonl"
# The one that is for measuring agreement elsewhere.
SIDE_BY_SIDE = "coders-csv"
EVERYTHING = Options()


class Export:
    """`viewer` is whoever asks. The command line has none, and is blind to nothing."""

    def __init__(
        self, project: Project, what: str, options: Options = EVERYTHING, viewer: Member | None = None
    ) -> None:
        self.project, self.what, self.options = project, what, options
        # The work first, so that an import which ends in between leaves no coder without a name.
        self.work = finals.submitted(project)
        self.names = dict(project.members.order_by("pk").values_list("pk", "name"))
        names = list(self.names.values())
        if unknown := [name for name in options.coders if name not in names]:
            raise UserError(f"There is no coder {quoted(unknown[0])}. There are: {', '.join(names)}.")
        self.pseudonyms = Pseudonyms(names if options.pseudonymise else ())
        self.sessions = set(project.sessions.values_list("pk", flat=True))
        self.left_out: Counter[str] = Counter()

        for reason, passing in filters(project, options):
            self._keep(reason, passing.__contains__)
        if options.coders:
            self._keep("not coded by the chosen coders", lambda pk: bool(self._chosen(pk)))
        if viewer:
            hidden = self._hidden_from(viewer)
            self._keep("that you have yet to code yourself", lambda pk: pk not in hidden)
        self.filtered = set(self.sessions)
        if what == "final":
            self.finals = {pk: [work for work in self.work[pk] if work.contends] for pk in self.sessions}
            self._keep(finals.UNCODED, lambda pk: bool(self.finals[pk] or self._study(pk)))
            self._keep(finals.UNSETTLED, lambda pk: len(self.finals[pk]) < 2)
            self._keep("with boundaries but no codes", lambda pk: bool(self.finals[pk]))
            if options.coders:
                self._keep(
                    "whose final coding is somebody else's", lambda pk: self.finals[pk][0] in self._chosen(pk)
                )
        elif what == "proposals":
            self.sources = dict(project.sessions.exclude(proposal=None).values_list("pk", "proposal__source"))
            self._keep("with no proposal", self.sources.__contains__)

    @property
    def summary(self) -> str:
        reasons = "; ".join(f"{number:,} {reason}" for reason, number in self.left_out.items() if number)
        return f"{count(len(self.sessions), 'session')}." + (f" Left out: {reasons}." if reasons else "")

    def remarks(self, file_format: str) -> list[str]:
        """What is missing from the sessions that are there. Like the summary, it has no users' text."""
        found = [UNCHECKED] if self.what == "proposals" else self._codings_left_out(file_format)
        if unchecked := self._with_unchecked_segments():
            found.append(
                f"In {count(unchecked, 'submitted coding')}, some segments were left as proposed, unchecked. "
                "Their origin says so, in the formats that have one."
            )
        found += self._independence(file_format)
        if omits := WRITERS[file_format].omits:
            found.append(f"This format leaves out {omits}.")
        if self.options.pseudonymise:
            found.append("Coders have numbers for names. The conversations themselves are unchanged.")
        return found

    def statement(self, file_format: str) -> str:
        return " ".join([self.summary, *self.remarks(file_format)])

    @property
    def name(self) -> str:
        return f"{self.pseudonyms.text(self.project.name)} {self.what}"

    def chunks(self, file_format: str) -> Iterator[bytes]:
        codes, hide = ProjectCodes(self.project.pk), self.pseudonyms
        held = {pk: self._held(pk, file_format) for pk in sorted(self.sessions)}
        if self._is_for_agreement(file_format):
            held = {pk: self._as_compared(own) for pk, own in held.items()}
        works = [work for own in held.values() for work in own]
        sessions: Iterable[values.Session]
        if self.what == "proposals":
            sources = {self.sources[pk] for pk in self.sessions}
            coders = {(hide.coder(source), Coding.Kind.PROPOSAL.value) for source in sources}
            sessions, independent = ProposedSessions(self.sessions, sources, codes, hide), {}
        else:
            coders = {
                (hide.coder(self.names[member]), kind) for member, kind in {(w.member, w.kind) for w in works}
            }
            sessions, independent = self._loader(held, codes), self._independent()
        fields = {
            field: None
            for pk, meta in metadata.by_session(self.project)
            if pk in self.sessions
            for field in meta
        }
        snapshots = {work.snapshot for work in works}
        ratings = (
            Snapshot.objects.filter(coding__session__project=self.project)
            .exclude(ratings={})
            .values_list("pk", "ratings")
        )
        rated = {int(scale) for pk, own in ratings if pk in snapshots for scale in own}
        context = Context(
            project=hide.text(self.project.name),
            description=hide.text(self.project.description),
            codebook=hide.codebook(codes.as_codebook()),
            meta_fields=tuple(dict.fromkeys(map(hide.text, fields))),
            scales=tuple(scale.name for pk, scale in codes.scales.items() if pk in rated),
            coders=tuple(sorted(coders, key=_column_order)),
            summary=f"{self._asked()}: {self.statement(file_format)}",
            independent=self._loader(independent, codes),
            seed=self.options.seed,
        )
        return WRITERS[file_format].write(sessions, context)

    def _keep(self, reason: str, passes: Callable[[int], bool]) -> None:
        kept = set(filter(passes, self.sessions))
        self.left_out[reason] = len(self.sessions) - len(kept)
        self.sessions = kept

    def _hidden_from(self, viewer: Member) -> set[int]:
        """An admin who also codes stays as blind here as on every other page."""
        blind = access.blind_ids(viewer)
        if self.what == "proposals":
            return blind - set(viewer.codings.filter(assisted=True).values_list("session", flat=True))
        return {pk for pk in blind if any(work.member != viewer.pk for work in self.work[pk])}

    def _study(self, session: int) -> list[Work]:
        return [work for work in self.work[session] if work.kind in Coding.STUDY_KINDS]

    def _chosen(self, session: int) -> list[Work]:
        coders = self.options.coders
        return [work for work in self.work[session] if not coders or self.names[work.member] in coders]

    def _held(self, session: int, file_format: str) -> list[Work]:
        if self.what != "all":
            return self.finals[session] if self.what == "final" else []
        return [
            work
            for work in self._chosen(session)
            if work.kind in Coding.STUDY_KINDS or (work.imported and file_format == LOSSLESS)
        ]

    def _independent(self) -> dict[int, list[Work]]:
        # A final coding's reliability is that of all the coders behind it.
        works = self._chosen if self.what == "all" else self._study
        return {
            pk: self._as_compared(own)
            for pk in self.filtered
            if (own := [work for work in works(pk) if work.kind in COMPARED_KINDS])
        }

    @cached_property
    def _swayed(self) -> dict[int, int | None]:
        """Each snapshot that agreement passes over, with the earlier one that it reads, if there is one."""
        earlier = Snapshot.objects.filter(coding=OuterRef("coding"), compared=True).values("pk")
        return dict(corpus.swayed_snapshots(self.project).values_list("pk", Subquery(earlier)))

    def _is_for_agreement(self, file_format: str) -> bool:
        return self.what == "all" and file_format == SIDE_BY_SIDE

    def _as_compared(self, works: list[Work]) -> list[Work]:
        """Without what agreement leaves out, and with a revised coding as it was before."""
        if not self._swayed:
            return works
        chosen = ((work, self._swayed.get(work.snapshot, work.snapshot)) for work in works)
        return [work._replace(snapshot=snapshot) for work, snapshot in chosen if snapshot]

    def _independence(self, file_format: str) -> list[str]:
        held = self.sessions if self.what == "all" and self._swayed else ()
        swayed = sum(work.snapshot in self._swayed for pk in held for work in self._held(pk, file_format))
        if self._is_for_agreement(file_format):
            remark = "Left out, as in the agreement report: what was submitted for {} after seeing another."
        else:
            remark = "Not independent: {}. To measure agreement, use the CSV of coders."
        return [remark.format(count(swayed, "coding"))] if swayed else []

    def _loader(self, held: dict[int, list[Work]], codes: ProjectCodes) -> CodedSessions:
        snapshots = {pk: [work.snapshot for work in own] for pk, own in held.items()}
        return CodedSessions(snapshots, codes, self.pseudonyms)

    def _codings_left_out(self, file_format: str) -> list[str]:
        nouns = {"practice": "practice coding", "proposal": "imported proposal", "parse": "parse"}
        other = "superseded coding" if self.what == "final" else "unselected coding"
        missing: Counter[str] = Counter()
        for pk in self.sessions:
            if len(held := self._held(pk, file_format)) < len(self.work[pk]):
                missing.update(nouns.get(work.kind, other) for work in self.work[pk] if work not in held)
        drafts = Coding.objects.filter(
            session__project=self.project, kind__in=Coding.STUDY_KINDS, submitted=None
        )
        missing["unsubmitted draft"] = sum(
            pk in self.filtered for pk in drafts.values_list("session", flat=True)
        )
        revised = (work for pk in self.filtered for work in self.work[pk] if work.revised)
        missing["unsubmitted revision"] = sum(work.kind in Coding.STUDY_KINDS for work in revised)
        listed = ", ".join(count(number, noun) for noun, number in missing.items() if number)
        return [f"Not included: {listed}."] if listed else []

    def _with_unchecked_segments(self) -> int:
        unchecked = {pk for pk in self.sessions for work in self.work[pk] if work.has_unchecked}
        held = (work for pk in unchecked for work in self._held(pk, LOSSLESS))
        return sum(work.has_unchecked and work.kind in Coding.STUDY_KINDS for work in held)

    def _asked(self) -> str:
        options, hide = self.options, self.pseudonyms
        terms = [STATUSES[options.status].lower()] if options.status else []
        terms += map(hide.pair, options.meta)
        if options.coders:
            terms.append(f"by {' or '.join(map(hide.coder, options.coders))}")
        return CHOICES[self.what].title + (f" ({'; '.join(terms)})" if terms else "")


def _column_order(owner: tuple[str, str]) -> tuple[bool, str, int, str, str]:
    """Coders before their adjudicator, and “Coder 2” before “Coder 10”."""
    name, kind = owner
    return kind != Coding.Kind.CODING, name.rstrip(digits), len(name), name, kind

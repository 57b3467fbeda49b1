"""What proposes for a project now: its version or the starters, with the latest codings learned."""

from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from annotator.actions import model_files
from annotator.models import Mark, ModelVersion, Outlook, Project, Proposal, Session, TrainedModel
from annotator.queries import corpus, freshness
from annotator.queries.codebook import ProjectCodes
from modelsvc import ordering
from modelsvc.corpus import Session as SessionValue
from modelsvc.encoder import locating
from modelsvc.progress import Progress, silent
from modelsvc.proposals import ProposedMessage, propose

if TYPE_CHECKING:
    from modelsvc.proposing_models import InUse

# Learning the latest codings takes a second or two, so a worker keeps the last few results.
MODELS_KEPT = 3
_kept: "OrderedDict[object, InUse]" = OrderedDict()


@dataclass(frozen=True)
class Loaded:
    """A version's models, by task. No version stands for the starters."""

    version: ModelVersion | None = None
    models: dict[str, Any] = field(default_factory=dict)
    # Why this is not the version that the project has in use.
    problem: str = ""

    @property
    def halves(self) -> list[TrainedModel]:
        return self.version.halves if self.version else []

    def renamed(self, codes: ProjectCodes) -> dict[str, str]:
        """Each code as the tagger learned it, with today's spelling of it or of what it was merged into."""
        known = {label: codes.by_id[pk] for half in self.halves for label, pk in half.code_ids.items()}
        return {label: code.code for label, code in known.items() if not code.retired}


def load_version(project: Project) -> Loaded:
    """The version in use or, if its files are damaged, the latest sound one before it."""
    if project.version is None:
        return Loaded()
    number, damage = project.version.number, ""
    for version in project.versions.filter(number__lte=number).order_by("-number"):
        try:
            models = {half.task: model_files.load(half.folder) for half in version.halves}
        except model_files.Damaged as problem:
            damage = damage or f"Version {number} cannot be used. {problem}"
            continue
        if models:
            return Loaded(version, models, damage and f"{damage} Version {version.number} stands in for it.")
    return Loaded(problem=damage and f"{damage} The starters stand in for it.")


class Proposer:
    def __init__(self, project: Project, progress: Progress = silent) -> None:
        self.project, self.codes = project, ProjectCodes(project.pk)
        self.study = freshness.study_of(project, self.codes)
        self.basis = freshness.basis(project, self.codes)
        self.learned_to = freshness.newest_lesson(project)
        loaded = load_version(project)
        self.version = loaded.version
        self.models = self._in_use(loaded, progress)
        self.problems = [problem for problem in (loaded.problem, self.models.missing) if problem]

    @property
    def source(self) -> str:
        return f"model version {self.version.number}" if self.version else self.models.source

    def _in_use(self, loaded: Loaded, progress: Progress) -> "InUse":
        from modelsvc.proposing_models import RECENT_CHARACTERS, in_use

        frozen = {half.task for half in loaded.halves if half.named}
        learning = [half for half in loaded.halves if not half.named]
        # A starter has learned nothing of this project.
        both = len(loaded.halves) == len(TrainedModel.Task)
        known = (
            set.intersection(*(set(half.snapshot_ids) for half in learning)) if learning and both else set()
        )
        recent = (
            corpus.latest_coded(self.project, self.codes, RECENT_CHARACTERS, known) if self.learned_to else []
        )
        key = (
            self.project.created,
            self.basis,
            loaded.problem,
            *((stored.row.fingerprint, stored.row.revision, stored.snapshot_ids) for stored in recent),
        )
        if key not in _kept:
            _kept[key] = in_use(
                self.study,
                loaded.models.get("segmenter"),
                loaded.models.get("tagger"),
                [stored.value for stored in recent],
                progress,
                frozen=frozen,
                renamed=loaded.renamed(self.codes),
            )
        _kept.move_to_end(key)
        while len(_kept) > MODELS_KEPT:
            _kept.popitem(last=False)
        return _kept[key]

    def proposals(
        self, sessions: Sequence[corpus.Stored], progress: Progress
    ) -> list[tuple[Proposal, Outlook]]:
        """Unsaved."""
        proposed = propose(
            [_with_parse_only(stored) for stored in sessions],
            self.study.roles,
            segmenter=self.models.segmenter,
            tagger=self.models.tagger,
            grain=self.study.grain,
            progress=progress,
        )
        ids = self.codes.ids
        return [
            (
                _proposal(stored.row, messages, ids, self.source, self.version),
                self._outlook(stored.row, messages, ids),
            )
            for stored, messages in zip(sessions, proposed, strict=True)
        ]

    def _outlook(self, session: Session, messages: Sequence[ProposedMessage], ids: dict[str, int]) -> Outlook:
        counts = ordering.expected_counts(messages)
        return Outlook(
            session_id=session.pk,
            basis=self.basis + freshness.STOPGAP * bool(self.problems),
            learned_to=self.learned_to,
            doubt=ordering.doubt(messages, session.word_count),
            expected={str(ids[code]): round(count, 2) for code, count in counts.items()},
        )


def forget_models() -> None:
    """So that an encoder that was missing is looked for again."""
    _kept.clear()
    locating.look_again()


def propose_by_rules(session: Session) -> Proposal:
    """Needs no model, so it can be done in the web process."""
    project = session.project
    (stored,) = corpus.load(Session.objects.filter(pk=session.pk), ProjectCodes(project.pk))
    (messages,) = propose([_with_parse_only(stored)], {}, grain=project.grain or Project.Grain.ACT)
    proposal = _proposal(session, messages, {}, Proposal.RULES, None)
    proposal.save()
    return proposal


def _with_parse_only(stored: corpus.Stored) -> SessionValue:
    """Only a parse lends its boundaries: a coder's coding of a session never shapes its proposal."""
    return replace(stored.value, codings=tuple(c for c in stored.value.codings if not c.has_codes)[:1])


def _proposal(
    session: Session,
    messages: Sequence[ProposedMessage],
    ids: dict[str, int],
    source: str,
    version: ModelVersion | None,
) -> Proposal:
    marks: list[list[Mark]] = []
    hints: list[dict[str, Any] | None] = []
    for message in messages:
        marks.append(
            [
                Mark(start=s.start, code=ids[s.code] if s.code else None, origin="proposed")
                for s in message.segments
            ]
        )
        codes = {
            str(s.start): [(ids[code], round(chance, 3)) for code, chance in s.likeliest]
            for s in message.segments
            if s.likeliest
        }
        hints.append({"codes": codes, "splits": message.splits} if codes or message.splits else None)
    return Proposal(session=session, version=version, source=source, segments=marks, hints=hints)

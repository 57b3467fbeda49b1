"""The reliability report, and the text behind it, as far as one reviewer may see them."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import islice

from django.db.models import Exists, OuterRef, QuerySet

from annotator import access
from annotator.models import AgreementReport, Code, Coding, Member, Session
from annotator.queries import corpus, worklist
from annotator.queries.codebook import ProjectCodes
from modelsvc.agreement.pieces import COMPARED_KINDS, Piece, pieces_behind
from modelsvc.agreement.wording import bases
from modelsvc.corpus import Message

PAGE_SIZE = 40
CONTEXT = 140
# Figures over fewer sessions than this would give away how the others coded one of them.
CROWD = 5
STILL_CODING = "The report would show how others coded a session that you have not submitted yet."


def unfinished(member: Member) -> QuerySet[Session]:
    """The report's sessions that the member is still coding, and so must stay blind to."""
    return worklist.double_coded(member.project).filter(pk__in=access.blind_sessions(member))


def would_unblind(member: Member, report: AgreementReport) -> bool:
    blind = unfinished(member).count()
    return blind > 0 and any(
        figures["sessions"] - blind < CROWD for figures in bases(report.figures).values()
    )


@dataclass(frozen=True)
class Example:
    piece: Piece
    session: Session
    message: Message
    # Each code that the piece was given, or None, with the codings that gave it.
    votes: list[tuple[Code | None, list[Coding]]]

    @property
    def text(self) -> str:
        return self.message.text[self.piece.start : self.piece.end]

    @property
    def before(self) -> str:
        return _tail(self.message.text[: self.piece.start])

    @property
    def after(self) -> str:
        rest = self.message.text[self.piece.end :]
        return rest if len(rest) <= CONTEXT else rest[:CONTEXT].rsplit(" ", 1)[0] + "…"

    @property
    def previous_turn(self) -> str:
        """A short answer means little without what it answers."""
        if self.before or not self.piece.message or self.session.kind == "email":
            return ""
        previous = self.piece.session.messages[self.piece.message - 1]
        return f"{previous.speaker}: {_tail(previous.text)}"


def _tail(text: str) -> str:
    return text if len(text) <= CONTEXT else "…" + text[-CONTEXT:].split(" ", 1)[-1]


def examples(
    member: Member, first: Code, second: Code, assisted: bool | None, page: int
) -> tuple[list[Example], bool]:
    """One page of a confusion matrix's cell, and whether another follows."""
    codes = ProjectCodes(member.project_id)
    sessions = worklist.double_coded(member.project).exclude(pk__in=access.blind_sessions(member))
    compared = corpus.snapshots_for_agreement()
    for code in (first, second):
        ids = [str(pk) for pk, row in codes.by_id.items() if row == codes.by_id[code.pk]]
        own = compared.filter(coding__session=OuterRef("pk"), code_counts__has_any_keys=ids)
        sessions = sessions.filter(Exists(own))
    values = (stored.value for stored in corpus.load(sessions, codes, compared))
    found = pieces_behind(values, codes.by_id[first.pk].code, codes.by_id[second.pk].code, assisted)
    pieces = list(islice(found, (page - 1) * PAGE_SIZE, page * PAGE_SIZE + 1))

    visible = access.visible_codings(member).filter(
        session__name__in={piece.session.id for piece in pieces}, kind__in=COMPARED_KINDS
    )
    # A coder's coding comes after their parse, and so takes its place.
    ordered = visible.select_related("session", "member").order_by("-kind")
    codings = {(coding.session.name, coding.member.name): coding for coding in ordered}
    by_label: dict[str | None, Code] = {row.code: row for row in codes.unmerged.values()}

    def example(piece: Piece) -> Example:
        votes = defaultdict(list)
        for coder, label in piece.codes.items():
            coding = codings[piece.session.id, coder]
            votes[by_label.get(label)].append(coding)
        most_first = sorted(votes.items(), key=lambda vote: -len(vote[1]))
        return Example(piece, coding.session, piece.session.messages[piece.message], most_first)

    return [example(piece) for piece in pieces[:PAGE_SIZE]], len(pieces) > PAGE_SIZE

"""The reliability report, and the text behind it, as far as one reviewer may see them."""

from collections import defaultdict
from dataclasses import dataclass

from django.db.models import QuerySet

from annotator import access
from annotator.models import AgreementCell, AgreementReport, Code, Coding, Member, Session
from annotator.queries import corpus, worklist
from annotator.queries.codebook import ProjectCodes
from modelsvc.agreement.pieces import COMPARED_KINDS, Piece, pieces_behind
from modelsvc.agreement.wording import bases
from modelsvc.corpus import Message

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
        """Like `after`, it stops at quoted text and signatures, which the coders did not read."""
        start = max((end for _, end in self.message.skip if end <= self.piece.start), default=0)
        return _tail(self.message.text[start : self.piece.start])

    @property
    def after(self) -> str:
        end = min((start for start, _ in self.message.skip if start >= self.piece.end), default=None)
        rest = self.message.text[self.piece.end : end]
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


class Examples:
    """The pieces in one cell of the confusion matrix, for `listing`. Only the slice asked for is read."""

    def __init__(self, member: Member, first: Code, second: Code, assisted: bool | None) -> None:
        self.member, self.assisted, self.codes = member, assisted, ProjectCodes(member.project_id)
        self.cell = sorted((self.codes.by_id[code.pk] for code in (first, second)), key=lambda code: code.pk)
        stored = AgreementCell.objects.filter(
            report__project=member.project, first=self.cell[0].pk, second=self.cell[1].pk, assisted=assisted
        ).first()
        blind = access.blind_ids(member)
        self.counts = {pk: count for pk, count in (stored.sessions if stored else ()) if pk not in blind}

    def __len__(self) -> int:
        return sum(self.counts.values())

    def __getitem__(self, wanted: slice) -> list[Example]:
        ranges, passed = {}, 0
        for pk, count in self.counts.items():
            if wanted.start < passed + count and passed < wanted.stop:
                ranges[pk] = slice(max(wanted.start - passed, 0), wanted.stop - passed)
            passed += count
        visible = access.visible_codings(self.member).filter(session__in=ranges, kind__in=COMPARED_KINDS)
        # A coder's coding comes after their parse, and so takes its place.
        ordered = visible.select_related("member").defer("start").order_by("-kind")
        codings = {(coding.session_id, coding.member.name): coding for coding in ordered}
        sessions = self.member.project.sessions.filter(pk__in=ranges)
        first, second = (code.code for code in self.cell)
        return [
            self._example(stored.row, piece, codings)
            for stored in corpus.load(sessions, self.codes, corpus.snapshots_for_agreement())
            for piece in list(pieces_behind([stored.value], first, second, self.assisted))[
                ranges[stored.row.pk]
            ]
        ]

    def _example(self, session: Session, piece: Piece, codings: dict[tuple[int, str], Coding]) -> Example:
        votes = defaultdict(list)
        for coder, label in piece.codes.items():
            votes[self.codes.by_label[label] if label else None].append(codings[session.pk, coder])
        most_first = sorted(votes.items(), key=lambda vote: -len(vote[1]))
        return Example(piece, session, piece.session.messages[piece.message], most_first)

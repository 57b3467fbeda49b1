"""Changing a session's text after import: the one action that alters stored codings, to keep their place."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Model, Q

from annotator.actions import audit, derived, proposing
from annotator.formats import limits
from annotator.models import (
    Act,
    Coding,
    Edit,
    Mark,
    Message,
    Project,
    SearchText,
    Session,
    Snapshot,
    TextChange,
)
from annotator.queries import corpus
from annotator.queries.drafts import current_drafts
from annotator.queries.remapping import Remapping
from modelsvc.corpus import Span
from modelsvc.errors import UserError
from modelsvc.rewriting import Replacement, Rewrite, replacements_between

# Given a name for each stored row and its marks in a changed message, before they are moved.
Adjust = Callable[[str, Sequence[Mark]], Sequence[Mark]]


@dataclass(frozen=True)
class Change:
    message: Message
    replacements: Sequence[Replacement] = ()
    # The message's new skips, if they change. Otherwise the old ones move with the text.
    skip: Sequence[Span] | None = None
    opened: int | None = None


def locked(session: Session, revision: int | None = None) -> Session:
    """The session, with saves to it held up until the transaction ends."""
    session.project.lock()
    session = Session.objects.select_for_update().get(pk=session.pk)
    list(session.codings.select_for_update().values("pk"))
    if revision not in (None, session.revision):
        raise UserError("Somebody has just changed this session's text. Reload the page and try again.")
    return session


def live_marks(session: Session) -> list[list[list[Mark]]]:
    """The segments of everybody's draft and submitted coding, also as agreement or practice reads it."""
    codings = session.codings.exclude(kind=Coding.Kind.PROPOSAL)
    in_use = Q(current=True) | Q(compared=True) | Q(pk=session.reference_id)
    submitted = Snapshot.objects.filter(in_use, coding__in=codings).values_list("segments", flat=True)
    return [*(draft.segments for draft in current_drafts(list(codings)).values()), *submitted]


@transaction.atomic
def fix_message(
    session: Session,
    index: int,
    revision: int,
    *,
    text: str,
    speaker: str,
    role: str,
    subject: str,
    throughout: bool,
) -> None:
    """With `throughout`, the speaker's name and role change on all their messages in the session."""
    session = locked(session, revision)
    message = session.messages.get(index=index)
    if len(text) > limits.MESSAGE_CHARACTERS:
        raise UserError(f"A message can have up to {limits.MESSAGE_CHARACTERS:,} characters.")
    for own in session.messages.filter(speaker=message.speaker) if throughout else [message]:
        details = own.details | {"role": role} | ({"subject": subject} if own.index == index else {})
        own.speaker, own.details = speaker, {name: value for name, value in details.items() if value != ""}
        own.save()
    message.refresh_from_db()
    # A form cannot tell one kind of line break from another, so those are no change.
    typed = text.replace("\r\n", "\n").replace("\n", "\r\n" if "\r\n" in message.text else "\n")
    replacements = replacements_between(message.text, typed)
    refusal = "That would delete the whole of a segment that somebody has coded. Redact it instead."
    apply(session, [Change(message, replacements)] if replacements else [], lambda mark: refusal)
    audit.record(Act.CORRECTED, session.project, f"Message {index + 1}", session=session.pk)


def apply(
    session: Session,
    changes: Sequence[Change],
    objection: Callable[[Mark], str] = lambda mark: "",
    adjust: Adjust = lambda holder, marks: marks,
    one_of_many: bool = False,
) -> None:
    """Rewrite a `locked` session. `objection` says why, if at all, a coder's segment may not vanish.

    With `one_of_many`, call `follow_up` for all of them before the transaction ends.
    """
    before = live_marks(session) if changes else []
    session.revision += 1
    log = [_rewrite_message(session, change) for change in changes]
    remapping = Remapping(log, (change.message for change in changes))
    for segments in before:
        for change in log:
            for mark in remapping.lost(change.message, segments[change.message]):
                is_work = mark.get("origin") != "proposed" or "note" in mark or "flag" in mark
                if is_work and (reason := objection(mark)):
                    raise UserError(reason)
    TextChange.objects.bulk_create(log)
    if changes:
        _move_codings(session, remapping, adjust)
    messages = corpus.messages_of([session])[session.pk]
    search = SearchText.of(messages, session=session)
    search.save()
    session.fingerprint, session.word_count = Session.fingerprint_of(messages), search.word_count
    session.save()
    if not one_of_many:
        follow_up(session.project, [session.pk])


def follow_up(project: Project, rewritten: Sequence[int]) -> None:
    proposing.withdraw(project, pk__in=rewritten)
    derived.refresh(project)


def _rewrite_message(session: Session, change: Change) -> TextChange:
    message = change.message
    rewrite = Rewrite(message.text, change.replacements)
    skip = rewrite.skip(message.details.pop("skip", ()))
    if skip := skip if change.skip is None else tuple(change.skip):
        message.details["skip"] = skip
    message.text = rewrite.text
    message.save()
    return TextChange(
        session=session,
        revision=session.revision,
        message=message.index,
        spans=rewrite.spans,
        opened=change.opened,
    )


def _move_codings(session: Session, remapping: Remapping, adjust: Adjust) -> None:
    def moved(row: Model, index: int, marks: Sequence[Mark]) -> list[Mark]:
        if index in remapping.messages:
            marks = adjust(f"{row._meta.model_name} {row.pk}", marks)
        return remapping.marks(index, marks)

    def all_moved(row: Model, segments: Sequence[Sequence[Mark]]) -> list[list[Mark]]:
        return [moved(row, index, marks) for index, marks in enumerate(segments)]

    for proposal in session.proposals.all():
        proposal.segments = all_moved(proposal, proposal.segments)
        proposal.hints = proposal.hints and remapping.hints(proposal.hints)
        proposal.save()
    for coding in session.codings.filter(start__isnull=False):
        coding.start = all_moved(coding, coding.start)
        coding.save(update_fields=["start"])
    for snapshot in Snapshot.objects.filter(coding__session=session):
        snapshot.hold(all_moved(snapshot, snapshot.segments))
        snapshot.save()
    changed = []
    for edit in Edit.objects.filter(coding__session=session).exclude(target__in=(Edit.MEMO, Edit.RATINGS)):
        if (value := moved(edit, int(edit.target), edit.value)) != edit.value:
            edit.value = value
            changed.append(edit)
    Edit.objects.bulk_update(changed, ["value"], 500)

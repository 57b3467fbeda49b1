"""A table of emails is mail: its people are made out, and its quotations folded, as in a mailbox."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from annotator.formats.mail.directory import Directory, stated_role
from annotator.formats.mail.letters import Letter, Party, parties, party, tidy
from annotator.formats.mail.quoting import not_codable
from annotator.formats.source import Found
from annotator.formats.values.people import names_somebody
from modelsvc.corpus import Message, codable_spans


def as_mail(sessions: Sequence[tuple[Found, Sequence[str]]]) -> Iterator[Found]:
    """Each session comes with the cells that name its recipients."""
    letters = [list(_letters(found, recipients)) for found, recipients in sessions]
    directory = Directory([letter for own in letters for letter in own])
    for (found, _), own in zip(sessions, letters, strict=True):
        # Existing codes were given to whole rows, so none of a coded session's text is set aside.
        messages = tuple(
            _message(message, letter, directory, folds=not found.session.codings)
            for message, letter in zip(found.session.messages, own, strict=False)
        )
        session = replace(found.session, messages=messages)
        yield replace(found, session=session, people=directory.named_in(own), is_mail=True)


def _letters(found: Found, recipients: Sequence[str]) -> Iterator[Letter]:
    """One for each message, and a last one that only names the recipients."""
    copied = tuple(
        each for cell in recipients for each in parties(cell) if names_somebody(each.address or each.name)
    )
    # “Coach” and “P01” need no placeholder, and may be somebody else in each session.
    speakers = {message.speaker for message in found.session.messages}
    senders = {name: party(name) if names_somebody(name) else Party() for name in speakers}
    for message in found.session.messages:
        others = speakers - {message.speaker} if len(speakers) == 2 else ()
        to = tuple(senders[name] for name in others if any(senders[name]))
        yield Letter(found.file, found.line, tidy(message.text), senders[message.speaker], to)
    yield Letter(found.file, found.line, "", copied=copied)


def _message(message: Message, letter: Letter, directory: Directory, folds: bool) -> Message:
    if any(letter.sender):
        person = directory.person(letter.sender)
        message = replace(message, speaker=person.label, role=message.role or stated_role(person))
    # With a space for each carriage return, no position moves.
    skip = not_codable(message.text.replace("\r", " "), sender=letter.sender.name) if folds else ()
    return replace(message, skip=skip) if codable_spans(message.text, skip) else message

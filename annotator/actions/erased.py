"""Knowing erased sessions again in a later import, by keyed hashes alone."""

from collections.abc import Collection, Iterable

from annotator.actions.masked_terms import digest
from annotator.formats.masking.placeholders import address_key
from annotator.formats.source import Found
from annotator.models import ErasedKey, MailKey, Message, Project, Session
from modelsvc import corpus

KEYS_AT_ONCE = 900


def text_key(fingerprint: str) -> str:
    return digest(f"Session text {fingerprint}")


def _name_key(name: str) -> str:
    return digest(f"Session name {name}")


def keys_of_session(session: corpus.Session) -> list[str]:
    return [_name_key(session.id), text_key(Session.fingerprint_of(session.messages))]


def keys_of_mail(found: Found) -> list[str]:
    """Not its name, since many clients get the same subject. Its own keys are hashed already."""
    addresses = [digest(address_key(person.address)) for person in found.people if person.address]
    return [*addresses, *(key for keys in found.mail_keys for key in keys)]


def remember(project: Project, ids: Collection[int]) -> None:
    """Before the sessions are deleted. The caller holds the project's lock."""
    keys = set(MailKey.objects.filter(session__in=ids).values_list("digest", flat=True))
    rows = Session.objects.filter(pk__in=ids).values_list("name", "fingerprint", "source_key")
    for name, fingerprint, source_key in rows:
        keys.update((_name_key(name), text_key(fingerprint), source_key))
    keys.update(_departed_clients(project, ids))
    new = (ErasedKey(project=project, digest=key) for key in keys if key)
    ErasedKey.objects.bulk_create(new, ignore_conflicts=True)


def _departed_clients(project: Project, ids: Collection[int]) -> list[str]:
    """The hashes behind their placeholders. Somebody who still writes in another session has not left."""
    messages = Message.objects.filter(session__project=project, session__kind="email")
    speakers = messages.values_list("speaker", flat=True).distinct()
    gone = set(speakers.filter(session__in=ids, details__role="client"))
    gone -= set(speakers.exclude(session__in=ids))
    people = project.placeholders.filter(kind="Person").values_list("digest", "number")
    return [key for key, number in people if f"Person {number}" in gone]


def forget(project: Project, keys: Iterable[str]) -> None:
    keys = list(keys)
    for start in range(0, len(keys), KEYS_AT_ONCE):
        project.erased_keys.filter(digest__in=keys[start : start + KEYS_AT_ONCE]).delete()

"""Remembering what to mask in later imports, without keeping the words."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager

from django.db.models import Max
from django.utils.crypto import salted_hmac

from annotator.formats.choices import Choices
from annotator.formats.masking.masker import Masker
from annotator.formats.masking.placeholders import Entry, Placeholders
from annotator.formats.masking.terms import Terms, keys_of
from annotator.models import MaskedTerm, Placeholder, Project


def digest(value: str) -> str:
    """Keyed with the installation's secret, so the database alone cannot confirm a guessed name."""
    return salted_hmac("turnmark.import", value, algorithm="sha256").hexdigest()[:32]


def remember(project: Project, terms: Iterable[str]) -> None:
    """For the sessions that are stored from now on. The caller holds the project's lock."""
    if not (hashed := [list(map(digest, keys)) for keys in keys_of(terms)]):
        return
    rows = (MaskedTerm(project=project, digest=each) for digests in hashed for each in digests)
    MaskedTerm.objects.bulk_create(rows, ignore_conflicts=True)
    newest = project.sessions.aggregate(newest=Max("pk", default=0))["newest"]
    whole = project.masked_terms.filter(digest__in=[digests[-1] for digests in hashed])
    whole.filter(after_session=None).update(after_session=newest)


def forget(project: Project, terms: Iterable[str]) -> None:
    """Their rows stay, since a longer term may begin with them."""
    digests = [digest(keys[-1]) for keys in keys_of(terms)]
    project.masked_terms.filter(digest__in=digests).update(after_session=None)


def follow(project: Project, choices: Choices) -> None:
    remember(project, choices.terms)
    forget(project, choices.keep)


@contextmanager
def masking(project: Project, people: bool) -> Iterator[Callable[[Mapping[str, str]], Mapping[str, str]]]:
    """Gives a function that masks metadata as the project's sessions were. The caller holds its lock.

    Remembered terms are always masked. Names and contact details are if `people` and any were before.
    """
    stored = list(project.placeholders.values_list("digest", "kind", "number"))
    choices = Choices(mask="all" if people and any(kind != "Term" for _, kind, _ in stored) else "none")
    placeholders = Placeholders(digest, stored)
    earlier = Terms(digest, dict(project.masked_terms.values_list("digest", "after_session")))
    yield Masker(choices, placeholders, None, False, earlier).masked_fields
    store_placeholders(project, placeholders.added)


def placeholder_of(project: Project, name_or_address: str) -> str:
    stored = project.placeholders.filter(kind="Person").values_list("digest", "kind", "number")
    return Placeholders(digest, stored).find_person(name_or_address)


def store_placeholders(project: Project, added: Iterable[Entry]) -> None:
    Placeholder.objects.bulk_create(
        Placeholder(project=project, digest=key, kind=kind, number=number) for key, kind, number in added
    )

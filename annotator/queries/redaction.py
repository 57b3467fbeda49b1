"""Where a term that is to be redacted occurs."""

import unicodedata
from collections.abc import Iterator

import regex
from django.db.models import Q, QuerySet

from annotator.models import Message, Project, RedactedTerm, SearchText, Session
from annotator.queries import corpus
from modelsvc.errors import UserError

# A letter of a script that puts spaces between its words.
LETTER = r"[[\p{L}\p{M}]--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Hangul}]]"
CONTEXT = 50


def pattern(term: str) -> regex.Pattern[str]:
    """As whole words, in any letter case, and however its accents, apostrophes and spaces were typed."""
    term = term.strip()
    if not term:
        raise UserError("Give the words to redact.")
    spellings = {unicodedata.normalize(form, term) for form in ("NFC", "NFD")} | {term}
    options = (r"\s+".join(map(regex.escape, spelling.split())) for spelling in spellings)
    body = regex.sub("['’]", "['’]", "|".join(options))
    before, after = (_continuation(character) for character in (term[0], term[-1]))
    return regex.compile(f"(?<!{before})(?:{body})(?!{after})", regex.IGNORECASE | regex.VERSION1)


def _continuation(character: str) -> str:
    """What would make a longer word or number out of one that ends in this character."""
    if character.isdigit():
        return r"\d"
    return LETTER if regex.match(LETTER, character, regex.VERSION1) else "(?!)"


def occurrences(project: Project, term: str) -> Iterator[tuple[Session, list[str]]]:
    """Each session that holds the term, with a few words around each place."""
    found = pattern(term)
    for batch in corpus.batches(project.sessions.all()):
        messages = corpus.messages_of(batch)
        for session in batch:
            texts = [session.name, *session.meta, *session.meta.values()]
            texts += [text for m in messages[session.pk] for text in (m.speaker, m.subject, m.text) if text]
            places = [_around(text, *match.span()) for text in texts for match in found.finditer(text)]
            if places:
                yield session, places


def _around(text: str, start: int, end: int) -> str:
    before, after = text[max(0, start - CONTEXT) : start], text[end : end + CONTEXT]
    if start > CONTEXT:
        before = "…" + before.split(" ", 1)[-1]
    if end + CONTEXT < len(text):
        after = after.rsplit(" ", 1)[0] + "…"
    return before + text[start:end] + after


def sessions_naming(project: Project, participant: str) -> QuerySet[Session]:
    """Those whose id, a speaker or a metadata value is exactly this, in any letter case."""
    wanted = participant.casefold()
    rows = project.sessions.values_list("pk", "name", "meta")
    ids = [
        pk for pk, name, meta in rows if any(v.strip().casefold() == wanted for v in (name, *meta.values()))
    ]
    messages = Message.objects.filter(session__project=project)
    speakers = [
        name for name in messages.values_list("speaker", flat=True).distinct() if name.casefold() == wanted
    ]
    speaks = Q(pk__in=messages.filter(speaker__in=speakers).values("session"))
    # An email that they never answered has them only in its greeting.
    greeted = Q(pk__in=messages.filter(text__icontains=f"[{participant}]").values("session"), kind="email")
    answered = Q(pk__in=messages.filter(details__role="client").values("session"))
    return project.sessions.filter(Q(pk__in=ids) | speaks | (greeted & ~answered))


def without_redacted(project_id: int, text: str) -> str:
    """A note that was written before a redaction, with the redacted words taken out."""
    folded = SearchText.fold(text)
    for term in RedactedTerm.objects.filter(project=project_id):
        windows = {folded[at : at + term.length] for at in range(len(folded) - term.length + 1)}
        for words in (window for window in windows if RedactedTerm.digest_of(window) == term.digest):
            text = pattern(words).sub(term.stand_in.replace("\\", r"\\"), text)
    return text

"""A session with its identifiers replaced, and a tally of what was found."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from annotator.formats.choices import Choices
from annotator.formats.masking.names import Named, Names, capitalised, introduced
from annotator.formats.masking.patterns import ID_LABEL, Hit, contact_details, keyed
from annotator.formats.masking.placeholders import Placeholders
from annotator.formats.masking.terms import Terms
from annotator.formats.source import Found
from annotator.formats.values.people import Person, names_somebody
from annotator.formats.values.spelling import folded
from modelsvc.corpus import Coding, Session, trim
from modelsvc.rewriting import Replacement, Rewrite, rewrite_session

# The names of people in some texts, as a model finds them.
NameFinder = Callable[[Sequence[str]], Iterable[str]]

NAME_FIELD = re.compile(r"(?i)(\w+[ _]?)?name|interviewe[er]|participant|patient|client|coach|therapist")
NOT_A_NAME_FIELD = re.compile(r"(?i)(file|study|site|project|group|arm|session|code|video)[ _]?name")
# The value of such a field is masked whole, under the name of its group.
WHOLE_FIELD = re.compile(
    rf"(?i)(?P<Id>{ID_LABEL})"
    r"|(?P<Address>(?:(?:home|postal|street)[ _])?address|post[ _]?code|zip(?:[ _]code)?)"
)


class Finding(NamedTuple):
    kind: str
    text: str
    # Empty if it was left as it is.
    placeholder: str


class Masker:
    def __init__(
        self,
        choices: Choices,
        placeholders: Placeholders,
        find_names: NameFinder | None,
        surveying: bool,
        earlier: Terms | None = None,
    ) -> None:
        """When `surveying`, sessions that are not masked are searched too, for the tally."""
        self.choices, self.placeholders = choices, placeholders
        self._find_names, self._surveying, self._earlier = find_names, surveying, earlier
        self._terms, self._keep = Terms.listed(choices.terms), Terms.listed(choices.keep)
        self._correspondents: Names | None = None
        self.findings: Counter[Finding] = Counter()

    def masked(self, found: Found, correspondents: Sequence[Person], stored: int | None = None) -> Session:
        """`stored` is the session's id, if the project has it already."""
        session, is_mail = found.session, found.is_mail
        masks = self.choices.mask == "all" or (is_mail and self.choices.mask == "mail")
        if not (masks or self._surveying or self._terms or self._earlier):
            return session
        if found.mail_keys and self._correspondents is None:
            self._correspondents = Names(person for person in correspondents if person.address)
        names = None
        if masks or self._surveying:
            names = Names(self._people(found), self._correspondents if found.mail_keys else None)
        return _Pass(self, names, masks, is_mail, stored).session(session)

    def masked_fields(self, meta: Mapping[str, str]) -> Mapping[str, str]:
        """For metadata that is added to a session later, and may name anybody who was masked before."""
        found = Found(Session("", "", (), meta), "", None)
        earlier = filter(self.placeholders.knew, capitalised("\n".join(meta.values())))
        return self.masked(replace(found, people=tuple(map(Person, earlier))), ()).meta

    def _people(self, found: Found) -> Iterator[Person]:
        session = found.session
        yield from found.people
        labels = [] if found.is_mail and found.people else [message.speaker for message in session.messages]
        labels += [
            value
            for field, value in session.meta.items()
            if NAME_FIELD.fullmatch(field) and not NOT_A_NAME_FIELD.fullmatch(field) and len(value) < 60
        ]
        texts = [message.text for message in session.messages]
        labels += introduced("\n".join(texts))
        labels += self._find_names(texts) if self._find_names else ()
        if found.mail_keys:
            labels += filter(self.placeholders.knew, capitalised("\n".join(texts)))
        for label in dict.fromkeys(labels):
            if names_somebody(label):
                yield Person(label, label.lower() if "@" in label else "")

    def terms_in(self, text: str, stored: int | None) -> Iterator[Hit]:
        spans = list(self._terms.find(text))
        spans += self._earlier.find(text, stored) if self._earlier else ()
        for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
            yield Hit(start, end, "Term", folded(re.sub("[>_]", " ", text[start:end])))

    def kept_in(self, text: str) -> list[tuple[int, int]]:
        return list(self._keep.find(text))


class _Pass:
    """One session. Terms are masked whether or not the rest is."""

    def __init__(
        self, masker: Masker, names: Names | None, masks: bool, is_mail: bool, stored: int | None
    ) -> None:
        self.masker, self.names, self.masks, self.is_mail = masker, names, masks, is_mail
        self.stored = stored

    def session(self, session: Session) -> Session:
        speakers = {name: self._speaker(name) for name in dict.fromkeys(m.speaker for m in session.messages)}
        changes = {n: own for n, m in enumerate(session.messages) if (own := self._replacements(m.text))}
        session = rewrite_session(session, changes) if changes else session
        return replace(
            session,
            id=speakers.get(session.id) or self._id(session.id),
            meta=dict(map(self._field, session.meta, session.meta.values())),
            messages=tuple(
                replace(m, speaker=speakers[m.speaker], subject=m.subject and self.text(m.subject))
                for m in session.messages
            ),
            codings=tuple(map(self._coding, session.codings)),
        )

    def _field(self, name: str, value: str) -> tuple[str, str]:
        """A header such as “Jo Bloggs: Interviewer” puts a name where a field's is."""
        whole = WHOLE_FIELD.fullmatch(name) if self.names and value and "@" not in value else None
        placeholder = self._note(keyed(str(whole.lastgroup), value, 0, len(value)), value) if whole else ""
        name = Rewrite(name, self._replacements(name, any_case=True)).text
        return name, f"[{placeholder}]" if placeholder else self.text(value)

    def _coding(self, coding: Coding) -> Coding:
        segments = tuple(replace(s, note=self.text(s.note)) if s.note else s for s in coding.segments)
        return replace(coding, memo=self.text(coding.memo), segments=segments)

    def _speaker(self, label: str) -> str:
        named = self.names.by_label.get(label) if self.names else None
        if named is None or (0, len(label)) in self.masker.kept_in(label):
            return self._bare(label, any_case=False)
        placeholder = self.masker.placeholders.of_person(named) if self.masks else ""
        self.masker.findings[Finding("Person", label, placeholder)] += 1
        return placeholder or self._bare(label, any_case=False, terms_only=True)

    def _id(self, name: str) -> str:
        whole = self.names.by_label.get(name) if self.names else None
        return self._speaker(name) if whole else self._bare(name, any_case=not re.search(r"\s", name))

    def _bare(self, text: str, any_case: bool, terms_only: bool = False) -> str:
        """For an id or a speaker, where a placeholder needs no brackets."""
        own = self._replacements(text, any_case, is_label=True, terms_only=terms_only)
        return Rewrite(text, [(start, end, new[1:-1]) for start, end, new in own]).text

    def text(self, text: str) -> str:
        return Rewrite(text, self._replacements(text)).text

    def _replacements(
        self, text: str, any_case: bool = False, is_label: bool = False, terms_only: bool = False
    ) -> list[Replacement]:
        shaped: Iterable[Hit] = ()
        people: Iterable[tuple[int, int, Named]] = ()
        if self.names and not terms_only:
            # A study's own ids are often long numbers.
            spares_numbers = is_label and not self.is_mail
            shaped = (hit for hit in contact_details(text) if hit.kind != "Phone" or not spares_numbers)
            people = self.names.find(text, any_case)
        terms = self.masker.terms_in(text, self.stored)
        hits: list[Hit | tuple[int, int, Named]]
        hits = [*shaped, *terms, *people] if self.masks else [*terms, *shaped, *people]
        if not hits:
            return []
        kept, taken = bytearray(len(text)), bytearray(len(text))
        for start, end in self.masker.kept_in(text):
            kept[start:end] = b"\1" * (end - start)
        places = []
        for hit in hits:
            # What is left of a name, beside a term that is part of it, is masked too.
            for free in re.finditer(b"\0+", taken[hit[0] : hit[1]]):
                start, end = trim(text, hit[0] + free.start(), hit[0] + free.end())
                if all(kept[start:end]) or not any(map(str.isalnum, text[start:end])):
                    continue
                taken[start:end] = b"\1" * (end - start)
                places.append((start, end, hit))
        noted = ((start, end, self._note(hit, text[start:end])) for start, end, hit in sorted(places))
        return [(start, end, f"[{placeholder}]") for start, end, placeholder in noted if placeholder]

    def _note(self, hit: Hit | tuple[int, int, Named], text: str) -> str:
        placeholders = self.masker.placeholders
        if isinstance(hit, Hit):
            kind = hit.kind
            placeholder = placeholders.of_thing(kind, hit.key) if self.masks or kind == "Term" else ""
        else:
            kind, placeholder = "Person", placeholders.of_person(hit[2]) if self.masks else ""
        self.masker.findings[Finding(kind, " ".join(text.split()), placeholder)] += 1
        return placeholder

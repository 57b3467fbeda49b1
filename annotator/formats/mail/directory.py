"""Who is who in a set of emails, and which of them gives care."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from annotator.formats.mail.headings import QUOTE_MARKS, Heading, heading_at
from annotator.formats.mail.letters import Letter, Party, parties, party
from annotator.formats.mail.quoting import before_history
from annotator.formats.mail.signatures import is_name, signed_name
from annotator.formats.values.people import Person, name_words
from annotator.formats.values.speakers import guess_role

UNKNOWN = "Unknown sender"
HUB_SHARE = 0.7
GREETED = re.compile(
    r"\s*(?i:hi|hello|hey|dear|hiya|good (?:morning|afternoon|evening)|hallo"
    r"|liebe[rs]?|sehr geehrter?|bonjour|ch[eè]re?|salut|hola|querid[oa]|estimad[oa]|beste|hoi|ciao|hej),? +"
    r"((?:[^\W\d][\w'’-]*\.? ?){1,3}?)"
    r" ?(?:[,!:;–—]|- |\.?$)"
)
# Less sure, so only one word counts.
CALLED = re.compile(
    r"\s*(?:(?i:morning|afternoon|evening|thanks|thank you|well done),? +(?=[\w'’-]+(?:[.!]|,?\s*$))"
    r"|(?=\S+,\s*$))([^\W\d][\w'’-]+)"
)
# A person is known by an address, by a name, or by both where several share the address.
Key = tuple[str, str]


class Directory:
    def __init__(self, letters: Sequence[Letter]) -> None:
        self._mentioned = {id(letter): list(_mentioned(letter)) for letter in letters}
        everyone = Counter(each for letter in letters for each in self._parties(letter) if any(each))
        self._shared = _shared_addresses(letter.sender for letter in letters)
        self._addresses: dict[str, set[str]] = defaultdict(set)
        for name, address in everyone:
            if name and address:
                self._addresses[_name_key(name)].add(address)
        names: dict[Key, list[str]] = defaultdict(list)
        senders = [letter.sender for letter in letters]
        for each in dict.fromkeys([*senders, *(each for each, _ in everyone.most_common())]):
            names[self._key(each)] += [each.name] * bool(each.name)
        aliases: dict[Key, list[str]] = defaultdict(list)
        for letter in letters:
            lines = before_history(letter.text[letter.header_length :].strip()).split("\n")
            aliases[self._key(letter.sender)].append(signed_name(lines))
            if len(letter.to) == 1 and not letter.copied:
                aliases[self._key(letter.to[0])].append(_greeted(lines[0]))
        self._people: dict[Key, Person] = {}
        taken = set()
        for key, own in names.items():
            label = own[0] if own else key[0] or UNKNOWN
            label = f"{label} <{key[0]}>"[:150] if label in taken else label
            taken.add(label)
            others = tuple(filter(None, dict.fromkeys(own + aliases[key]))) if any(key) else ()
            self._people[key] = Person(label, " ".join(key).strip() if key[0] else "", others)

    def _parties(self, letter: Letter) -> list[Party]:
        return [letter.sender, *letter.to, *letter.copied, *self._mentioned[id(letter)]]

    def _key(self, who: Party) -> Key:
        name, address = _name_key(who.name), who.address
        if not address and len(known := self._addresses.get(name, set())) == 1:
            (address,) = known
        return (address, "") if address and address not in self._shared else (address, name)

    def person(self, who: Party) -> Person:
        return self._people[self._key(who)]

    def between(self, letter: Letter) -> frozenset[Person]:
        """Its writer and those whom it is addressed to."""
        return frozenset(self.person(each) for each in (letter.sender, *letter.to) if any(each))

    def named_in(self, letters: Iterable[Letter]) -> tuple[Person, ...]:
        """The writers first, so that a name which several people share is taken for theirs."""
        letters = list(letters)
        named = [letter.sender for letter in letters]
        named += [each for letter in letters for each in self._parties(letter) if any(each)]
        return tuple(dict.fromkeys(map(self.person, named)))

    def hub(self, letters: Sequence[Letter]) -> Person | None:
        """The one person who is in nearly every one-to-one email, with several others who write back."""
        pairs = [(each, people) for each in letters if len(people := self.between(each)) == 2]
        ranked = Counter(person for _, people in pairs for person in people).most_common(2)
        if not ranked or ranked[0][1] == ranked[1][1] or ranked[0][1] < HUB_SHARE * len(letters):
            return None
        hub = ranked[0][0]
        writers = {self.person(letter.sender) for letter, people in pairs if hub in people}
        return hub if hub in writers and len(writers) > 2 else None


def stated_role(person: Person) -> str | None:
    """From a name or mailbox such as “Coach Jo” or “nurse@”. A doctor may well be somebody's client."""
    name = re.sub(r"(?i)\b(dr|doctor)\b|@.*", "", person.label)
    return guess_role(name) or guess_role(person.address.partition("@")[0].removeprefix("dr"))


@lru_cache(maxsize=10_000)
def _name_key(name: str) -> str:
    return " ".join(sorted(name_words(name))) or name.casefold()


def _shared_addresses(senders: Iterable[Party]) -> set[str]:
    """Addresses from which people with quite different names write, such as a clinic's."""
    names = defaultdict(list)
    for name, address in set(senders):
        if words := set(name_words(name)):
            names[address].append(words)
    return {address for address, own in names.items() if not set.intersection(*own)}


def _greeted(line: str) -> str:
    match = GREETED.match(line[:200]) or CALLED.match(line[:200])
    return match[1].strip(" .") if match and is_name(match[1].strip(" .")) else ""


def _mentioned(letter: Letter) -> Iterator[Party]:
    """Those named in the headings, greetings and signatures in a letter, also in what it quotes."""
    lines = [
        QUOTE_MARKS.sub("", line, count=1) if ">" in line[:5] else line for line in letter.text.split("\n")
    ]
    start = index = 0
    while index <= len(lines):
        heading = heading_at(lines, index) if index < len(lines) else Heading(index + 1, {})
        if heading is None:
            index += 1
            continue
        own = [line for line in lines[start:index] if line.strip()]
        found = [party(heading.fields.get("from", "")), *parties(heading.fields.get("to", ""))]
        found += [*parties(heading.fields.get("cc", "")), Party(signed_name(own))]
        found += [Party(_greeted(line)) for line in own[:1]]
        yield from filter(any, found)
        start = index = heading.end

"""Numbered stand-ins, such as “Person 3”, that stay the same across a project's imports."""

from collections import Counter
from collections.abc import Callable, Iterable

from annotator.formats.masking.names import Named, name_key

# A keyed hash of what a placeholder stands for, its kind and its number.
Entry = tuple[str, str, int]


def address_key(address: str) -> str:
    """What is hashed for the person who has this address."""
    return f"Person {address}"


def _name_only_key(name: str) -> str:
    return f"Person name {name_key(name)}"


class Placeholders:
    def __init__(self, digest: Callable[[str], str], stored: Iterable[Entry] = ()) -> None:
        self._digest = digest
        self._numbers: dict[str, int] = {}
        self._highest: Counter[str] = Counter()
        self._labels: dict[tuple[str, ...], str] = {}
        self.added: list[Entry] = []
        for key, kind, number in stored:
            self._numbers[key] = number
            self._highest[kind] = max(self._highest[kind], number)
        self._earlier = frozenset(self._numbers)

    def knew(self, name: str) -> bool:
        """Whether an earlier import masked somebody of just this name."""
        return bool(self._earlier) and self._digest(_name_only_key(name)) in self._earlier

    def find_person(self, name_or_address: str) -> str:
        """The label that somebody was given, or "" if they were never masked."""
        typed = name_or_address.lower()
        if "@" not in typed and not name_key(typed):
            return ""
        key = address_key(typed) if "@" in typed else _name_only_key(typed)
        number = self._numbers.get(self._digest(key))
        return f"Person {number}" if number else ""

    def of_thing(self, kind: str, key: str) -> str:
        return self._label(kind, (key,))

    def of_person(self, named: Named) -> str:
        """Two addresses are two people, but a name with no address is whoever first had that name."""
        name, alone = f"name {named.name}", f"alone {named.name}"
        if not named.address:
            return self._label("Person", (name,), (alone,))
        if not named.name:
            return self._label("Person", (named.address,))
        return self._label("Person", (named.address, alone), (name,))

    def _label(self, kind: str, sought: tuple[str, ...], also: tuple[str, ...] = ()) -> str:
        """The label of the first of `sought` that has one. A new label is also kept under `also`."""
        if (kind, *sought) not in self._labels:
            own, *others = (self._digest(f"{kind} {key}") for key in sought)
            number = next((self._numbers[key] for key in (own, *others) if key in self._numbers), None)
            keys = [own]
            if number is None:
                number = self._highest[kind] = self._highest[kind] + 1
                keys += [self._digest(f"{kind} {key}") for key in also]
            for key in keys:
                if key not in self._numbers:
                    self._numbers[key] = number
                    self.added.append((key, kind, number))
            self._labels[kind, *sought] = f"{kind} {number}"
        return self._labels[kind, *sought]

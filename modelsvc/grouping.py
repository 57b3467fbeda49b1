"""Taking a long run of things a group at a time."""

from collections.abc import Callable, Iterable, Iterator
from math import inf
from typing import TypeVar

# Sessions go to the models in groups of about this many characters, so that memory stays bounded.
GROUP_CHARACTERS = 200_000

Item = TypeVar("Item")


def in_groups(
    items: Iterable[Item], size_of: Callable[[Item], int], full: int = GROUP_CHARACTERS, most: float = inf
) -> Iterator[list[Item]]:
    """A group ends once its sizes add up to `full`, or it has `most` items."""
    group, size = [], 0
    for item in items:
        group.append(item)
        size += size_of(item)
        if size >= full or len(group) >= most:
            yield group
            group, size = [], 0
    if group:
        yield group

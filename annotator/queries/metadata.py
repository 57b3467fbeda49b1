"""The metadata of all of a project's sessions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain

import orjson

from annotator.models import Project
from annotator.queries.stored_json import as_text, plain_rows


def by_session(project: Project) -> Iterator[tuple[int, dict[str, str]]]:
    rows = project.sessions.order_by("pk").values_list("pk", as_text("meta")).iterator()
    return ((pk, orjson.loads(meta)) for pk, meta in rows)


def values_in(project: Project) -> dict[str, set[str]]:
    return values_by_field(text for (text,) in plain_rows(project.sessions.values_list(as_text("meta"))))


def values_by_field(stored: Iterable[str]) -> dict[str, set[str]]:
    """From each session's metadata as JSON."""
    found = defaultdict(set)
    for field, value in chain.from_iterable(orjson.loads(text).items() for text in dict.fromkeys(stored)):
        found[field].add(value)
    return found

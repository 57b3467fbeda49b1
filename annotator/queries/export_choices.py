"""What can be asked of an export, and the sessions that pass its filters."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Q

from annotator.formats.errors import quoted
from annotator.models import Project
from annotator.queries import metadata, worklist
from modelsvc.errors import UserError


class Choice(NamedTuple):
    title: str
    description: str


CHOICES = {
    "final": Choice("Final codings", "Adjudicated, or coded once"),
    "all": Choice("Everything", "Every session and every coder"),
    "proposals": Choice("Proposals", "What no coder has checked yet"),
}
STATUSES = {
    "coded": "Coded",
    "double": "Coded twice or more",
    "adjudicated": "Adjudicated",
    "uncoded": "Not coded yet",
}


@dataclass(frozen=True)
class Options:
    status: str = ""
    coders: Sequence[str] = ()
    # Each is “field=value”. A session needs one of the values given for each field.
    meta: Sequence[str] = ()
    sessions: Sequence[str] = ()
    pseudonymise: bool = False
    seed: int = 0


def filters(project: Project, options: Options) -> Iterator[tuple[str, set[int]]]:
    """Why each filter on sessions leaves some out, and those that pass it. A mistyped one is refused."""
    sessions = project.sessions.all()
    if options.sessions:
        named = dict(sessions.filter(name__in=options.sessions).values_list("name", "pk"))
        if unknown := [name for name in options.sessions if name not in named]:
            raise UserError(f"There is no session {quoted(unknown[0])}.")
        yield "not asked for", set(named.values())
    if options.meta:
        wanted = _wanted(project, options.meta)
        yield (
            "with other metadata",
            {
                pk
                for pk, meta in metadata.by_session(project)
                if all(meta.get(field) in values for field, values in wanted.items())
            },
        )
    if options.status:
        conditions = {
            "coded": Q(worklist.coded()),
            "double": Q(pk__in=worklist.double_coded(project).values("pk")),
            "adjudicated": Q(worklist.adjudicated()),
            "uncoded": ~Q(worklist.coded()),
        }
        yield (
            "with another status",
            set(sessions.filter(conditions[options.status]).values_list("pk", flat=True)),
        )


def _wanted(project: Project, pairs: Sequence[str]) -> dict[str, set[str]]:
    known, wanted = metadata.values_in(project), defaultdict(set)
    for pair in pairs:
        field = max((name for name in known if pair.startswith(f"{name}=")), key=len, default=None)
        if field is None:
            raise UserError(
                f"{quoted(pair)} names no metadata field. Write it as field=value. "
                f"The fields are: {', '.join(known) or 'none'}."
            )
        value = pair[len(field) + 1 :]
        if value not in known[field]:
            examples = ", ".join(map(quoted, sorted(known[field])[:5]))
            raise UserError(f"No session has {quoted(value)} as its {quoted(field)}. Some have: {examples}.")
        wanted[field].add(value)
    return wanted

"""The editor shows a merged code as the one that it went into, and sends that. This recovers the choice."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from sys import maxsize

from annotator.models import Coding, Mark, Snapshot
from annotator.queries.codebook import ProjectCodes
from annotator.queries.drafts import starting_point

Marks = Sequence[Mark]


def as_chosen(coding: Coding, index: int, marks: list[Mark]) -> list[Mark]:
    """A message's new marks, each with the code last chosen for its text among those that read the same."""
    merged = ProjectCodes(coding.member.project_id).merged
    edits = coding.edits.filter(target=str(index)).order_by("-pk").values_list("value", flat=True)
    versions = [*edits, starting_point(coding).segments[index]]
    settled = coding.sources if coding.kind == Coding.Kind.ADJUDICATION else []
    sources = Snapshot.objects.filter(pk__in=settled).values_list("segments", flat=True)
    return unmerged(marks, merged, versions, [segments[index] for segments in sources])


def unmerged(
    marks: Marks, merged: Mapping[int, int], versions: Sequence[Marks] = (), sources: Sequence[Marks] = ()
) -> list[Mark]:
    """`versions` are the coding's own, newest first. An adjudication's `sources` count where they concur."""
    found = []
    for mark, end in _with_ends(marks):
        alike = {old for old, new in merged.items() if new == mark["code"]} | {mark["code"]}
        if len(alike) > 1:
            chosen = _choices(versions, alike, mark["start"], end)[:1]
            theirs = chosen or _choices(sources, alike, mark["start"], end)
            if len(set(theirs)) == 1:
                mark = mark | {"code": theirs[0]}
        found.append(mark)
    return found


def _choices(codings: Iterable[Marks], alike: set[int | None], start: int, end: int) -> list[int | None]:
    """From each coding that gave the stretch one of these codes, the one that covers most of it."""
    found = []
    for marks in codings:
        shares = [(min(end, stop) - max(start, m["start"]), m["code"]) for m, stop in _with_ends(marks)]
        if fitting := [(share, code) for share, code in shares if share > 0 and code in alike]:
            found.append(max(fitting)[1])
    return found


def _with_ends(marks: Marks) -> list[tuple[Mark, int]]:
    return [(mark, after["start"]) for mark, after in pairwise([*marks, Mark(start=maxsize, code=None)])]

"""Each session's submitted codings, and which of them is its final one."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from django.db.models import BigIntegerField, Case, Count, Max, OuterRef, Q, Subquery, When
from django.db.models.functions import Coalesce
from django.db.models.lookups import Exact

from annotator.models import Coding
from annotator.queries import corpus

UNCODED = "not coded yet"
UNSETTLED = "coded more than once and not adjudicated"
# In place of a snapshot's id.
SEVERAL = 0
# Plain strings, since looking up a member of an enumeration is slow in a loop over every session.
ADJUDICATION, CODING = Coding.Kind.ADJUDICATION.value, Coding.Kind.CODING.value


class Work(NamedTuple):
    """A submitted coding, without its segments."""

    snapshot: int
    member: int
    kind: str
    has_codes: bool
    imported: bool


def submitted(**snapshot_filters: object) -> dict[int, list[Work]]:
    """By session, in the order in which they were begun. A session with none gives an empty list."""
    snapshots = (
        corpus.current_snapshots(Coding.Kind.values)
        .filter(**snapshot_filters)
        .order_by("coding__session", "coding")
    )
    columns = ("coding__session", "pk", "coding__member", "coding__kind", "has_codes", "coding__imported")
    found = defaultdict(list)
    for row in snapshots.values_list(*columns):
        found[row[0]].append(Work._make(row[1:]))
    return found


def final_snapshot(session: str = "pk") -> Subquery:
    """For annotating: the snapshot of a session's adjudication, or else of its only coding.

    It is SEVERAL if there are more codings and no adjudication, and None if nothing has codes.
    """
    snapshots = corpus.current_snapshots([CODING, ADJUDICATION])
    own = snapshots.filter(coding__session=OuterRef(session), has_codes=True).values("coding__session")
    only = Case(When(Exact(Count("pk"), 1), then=Max("pk")), default=SEVERAL, output_field=BigIntegerField())
    settled = Max("pk", filter=Q(coding__kind=ADJUDICATION))
    return Subquery(
        own.annotate(final=Coalesce(settled, only, output_field=BigIntegerField())).values("final")
    )


def contenders(works: Iterable[Work]) -> list[Work]:
    """A session's adjudication, or else its codings. It has a final coding if there is just one."""
    codings = []
    for work in works:
        if work.has_codes and work.kind == ADJUDICATION:
            return [work]
        if work.has_codes and work.kind == CODING:
            codings.append(work)
    return codings

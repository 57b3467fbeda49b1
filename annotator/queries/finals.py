"""Each session's submitted codings, and which of them is its final one."""

from collections import defaultdict
from typing import NamedTuple

from django.db.models import BigIntegerField, Case, Count, Exists, Max, OuterRef, Q, Subquery, When
from django.db.models.lookups import Exact

from annotator.models import Coding, Project, Snapshot
from annotator.queries import corpus, worklist
from annotator.queries.stored_json import plain_rows

UNCODED = "not coded yet"
UNSETTLED = "coded more than once and not adjudicated"
# In place of a snapshot's id.
SEVERAL = 0


def _contends() -> Q:
    """For filtering current snapshots: a session's adjudication, or else its codings."""
    adjudication = Q(has_codes=True, coding__kind=Coding.Kind.ADJUDICATION)
    settled = Snapshot.all_current().filter(adjudication, coding__session=OuterRef("coding__session"))
    return adjudication | Q(~Exists(settled), has_codes=True, coding__kind=Coding.Kind.CODING)


def final_snapshot() -> Subquery:
    """For annotating sessions: the id of the one snapshot that contends, or SEVERAL, or None."""
    own = Snapshot.all_current().filter(_contends(), coding__session=OuterRef("pk"))
    only = Case(When(Exact(Count("pk"), 1), then=Max("pk")), default=SEVERAL, output_field=BigIntegerField())
    return Subquery(own.values("coding__session").annotate(final=only).values("final"))


class Work(NamedTuple):
    """A submitted coding, without its segments."""

    snapshot: int
    member: int
    kind: str
    imported: bool
    has_unchecked: bool
    # It is its session's final coding, if no other contends.
    contends: bool
    revised: bool


def submitted(project: Project) -> dict[int, list[Work]]:
    """By session, in the order in which they were begun. A session with none gives an empty list."""
    snapshots = corpus.current_snapshots(Coding.Kind.values).filter(coding__session__project=project)
    columns = ("pk", "coding__member", "coding__kind", "coding__imported", "has_unchecked")
    known = snapshots.annotate(contends=_contends(), revised=worklist.edited_since())
    rows = known.values_list("coding", "coding__session", *columns, "contends", "revised")
    found = defaultdict(list)
    for row in sorted(plain_rows(rows)):
        found[row[1]].append(Work._make(row[2:]))
    return found

"""Keeping track of who may have seen whose codes. `access.unblinded_by` has the rule."""

from collections.abc import Set

from django.db import connection, transaction
from django.db.models import QuerySet, Value

from annotator import access
from annotator.models import Coding, Member, Unblinding
from annotator.queries.stored_json import plain_rows


def record(member: Member, shown: QuerySet[Coding], left_out: Set[int] = frozenset()) -> None:
    """Call when the member is given anything that draws on those of the codings that they may see.

    A page that worked out the sessions to leave out can name them, which spares doing so again.
    """
    if left_out:
        unseen = access.unseen(member, shown.filter(member__project=member.project_id))
        if all(pk in left_out for (pk,) in plain_rows(unseen.values_list("session"))):
            return
    sessions = access.unblinded_by(member, shown).values_list("session", Value(member.pk))
    # Mostly there is nothing new, and then a page need not wait for its turn to write.
    if not sessions.exists():
        return
    # Plain SQL, since the first look at a large project adds a row for each of its sessions.
    select, parameters = sessions.distinct().query.sql_with_params()
    with transaction.atomic(), connection.cursor() as cursor:
        member.project.lock()
        cursor.execute(
            f"INSERT INTO {Unblinding._meta.db_table} (session_id, member_id) {select}", parameters
        )

"""A coding as it stands: its starting point with the latest edit of each target laid over it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Max, prefetch_related_objects

from annotator.models import Coding, Edit, Mark


@dataclass
class Draft:
    segments: list[list[Mark]]
    memo: str = ""
    ratings: dict[str, int] = field(default_factory=dict)
    # The key of each edited target's latest edit.
    heads: dict[str, str] = field(default_factory=dict)
    last_edit: int = 0

    def get(self, target: str) -> Any:
        return self.segments[int(target)] if target.isdigit() else getattr(self, target)

    def set(self, target: str, value: Any) -> None:
        if target.isdigit():
            self.segments[int(target)] = value
        else:
            setattr(self, target, value)


def starting_point(coding: Coding) -> Draft:
    if coding.start is not None:
        return Draft(list(coding.start), ratings=coding.start_ratings)
    if coding.proposal:
        return Draft(list(coding.proposal.segments))
    first = coding.snapshots.earliest("pk")
    return Draft(first.segments, first.memo, first.ratings)


def current_draft(coding: Coding) -> Draft:
    return current_drafts([coding])[coding.pk]


def current_drafts(codings: Sequence[Coding]) -> dict[int, Draft]:
    prefetch_related_objects([coding for coding in codings if coding.start is None], "proposal")
    drafts = {coding.pk: starting_point(coding) for coding in codings}
    edits = Edit.objects.filter(coding__in=drafts).values("coding", "target")
    latest = Edit.objects.filter(pk__in=edits.annotate(last=Max("pk")).values("last"))
    for coding, pk, key, target, value in latest.values_list("coding", "pk", "key", "target", "value"):
        draft = drafts[coding]
        draft.set(target, value)
        draft.heads[target] = str(key)
        draft.last_edit = max(draft.last_edit, pk)
    return drafts

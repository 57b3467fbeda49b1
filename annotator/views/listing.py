"""The one way in which a list is filtered, sorted and paged.

A view puts `listing(...)` in its context. Its template includes parts/filters.html and parts/pager.html, and
writes each of the `orders` as a `sort_heading`. A list that is shown at another address, in answer to a form,
adds its own as `list_path`. One far down its page names its heading's id as `list_id`, to stay in view.
"""

from collections.abc import Mapping
from operator import attrgetter, itemgetter
from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.db.models import F, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from annotator.queries.stored_json import plain_rows

PAGE_SIZE = 50
# For rows that are passages to read.
EXAMPLES_A_PAGE = 15


class Filters(forms.Form):
    """Every field is optional."""

    # A shorter list is quicker to read than to filter.
    offered_from = 1

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request.GET)
        for field in self.fields.values():
            field.required = False

    @property
    def kept(self) -> list[tuple[str, str]]:
        """The rest of the address, such as the order, which outlasts a change of filter."""
        return [(name, self.data[name]) for name in self.data if name not in (*self.fields, "page")]

    def offer(self, name: str, choices: Any) -> None:
        self.fields[name].choices = [("", "Any"), *choices]  # type: ignore[attr-defined]

    def narrowed(self, rows: Any, asked: dict[str, Any]) -> Any:
        raise NotImplementedError


def words_field(label: str) -> forms.CharField:
    return forms.CharField(label=label, max_length=200, widget=forms.SearchInput)


def any_of(choices: Any, label: str | None = None) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, choices=[("", "Any"), *choices])


def any_id() -> forms.TypedChoiceField:
    """Its choices are given with `Filters.offer`."""
    return forms.TypedChoiceField(coerce=int, empty_value=None)


class NameFilter(Filters):
    offered_from = 11

    name = words_field("Name")

    def __init__(self, request: HttpRequest, column: str = "name") -> None:
        super().__init__(request)
        self.column = column

    def narrowed(self, rows: Any, asked: dict[str, Any]) -> Any:
        if isinstance(rows, QuerySet):
            return rows.filter(**{f"{self.column}__icontains": asked["name"]})
        name_of = attrgetter(self.column.replace("__", "."))
        return [row for row in rows if asked["name"].casefold() in name_of(row).casefold()]


def listing(
    request: HttpRequest,
    rows: Any,
    filters: Filters | None = None,
    orders: Mapping[str, Any] | None = None,
    size: int | None = None,
    dear_to_find: bool = False,
) -> dict[str, Any]:
    """`rows` is a QuerySet, a list or anything else that slices, in its usual order, which also settles ties.

    An order is a QuerySet's column or expression, or a list's sort key. Rows that lack the value come last.
    With `dear_to_find`, the database works a QuerySet out once, and not for the count and the page apart.
    """
    if filters is not None:
        rows = filters.narrowed(rows, filters.cleaned_data) if filters.is_valid() else []
    asked = request.GET.get("order", "")
    if (order := (orders or {}).get(asked.removeprefix("-"))) is not None:
        rows = _sorted(rows, order, backwards=asked.startswith("-"))
    if dear_to_find and isinstance(rows, QuerySet):
        rows = _ByIds(rows)
    return {"shown": Paginator(rows, size or PAGE_SIZE).get_page(request.GET.get("page")), "filters": filters}


class _ByIds:
    def __init__(self, rows: QuerySet[Any]) -> None:
        self.model, self.ids = rows.model, plain_rows(rows.values_list("pk"))

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, wanted: slice) -> list[Any]:
        ids = [pk for (pk,) in self.ids[wanted]]
        found = self.model.objects.in_bulk(ids)
        return [found[pk] for pk in ids if pk in found]


def _sorted(rows: Any, order: Any, backwards: bool) -> Any:
    if isinstance(rows, QuerySet):
        column = F(order) if isinstance(order, str) else order
        return rows.order_by(
            (column.desc if backwards else column.asc)(nulls_last=True), *rows.query.order_by
        )
    keyed = [(order(row), row) for row in rows]
    valued = sorted((pair for pair in keyed if pair[0] is not None), key=itemgetter(0), reverse=backwards)
    return [row for _, row in valued] + [row for key, row in keyed if key is None]


def back_to_list(request: HttpRequest, name: str, *args: object) -> HttpResponse:
    """To the page, order and filters that the request carried along in its address."""
    return redirect(reverse(name, args=args, query=request.GET))

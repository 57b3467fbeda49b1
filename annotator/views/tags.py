"""Template tags and filters, available in every template."""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from math import ceil
from typing import Any

from django import template
from django.conf import settings
from django.core.paginator import Page
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from annotator.models import Code
from annotator.queries.jobs import unserved_queues

EXCERPT = 360

register = template.Library()

register.simple_tag(unserved_queues)


@register.simple_tag(takes_context=True)
def project_url(context: Any, name: str, *args: object) -> str:
    return reverse(name, args=[context["project"].pk, *args])


@register.simple_tag(takes_context=True)
def nav_link(context: Any, name: str, label: str) -> SafeString:
    """Marked as current on its own page and on those below it."""
    url, path = project_url(context, name), context["request"].path
    return _menu_link(url, label, path == url or (name != "project" and path.startswith(url)))


@register.simple_tag(takes_context=True)
def site_link(context: Any, name: str, label: str) -> SafeString:
    return _menu_link(reverse(name), label, context["request"].path.startswith(reverse(name)))


def _menu_link(url: str, label: str, current: bool) -> SafeString:
    return format_html('<a href="{}" aria-current="{}">{}</a>', url, "page" if current else "false", label)


@register.simple_tag
def sign_in_rules() -> dict[str, object]:
    provider = settings.OIDC_NAME if settings.OIDC_PROVIDER else ""
    return {"provider": provider, "two_factor_required": settings.REQUIRE_TWO_FACTOR}


@register.inclusion_tag("parts/sort_heading.html", takes_context=True)
def sort_heading(context: Any, key: str, label: str, style: str = "") -> dict[str, Any]:
    order = context["request"].GET.get("order", "")
    direction = {key: "ascending", f"-{key}": "descending"}.get(order)
    following = f"-{key}" if order == key else key
    return {
        "request": context["request"],
        "list_path": context.get("list_path", ""),
        "list_id": context.get("list_id", ""),
        "label": label,
        "style": style,
        "direction": direction,
        "order": following,
    }


@register.filter
def fragment(element_id: str) -> str:
    return f"#{element_id}" if element_id else ""


@register.filter
def page_numbers(shown: Page) -> Iterable[int | str]:
    return shown.paginator.get_elided_page_range(shown.number, on_each_side=1, on_ends=1)


@register.simple_tag
def code_chip(code: Code) -> SafeString:
    # An SVG attribute, because the content security policy forbids style attributes.
    dot = '<svg viewBox="0 0 2 2" aria-hidden="true"><circle cx="1" cy="1" r="1" fill="{}"/></svg>'
    return format_html(f'<span class="chip">{dot}{{}}</span>', code.colour, code.code)


@register.simple_tag
def code_score_tables(scores: Any, names: Mapping[str, str]) -> dict[str, Any]:
    """A tagger's scores as table rows. A confusion cell's heat is its share of the row, from 0 to 3."""
    matrix = zip(scores["confusion"]["codes"], scores["confusion"]["counts"], strict=True)
    commonest = sorted(scores["per_code"].items(), key=lambda pair: -pair[1]["support"])
    return {
        "per_code": [(code, names.get(code, ""), own) for code, own in commonest],
        "confusion": [(code, [(n, ceil(3 * n / sum(row))) for n in row]) for code, row in matrix if any(row)],
    }


def _term_pattern(terms: Sequence[str]) -> re.Pattern[str]:
    options = (r"\s+".join(map(re.escape, term.split())).replace("'", "['’]") for term in terms)
    return re.compile(f"({'|'.join(options) or '(?!)'})", re.IGNORECASE)


@register.filter
def excerpt(text: str, terms: Sequence[str]) -> str:
    """The part of a long text around the first of the terms."""
    found = _term_pattern(terms).search(text)
    start = max(0, found.start() - EXCERPT // 3) if found and len(text) > EXCERPT else 0
    shown = text[start : start + EXCERPT]
    if start > 0:
        shown = re.sub(r"^\S{0,20}", "…", shown)
    return re.sub(r"\S{0,20}$", "…", shown, count=1) if start + EXCERPT < len(text) else shown


@register.filter
def highlight(text: str, terms: Sequence[str]) -> SafeString:
    pieces = _term_pattern(terms).split(text)
    marked = (format_html("<mark>{}</mark>", piece) if n % 2 else piece for n, piece in enumerate(pieces))
    return format_html_join("", "{}", ([piece] for piece in marked))


@register.filter
def score(value: float | None) -> str:
    return f"{value:z.2f}".replace("-", "−") if isinstance(value, float | int) else "–"


@register.filter
def sent_date(sent: str) -> str:
    """As the sender's clock showed it."""
    try:
        return (
            datetime.fromisoformat(sent)
            .strftime("%d %b %Y, %H:%M" if len(sent) > 10 else "%d %b %Y")
            .lstrip("0")
        )
    except ValueError:
        return sent


@register.filter
def clock(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"


@register.filter
def roughly(seconds: float) -> str:
    if seconds < 55:
        return f"{max(5, round(seconds / 5) * 5)} seconds"
    if seconds < 90:
        return "a minute"
    return f"{seconds / 60:.0f} minutes" if seconds < 2 * 3600 else f"{seconds / 3600:.0f} hours"

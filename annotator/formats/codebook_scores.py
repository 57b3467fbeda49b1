"""The rows of a codebook's CSV that hold groups of codes and scores. They fill `calculation`."""

import math
import re
from collections.abc import Collection, Iterator, Mapping

from annotator.formats import limits
from annotator.formats.errors import Invalid, quoted
from annotator.formats.tables.spreadsheet import yes_or_no
from annotator.formats.validity import check_name
from modelsvc.analysis.scheme import CALCULATIONS, PER_VOLLEY, Group, Score, Terms, check_score
from modelsvc.errors import UserError

COLUMNS = ["calculation", "of", "out_of", "fair", "good", "per_volley", "in_sequences"]
GROUP = "group"
# Sets a group apart from a code of the same name.
GROUP_PREFIX = "group: "


def group_row(group: Group) -> dict[str, object]:
    return {
        "code": group.name,
        "calculation": GROUP,
        "of": "\n".join(group.codes),
        "per_volley": group.per_volley,
        "in_sequences": "yes" if group.in_sequences else "",
    }


def score_row(score: Score) -> dict[str, object]:
    def listed(terms: Terms) -> str:
        return "\n".join((*(GROUP_PREFIX + name for name in terms.groups), *terms.codes, *terms.scales))

    return {
        "code": score.name,
        "name": score.title,
        "role": score.role,
        "definition": score.description,
        "calculation": score.calculation,
        "of": listed(score.of),
        "out_of": listed(score.out_of),
        "fair": score.fair,
        "good": score.good,
    }


def is_group(row: Mapping[str, str]) -> bool:
    return row["calculation"].casefold() == GROUP


def read_group(row: Mapping[str, str], codes: Collection[str]) -> Group:
    per_volley = row["per_volley"].casefold()
    if per_volley not in PER_VOLLEY:
        raise Invalid(f"The column “per_volley” holds {quoted(per_volley)}. Write each or one, or nothing.")
    members = tuple(dict.fromkeys(_names(row["of"], codes)))
    return Group(row["code"], members, per_volley, yes_or_no("in_sequences", row["in_sequences"]))


def read_score(
    row: Mapping[str, str],
    role: str,
    codes: Collection[str],
    groups: Collection[str],
    scales: Collection[str],
) -> Score:
    calculation, title = row["calculation"].casefold(), row["name"] or row["code"]
    if calculation not in CALCULATIONS:
        choices = ", ".join([GROUP, *CALCULATIONS])
        raise Invalid(f"The calculation {quoted(row['calculation'])} is unknown. Write one of: {choices}.")
    check_name("A score's name", title, limits.CODE_CHARACTERS)
    spelt = {prefix + name: name for prefix in ("", GROUP_PREFIX) for name in groups}

    def terms(cell: str) -> Terms:
        if calculation == "rating":
            return Terms(scales=tuple(dict.fromkeys(_names(cell, scales))))
        names = list(_names(cell, {*codes, *spelt}))
        return Terms(
            tuple(dict.fromkeys(name for name in names if name in codes)),
            tuple(dict.fromkeys(spelt[name] for name in names if name not in codes)),
        )

    fair, good = (_threshold(column, row[column]) for column in ("fair", "good"))
    score = Score(
        row["code"],
        title,
        calculation,
        terms(row["of"]),
        terms(row["out_of"]),
        role,
        fair,
        good,
        row["definition"],
    )
    try:
        check_score(score)
    except UserError as problem:
        raise Invalid(str(problem)) from None
    return score


def _names(cell: str, known: Collection[str]) -> Iterator[str]:
    """One on each line or, as people type them, with commas, semicolons or plus signs between."""
    for line in map(str.strip, cell.split("\n")):
        for name in [line] if line in known else filter(None, map(str.strip, re.split(r"[,;]|\s\+\s", line))):
            if name not in known:
                raise Invalid(
                    f"{quoted(name)} cannot be counted here. Check its spelling against its own row."
                )
            yield name


def _threshold(column: str, cell: str) -> float | None:
    if not cell:
        return None
    try:
        if math.isfinite(number := float(cell.rstrip("% ").replace(",", "."))):
            return number
    except ValueError:
        pass
    raise Invalid(f"The column {quoted(column)} holds {quoted(cell)}. It must be a number.")

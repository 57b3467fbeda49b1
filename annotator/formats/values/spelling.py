"""Values that were typed by hand, where “COACH”, “coach” and “Coach.” are the same."""

import unicodedata
from collections import Counter
from collections.abc import Iterable

DASHES = str.maketrans("−–‑‐", "----")


def folded(value: str) -> str:
    """What is left when case, spacing, kind of dash and a closing full stop are set aside."""
    return " ".join(unicodedata.normalize("NFKC", value).casefold().translate(DASHES).split()).rstrip(".")


def usual_spellings(values: Iterable[str], known: Iterable[str] = ()) -> dict[str, str]:
    """For each value, the known spelling if there is one, and otherwise its commonest."""
    exact = {value: value for value in known}
    usual = {folded(value): value for value in exact}
    counted = Counter(values).most_common()
    return {value: usual.setdefault(folded(value) or value, value) for value, _ in counted} | exact

"""How a score is shown, for the study or for one session."""

from collections import Counter
from collections.abc import Sequence
from statistics import mode
from typing import Any

from modelsvc.analysis import wording
from modelsvc.analysis.scheme import Scheme, Score

TONES = {"good": "good", "fair": "", "short of fair": "warn"}


def card(score: Score, value: float | None, **more: Any) -> dict[str, Any]:
    band = score.band(value)
    shown = {"score": score, "has_value": value is not None, "value": score.shown(value), "band": band}
    return shown | {"tone": TONES.get(band)} | more


def remarks(scheme: Scheme) -> list[str]:
    has_thresholds = any(score.fair is not None for score in scheme.scores)
    return [wording.THRESHOLDS] * has_thresholds + [wording.VOLLEYS] * bool(scheme.volley_places)


def study_card(score: Score, values: Sequence[float | None], reasons: list[str | None]) -> dict[str, Any]:
    """It shows bands if the score has thresholds, and a reason if no session has the score."""
    value, sessions = wording.typical(values)
    bands = Counter(map(score.band, values)) if score.thresholds else {}
    reason = mode(reasons) if reasons and not sessions else None
    return card(score, value, sessions=sessions, bands=bands, reason=reason)

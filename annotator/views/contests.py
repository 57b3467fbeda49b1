"""`auto`'s comparisons, laid out for the page."""

from collections.abc import Mapping
from typing import Any

# A code's F1 must differ by this much, on this many segments, to be named as a reason.
CLEAR_GAIN, FEWEST_SEGMENTS = 0.03, 5
REASONS = 3


def laid_out(contests: Mapping[str, Any], names: Mapping[str, str]) -> list[dict[str, Any]]:
    return [_contest(task, contests[task], names) for task in ("tagger", "segmenter") if task in contests]


def _contest(task: str, contest: Mapping[str, Any], names: Mapping[str, str]) -> dict[str, Any]:
    winner, *others = entrants = contest["entrants"]
    # A newcomer had the present model to beat. If that stays, it is measured against its nearest rival.
    rival = next((other for other in others if other["present"]), others[0] if others else None)
    codes = (
        _per_code(entrants, rival, names) if task == "tagger" and rival and winner["scores"]["codes"] else []
    )
    clear = [row for row in codes if abs(row["gain"]) >= CLEAR_GAIN and row["support"] >= FEWEST_SEGMENTS]
    clear.sort(key=lambda row: -abs(row["gain"]) * row["support"])
    return {
        **contest,
        "task": task,
        "winner": winner,
        "rival": rival,
        "is_tie": rival and rival["scores"]["corrections_per_100"] == winner["scores"]["corrections_per_100"],
        "codes": codes,
        "better": [row for row in clear if row["gain"] > 0][:REASONS],
        "worse": [row for row in clear if row["gain"] < 0][:REASONS],
    }


def _per_code(entrants: list[Any], rival: Any, names: Mapping[str, str]) -> list[dict[str, Any]]:
    def f1(entrant: Any, code: str) -> float:
        return float(entrant["scores"]["codes"]["per_code"].get(code, {}).get("f1", 0))

    winner = entrants[0]
    rows = [
        {
            "code": code,
            "name": names.get(code, ""),
            "support": own["support"],
            "f1s": [f1(entrant, code) for entrant in entrants],
            "gain": round(f1(winner, code) - f1(rival, code), 2),
        }
        for code, own in winner["scores"]["codes"]["per_code"].items()
        if own["support"]
    ]
    return sorted(rows, key=lambda row: -row["support"])

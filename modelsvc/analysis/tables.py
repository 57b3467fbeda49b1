"""The analyses as tables of plain numbers, for downloads."""

from collections.abc import Iterable, Mapping
from typing import Any

from modelsvc.analysis.scheme import Scheme
from modelsvc.analysis.sequences import Sequences
from modelsvc.analysis.session_report import SessionReport
from modelsvc.analysis.shapes import FAMILIES, Comparison
from modelsvc.analysis.summary import Summary

# Rows of cells by heading. None is an empty cell.
Rows = list[dict[str, Any]]


def session_cells(summary: Summary, codes: Iterable[str]) -> dict[str, Any]:
    return (
        {f"score:{name}": value for name, value in summary["scores"].items()}
        | {f"count:{code}": summary["counts"].get(code, 0) for code in codes}
        | {f"talk:{name.rstrip(':')}": value for name, value in sorted(summary["talk"].items())}
    )


def session_tables(
    report: SessionReport, summary: Summary, scheme: Scheme, names: Mapping[str, str]
) -> dict[str, Rows]:
    return {
        "scores": [
            {
                "score": score.title,
                "value": (value := summary["scores"][score.name]),
                "band": score.band(value),
                "fair": score.fair,
                "good": score.good,
                "formula": score.formula,
                "reason": summary["reasons"].get(score.name),
            }
            for score in scheme.scores
        ],
        "counts": [
            {
                "speaker": speaker.name,
                "code": use.code,
                "name": names[use.code],
                "count": use.count,
                "segments": len(use.stretches),
                "share": use.share,
            }
            for speaker in report.speakers
            for use in speaker.uses
        ],
        "talk": [
            {"speaker": s.name, "role": s.role, "words": s.words, "share": s.share} for s in report.speakers
        ],
    }


def sequence_tables(found: Sequences) -> dict[str, Rows]:
    return {
        "transitions": [
            {
                "first": cell.given,
                "then": cell.target,
                "count": cell.count,
                "probability": cell.probability,
                "probability_otherwise": cell.otherwise,
                "expected": cell.expected,
                "adjusted_residual": cell.residual,
                "within_session_residual": cell.within_residual,
                "odds_ratio": cell.odds_ratio,
                "odds_ratio_low": cell.low,
                "odds_ratio_high": cell.high,
                "yules_q": cell.yules_q,
                "p": cell.p,
                "p_holm": cell.corrected_p,
                "sparse": "yes" if cell.sparse else "no",
            }
            for cell in found.cells
        ]
    }


def comparison_tables(result: Comparison) -> dict[str, Rows]:
    return {
        "classifiers": [
            {
                "features": model["title"],
                "group": group["name"],
                "sessions": len(group["sessions"]),
                "participants": group["participants"],
                **own,
                "accuracy": model["accuracy"],
                "balanced_accuracy": model["balanced_accuracy"],
                "auc": model["auc"],
                "p_value": result["p_value"] if model is result["models"][-1] else None,
            }
            for model in result["models"]
            for group, own in zip(result["groups"], model["classes"], strict=True)
        ],
        "effects": [
            {
                "feature": effect["feature"],
                "kind": FAMILIES[effect["family"]],
                "group": effect["group"],
                "mean": effect["mean"],
                "mean_of_others": effect["others"],
                "hedges_g": effect["g"],
                "low": effect["low"],
                "high": effect["high"],
            }
            for effect in result["effects"]
        ],
    }

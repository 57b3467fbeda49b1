"""The analyses in plain words."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import median

from modelsvc.agreement.wording import count
from modelsvc.analysis.scheme import Scheme
from modelsvc.analysis.sequences import LEVEL, SPARSE_BELOW, Sequences
from modelsvc.analysis.shapes import Comparison
from modelsvc.analysis.summary import Summary

NOT_A_DIAGNOSIS = (
    "This is a research result about groups of sessions. It is not a diagnosis, and says nothing about any "
    "one person."
)
THRESHOLDS = "The thresholds for fair and good are expert opinion. They are not validated norms."
VOLLEYS = "Codes are counted by volley: one that is repeated within an uninterrupted turn counts once."
TALK = {
    "talk_share": "share of the words",
    "turn_length": "normalised turn length",
    "turn_words": "words per turn",
    "words_per_minute": "words per minute",
    "switches_per_minute": "turn switches per minute",
    "overlaps_per_minute": "overlaps per minute",
}


@dataclass(frozen=True)
class Basis:
    """Which sessions a result rests on."""

    used: int
    # How many of those have only a model's proposals.
    proposed: int
    left_out: Mapping[str, int]

    @property
    def sentence(self) -> str:
        reasons = "; ".join(f"{number:,} {reason}" for reason, number in self.left_out.items() if number)
        return f"Uses {count(self.used, 'session')}. " + (
            f"Left out: {reasons}." if reasons else "None left out."
        )

    @property
    def label(self) -> str:
        """Goes on every page, table and chart that proposals have a part in."""
        if not self.proposed:
            return ""
        where = f" for {self.proposed:,} of {self.used:,} sessions" if self.used > 1 else ""
        return f"Uses a model’s proposals{where}. No coder has checked them."


def talk_title(key: str) -> str:
    measure, _, side = key.partition(":")
    return f"{side.title()}: {TALK[measure]}" if side else TALK[measure].capitalize()


def p_value(p: float | None) -> str:
    return "–" if p is None else "< 0.001" if p < 0.001 else f"{p:.3f}"


def verdict(result: Comparison) -> str:
    if result["p_value"] >= LEVEL or result["auc"] <= 0.5:
        return "The codes do not tell these groups apart better than chance could"
    how = "well" if result["auc"] >= 0.85 else "fairly well" if result["auc"] >= 0.7 else "only a little"
    return f"The codes tell these groups apart {how}"


def folding(result: Comparison, participant: str) -> str:
    if participant:
        return f"Sessions with the same “{participant}” were kept together, in training and in shuffling."
    if any(group["participants"] < len(group["sessions"]) for group in result["groups"]):
        return "Sessions whose client has the same name were kept together, in training and in shuffling."
    return "No two sessions of a group name the same client, so each was taken for a different person."


def comparison_lines(result: Comparison, participant: str) -> list[str]:
    return [
        f"{verdict(result)}: p = {p_value(result['p_value'])}.",
        *(
            f"  {m['title']:<36}balanced accuracy {m['balanced_accuracy']:.2f}  AUC {m['auc']:.2f}"
            for m in result["models"]
        ),
        folding(result, participant),
        *result["notes"],
        NOT_A_DIAGNOSIS,
    ]


def typical(values: Iterable[float | None]) -> tuple[float | None, int]:
    """A score's median, and how many sessions have the score."""
    found = [value for value in values if value is not None]
    return median(found) if found else None, len(found)


def overview(scheme: Scheme, summaries: Sequence[Summary]) -> list[str]:
    counts: Counter[str] = Counter()
    for summary in summaries:
        counts.update(summary["counts"])
    lines = [f"Codes: {', '.join(f'{code} {n:,}' for code, n in counts.most_common()) or 'none'}."]
    for score in scheme.scores:
        value, sessions = typical(summary["scores"][score.name] for summary in summaries)
        lines.append(f"{score.title}: median {score.shown(value)} over {count(sessions, 'session')}.")
    return lines


def sequence_methods(found: Sequences) -> str:
    return (
        f"{count(found.total, 'pair')} of coded segments, pooled but never across sessions. A segment that a "
        "coder linked to an earlier one follows that one. Each cell is tested against the rest of the table, "
        "less any rows that the speakers’ roles keep apart from it, by its adjusted residual. A cell is "
        f"sparse if its two-by-two table has an expected count below {SPARSE_BELOW}, and then takes Fisher’s "
        "exact test. Each is also tested within sessions, by the Cochran–Mantel–Haenszel test with a stratum "
        "for each session and pair of roles. Its p-value is the larger of the two, or 1 if they point "
        f"opposite ways, with Holm’s correction for {count(found.tests, 'test')}. Odds ratios are of the "
        "pooled table, with 95% intervals, and 0.5 is added to each count if one is 0."
    )


def comparison_methods(result: Comparison) -> str:
    return (
        f"A linear support vector machine with balanced class weights, under {result['folds']}-fold "
        f"cross-validation by participant, averaged over {result['repeats']} repeats. Gaps were filled, and "
        "features scaled and selected, inside each training fold. The p-value compares the AUC with all "
        f"features against {result['permutations']} shuffles of the groups. Effect sizes are Hedges’ g "
        "over participants’ means, and their intervals are not corrected for the number of features. The "
        "features follow Nasreen, Hough and Purver."
    )

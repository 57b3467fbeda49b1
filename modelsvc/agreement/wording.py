"""The report in words: a plain summary, and a paragraph for a paper's methods."""

import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from modelsvc.agreement.shapes import (
    FEW_SESSIONS,
    CodeFigures,
    Coefficients,
    Figures,
    IccRow,
    Report,
    Statistic,
)

SPEAKERS = {"provider": "Provider", "client": "Client", "other": "Other speaker"}
LANDIS_KOCH = ((0.8, "almost perfect"), (0.6, "substantial"), (0.4, "moderate"), (0.2, "fair"), (0, "slight"))
BASES = {"unassisted": "Unassisted", "assisted": "Assisted", "all": "All codings"}


def number(value: float) -> str:
    return f"{value:z.2f}".replace("-", "−")


def percent(share: float) -> str:
    """Never rounds up to all, or down to none."""
    return f"{min(max(share, 0.01), 0.99) if 1e-9 < share < 1 - 1e-9 else share:z.0%}"


def count(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def interval(statistic: Statistic, show: Callable[[float], str] = number) -> str:
    """Empty if there is none, or if every resample gave the same value, which shows nothing."""
    low, high = statistic["low"], statistic["high"]
    if low is None or high is None or high - low < 1e-9 or number(low) == number(high) == number(0):
        return ""
    return f"{show(low)} to {show(high)}"


def shown(statistic: Statistic) -> str:
    return "" if statistic["value"] is None else number(statistic["value"])


def footnote(statistic: Statistic) -> str:
    if statistic["value"] is None:
        return statistic["reason"]
    if not interval(statistic):
        return "There is too little data, or too little variation, for an interval."
    return _few_sessions(statistic)


def _few_sessions(statistic: Statistic) -> str:
    resampled = statistic.get("resampled", "sessions")
    if resampled == FEW_SESSIONS:
        return "Under five sessions say little about how sessions differ, so the interval is wide."
    if resampled != "sessions":
        return (
            "From one session, the interval is for more talk like that session’s, and not for other sessions."
        )
    return ""


def cited(statistic: Statistic) -> str:
    if statistic["value"] is None:
        return "undefined"
    return number(statistic["value"]) + (f" (95% CI {span})" if (span := interval(statistic)) else "")


def band(kappa: float) -> str:
    return next((name for floor, name in LANDIS_KOCH if round(kappa, 2) > floor), "no better than chance")


def bases(report: Report) -> dict[str, Figures]:
    """The sets of codings that can be reported on, with the one to trust most first."""
    found = {"unassisted": report["unassisted"], "all": report, "assisted": report["assisted"]}
    if report["assisted_codings"] in (0, report["codings"]):
        return {"all": report}
    return {name: figures for name, figures in found.items() if figures and figures["sessions"]}


def main_kappa(figures: Figures, among: Coefficients) -> tuple[str, Statistic]:
    if len(figures["coders"]) > 2:
        return "Fleiss’ κ", among["fleiss_kappa"]
    return "Cohen’s κ", among["cohen_kappa"]


def coded_roles(figures: Figures) -> list[str]:
    """The roles that have codes, if there are several to tell apart."""
    roles = [r for r in SPEAKERS if r in figures["roles"] and figures["roles"][r]["coverage"]["units"]]
    return roles if len(roles) > 1 else []


def code_groups(figures: Figures) -> dict[str, CodeFigures]:
    by_role = {f"{SPEAKERS[role]} codes": figures["roles"][role] for role in coded_roles(figures)}
    return by_role or {"Codes": figures["codes"]}


@dataclass(frozen=True)
class Headline:
    title: str
    measure: str
    statistic: Statistic
    band: str
    sentence: str

    @property
    def value(self) -> str:
        return shown(self.statistic)

    @property
    def interval(self) -> str:
        return interval(self.statistic)

    @property
    def tone(self) -> str:
        return {"almost perfect": "good", "substantial": "good", "moderate": "warn"}.get(self.band, "bad")


def headlines(figures: Figures) -> list[Headline]:
    found = []
    for title, group in code_groups(figures).items():
        measure, kappa = main_kappa(figures, group)
        if kappa["value"] is None:
            found.append(Headline(title, measure, kappa, "", kappa["reason"]))
        else:
            same, coverage = percent(group["percent_agreement"]["value"] or 0), group["coverage"]
            units = count(coverage["units"], coverage["unit"])
            sentence = f"Two coders chose the same code {same} of the time, over {units}."
            found.append(Headline(title, measure, kappa, band(kappa["value"]), sentence))
    f1 = figures["boundaries"]["f1"]
    if f1["value"] is None:
        sentence = f1["reason"]
    else:
        sentence = (
            f"Where one coder split a message, another split it too {percent(f1['value'])} of the time."
        )
    return [*found, Headline("Boundaries", "F1", f1, "", sentence)]


def cautions(report: Report, basis: str) -> list[str]:
    """What a reader should know before quoting the figures."""
    figures, found = bases(report)[basis], []
    if basis != "unassisted" and report["assisted_codings"]:
        found.append(
            f"{_assistance(report, basis)} Coders who see the same proposals agree more than they would "
            "alone, so these figures are likely to be too high."
        )
    found += _independence(report)
    if (main := _main_interval(figures)).get("resampled") != "sessions":
        more = "Have at least five sessions coded twice: an admin sets the sample's share in Settings."
        found.append(f"{_few_sessions(main)} {more}".strip())
    if figures["words_coded_once"]:
        found.append(
            f"Only one coder gave a code to {count(figures['words_coded_once'], 'word')} of these sessions. "
            "That text counts for boundaries and unitizing alpha, but its codes cannot be compared."
        )
    if figures["boundaries"]["identical"] and figures["boundaries"]["f1"]["value"] is not None:
        found.append(
            "Every coder has exactly the same boundaries. If they all started from one parse or proposal, "
            "the boundary figures say nothing about their reliability."
        )
    return found


def _independence(report: Report) -> list[str]:
    found = []
    if revised := report.get("revised"):
        found.append(
            f"Changes made to {count(revised, 'coding')} after coders could compare were not counted."
        )
    if swayed := report.get("not_independent"):
        found.append(f"The figures leave out {count(swayed, 'coding')} whose coder may have seen another.")
    return [" ".join(found)] if found else []


def _assistance(report: Report, basis: str) -> str:
    if basis == "unassisted" or not report["assisted_codings"]:
        return "None of these codings began from a model’s proposals."
    if basis == "assisted" or report["assisted_codings"] == report["codings"]:
        return "All of these codings began from a model’s proposals."
    assisted = report["assisted_codings"]
    return f"Of these {report['codings']:,} codings, {assisted:,} began from a model’s proposals."


def summary(report: Report) -> str:
    """The top of the report as plain text."""
    basis, figures = next(iter(bases(report).items()))
    if not figures["sessions"]:
        return " ".join([figures["codes"]["cohen_kappa"]["reason"], *_independence(report)])
    lines = [
        f"{len(figures['coders'])} coders, {count(figures['sessions'], 'session')} coded more than once."
    ]
    if basis == "unassisted":
        lines.append("Assisted codings are left out of this summary.")
    for headline in headlines(figures):
        label = f", {headline.band}" if headline.band else ""
        lines += ["", f"{headline.title}: {headline.measure} {cited(headline.statistic)}{label}"]
        lines.append(f"  {headline.sentence}")
    if figures["to_discuss"]:
        rows = {row["code"]: row for row in figures["by_code"]}
        lines += ["", "Codes to discuss:"]
        for code in figures["to_discuss"]:
            kappa, rival = shown(main_kappa(figures, rows[code])[1]), rows[code]["confused_with"]
            lines.append(f"  {code}: κ {kappa}, most often confused with {rival}")
    for paragraph in (*cautions(report, basis), f"For a paper: {methods(report, basis)}"):
        lines += ["", textwrap.fill(paragraph, 100)]
    return "\n".join(lines)


def methods(report: Report, basis: str) -> str:
    figures = bases(report)[basis]
    sessions, given = figures["sessions"], report["coded_sessions"]
    n = len(figures["coders"])
    if sum(pair["sessions"] for pair in figures["pairs"]) < sessions * n * (n - 1) / 2:
        coders = f"at least two of {n} coders"
    else:
        coders = f"the same {n} coders"
    sentences = [
        f"Inter-rater reliability was assessed on {sessions:,} of {count(given, 'coded session')} "
        f"({percent(sessions / given)}; {count(figures['words'], 'word')}), each coded by {coders}.",
        _assistance(report, basis),
        *_independence(report),
        *_code_methods(figures),
        _boundary_methods(figures),
        _icc_methods(figures["totals"], "session totals of each code"),
        _icc_methods(figures["ratings"], "global ratings"),
    ]
    if any("95% CI" in sentence for sentence in sentences):
        sentences.append(_interval_methods(_main_interval(figures).get("resampled"), report["resamples"]))
    return " ".join(filter(None, sentences))


def _main_interval(figures: Figures) -> Statistic:
    """Parses have only boundaries, and a single code has only percent agreement."""
    codes = figures["codes"]["percent_agreement"]
    return codes if "resampled" in codes else figures["boundaries"]["f1"]


def _interval_methods(resampled: str | None, resamples: int) -> str:
    percentile = f"expanded percentile intervals from {resamples:,} bootstrap resamples of"
    if resampled == "sessions":
        return f"Confidence intervals are {percentile} sessions."
    if resampled == FEW_SESSIONS:
        return (
            "Confidence intervals are jackknife t intervals over sessions, widened where needed to hold the "
            f"{percentile} the text within them."
        )
    if resampled:
        return f"Confidence intervals are {percentile} one session’s {resampled}, and apply to it alone."
    return ""


def _code_methods(figures: Figures) -> list[str]:
    coverage = figures["codes"]["coverage"]
    if not coverage["units"]:
        return []
    if coverage["unit"] == "segment":
        unit = "Coders’ boundaries coincided, so the unit of analysis for codes was the segment"
    else:
        unit = (
            "Because coders’ boundaries differed, the text was cut at every coder’s boundaries, and each "
            "piece was weighted by the share of its segment that it filled, averaged over coders"
        )
    sentences = [f"{unit}; the comparison covered {percent(coverage['share'] or 0)} of the words."]
    for title, group in code_groups(figures).items():
        measure, kappa = main_kappa(figures, group)
        lead = f"For {title.lower()} ({count(group['coverage']['units'], group['coverage']['unit'])})"
        if kappa["value"] is None:
            sentences.append(f"{lead}, only one code was used, so chance-corrected agreement was undefined.")
        else:
            sentences.append(
                f"{lead}, {measure} was {cited(kappa)}, Krippendorff’s α was "
                f"{cited(group['krippendorff_alpha'])} and raw agreement was "
                f"{percent(group['percent_agreement']['value'] or 0)}."
            )
    return sentences


def _boundary_methods(figures: Figures) -> str:
    found = figures["boundaries"]
    if found["identical"]:
        given = not found["coverage"]["words"]
        return "Coders were given the boundaries, whose reliability was not assessed." if given else ""
    sentence = (
        f"For boundaries inside messages, mean pairwise F1 was {cited(found['f1'])} and Fournier’s boundary "
        f"similarity, with half credit for a miss by one word, was {cited(found['similarity'])}."
    )
    alphas = [a["value"] for a in figures["unitizing"]["by_code"].values() if a["value"] is not None]
    if alphas:
        sentence += f" Krippendorff’s unitizing α for single codes, measured in words, {_spread(alphas)}."
    return sentence


def _icc_methods(rows: Sequence[IccRow], subject: str) -> str:
    defined = [(row["chosen"], v) for row in rows if (v := row["forms"][row["chosen"]]["value"]) is not None]
    if not defined:
        return ""
    forms = " or ".join(sorted({form for form, _ in defined}))
    return f"For {subject}, Shrout and Fleiss’s {forms} {_spread([value for _, value in defined])}."


def _spread(values: list[float]) -> str:
    low, high = number(min(values)), number(max(values))
    return f"was {low}" if low == high else f"ranged from {low} to {high}"

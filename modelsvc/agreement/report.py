"""The whole reliability report."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from modelsvc.agreement.alignment import align, count_runs
from modelsvc.agreement.bootstrap import Resampler
from modelsvc.agreement.boundaries import boundary_figures
from modelsvc.agreement.categorical import GIVEN, NO_CODES, NOT_SHARED
from modelsvc.agreement.codes import CodeAgreement, inflated_by_roles, to_discuss
from modelsvc.agreement.pieces import COMPARED_KINDS, compared
from modelsvc.agreement.shapes import Acceptance, Figures, PairRow, Report
from modelsvc.agreement.totals import code_totals, rating_rows, score_rows
from modelsvc.agreement.trend import trend
from modelsvc.agreement.unitizing import unitizing_figures
from modelsvc.analysis.scheme import Scheme
from modelsvc.analysis.turns import with_implied_roles
from modelsvc.corpus import Session
from modelsvc.progress import Progress, part, silent

NO_SCORES = Scheme()


def build_report(
    sessions: Iterable[Session],
    *,
    parents: Mapping[str, str | None] = {},
    scales: Mapping[str, tuple[int, int]] = {},
    scheme: Scheme = NO_SCORES,
    completed: Mapping[str, str] = {},
    revised: int = 0,
    resamples: int = 1000,
    seed: int = 0,
    progress: Progress = silent,
) -> Report:
    """Agreement over the sessions that more than one coder has coded or parsed.

    The trend covers the sessions whose ids `completed` gives an ISO 8601 time. `revised` is how many
    of the codings were later changed, with knowledge of another.
    """
    shared: list[Session] = []
    origins: dict[str, Counter[str | None]] = defaultdict(Counter)
    given = 0
    for session in sessions:
        given += any(coding.kind in COMPARED_KINDS for coding in session.codings)
        if len(session.codings) > 1:
            shared.append(with_implied_roles(session, scheme.roles))
        for coding in session.codings:
            if coding.assisted and coding.kind == "coding":
                origins[coding.coder].update(segment.origin for segment in coding.segments)
    assisted = [coding.assisted for session in compared(shared) for coding in session.codings]
    mixed = any(assisted) and not all(assisted)

    def figures(assisted: bool | None, start: float, end: float) -> Figures:
        return _figures(
            shared, assisted, parents, scales, scheme, completed, resamples, seed, part(progress, start, end)
        )

    overall = figures(None, 0, 0.5 if mixed else 1)
    apart: dict[bool, Figures | None] = {False: None, True: None}
    if any(assisted):
        apart[False] = figures(False, *((0.5, 0.75) if mixed else (1, 1)))
        apart[True] = figures(True, 0.75, 1) if mixed else overall
    report: Report = {
        **overall,
        "resamples": resamples,
        "seed": seed,
        "coded_sessions": given,
        "codings": len(assisted),
        "assisted_codings": sum(assisted),
        "unassisted": apart[False],
        "assisted": apart[True],
        "acceptance": _acceptance(origins),
    }
    if swayed := sum(not coding.independent for session in shared for coding in session.codings):
        report["not_independent"] = swayed
    if revised:
        report["revised"] = revised
    return report


def _acceptance(origins: Mapping[str, Counter[str | None]]) -> list[Acceptance]:
    rows: list[Acceptance] = []
    for coder, counts in sorted(origins.items()):
        accepted = counts["proposed"] + counts["confirmed"]
        if segments := accepted + counts["changed"]:
            rows.append(
                {"coder": coder, "segments": segments, "accepted": accepted, "share": accepted / segments}
            )
    return rows


def _figures(
    shared: Sequence[Session],
    assisted: bool | None,
    parents: Mapping[str, str | None],
    scales: Mapping[str, tuple[int, int]],
    scheme: Scheme,
    completed: Mapping[str, str],
    resamples: int,
    seed: int,
    progress: Progress,
) -> Figures:
    sessions = list(compared(shared, assisted))
    alignment = align(sessions, part(progress, 0, 0.3))
    resampler = Resampler(alignment.pieces, resamples, seed)
    # Boundaries that coders were given would agree by construction.
    placed, placed_resampler, unshared = alignment, resampler, NO_CODES if sessions else NOT_SHARED
    if any(coding.given_boundaries for session in sessions for coding in session.codings):
        placed = align(list(compared(shared, assisted, own_boundaries=True)), part(progress, 0.3, 0.3))
        placed_resampler, unshared = Resampler(placed.pieces, resamples, seed), GIVEN
    placed_pairs = {placed.names(pair): [pair] for pair in placed.pairs}

    progress(0.3, "Comparing codes")
    codes = CodeAgreement(alignment, resampler)
    confusion = codes.confusion()
    by_code = codes.by_code(confusion)
    progress(0.45, "Comparing codes")
    levels = codes.levels(parents)

    pairs: list[PairRow] = []
    for number, pair in enumerate(alignment.pairs):
        progress(0.55 + 0.25 * number / len(alignment.pairs), "Comparing each pair of coders")
        own, names = codes.of_pair(pair), alignment.names(pair)
        pairs.append(
            {
                "coders": list(names),
                "sessions": count_runs(alignment.pieces.session[pair.piece]),
                "codes": own.overall.figures,
                "roles": own.roles(),
                "boundaries": boundary_figures(
                    placed, placed_resampler, placed_pairs.get(names, []), unshared
                ),
            }
        )
    progress(0.8, "Comparing boundaries")
    boundaries = boundary_figures(placed, placed_resampler, placed.pairs, unshared)
    progress(0.9, "Comparing boundaries and codes together")
    unitizing = unitizing_figures(placed, placed_resampler, by_code, unshared)
    words = int(alignment.pieces.words.sum())
    for coverage in (boundaries["coverage"], unitizing["coverage"]):
        coverage["share"] = coverage["words"] / words if words else None
    return {
        "sessions": len(sessions),
        "coders": alignment.coders,
        "words": words,
        "words_coded_once": int(alignment.pieces.words[codes.overall.coded_once].sum()),
        "codes": codes.overall.figures,
        "roles": codes.roles(),
        "inflated_by_roles": inflated_by_roles(by_code),
        "by_code": by_code,
        "to_discuss": to_discuss(by_code),
        "pairs": pairs,
        "levels": levels,
        "confusion": confusion,
        "boundaries": boundaries,
        "unitizing": unitizing,
        "totals": code_totals(sessions, alignment, scheme),
        "scores": score_rows(sessions, alignment, scheme),
        "ratings": rating_rows(sessions, alignment, resampler, scales),
        "trend": trend(codes, sessions, completed),
    }

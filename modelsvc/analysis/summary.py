"""One coded session in numbers: its counts, its scores and its share of talk. It holds no names or text."""

from collections import Counter
from collections.abc import Mapping
from statistics import fmean
from typing import TypedDict

from modelsvc.analysis.scheme import Scheme, Score
from modelsvc.analysis.turns import roles_of, talk_measures, volleys
from modelsvc.corpus import Coding, Session

# How often each speaker used each code.
Tally = Counter[tuple[str, str]]


class Summary(TypedDict):
    # As the codebook counts them, which by volley is fewer than the segments.
    counts: dict[str, int]
    scores: dict[str, float | None]
    # Why each missing score is missing.
    reasons: dict[str, str]
    talk: dict[str, float]


def summarise(session: Session, coding: Coding, scheme: Scheme) -> Summary:
    found = scores_of(session, coding, scheme)
    return {
        "counts": dict(code_counts(session, coding, scheme)),
        "scores": {name: None if isinstance(value, str) else value for name, value in found.items()},
        "reasons": {name: value for name, value in found.items() if isinstance(value, str)},
        "talk": talk_measures(session, roles_of(session, coding, scheme.roles)),
    }


def figures_of(summary: Summary) -> list[float | None]:
    """Its row in the table of sessions: the codes counted, the client's share of words, then each score."""
    talk = summary["talk"].get("talk_share:client")
    return [sum(summary["counts"].values()), talk, *summary["scores"].values()]


def code_counts(session: Session, coding: Coding, scheme: Scheme) -> Counter[str]:
    counts: Counter[str] = Counter()
    for (_, code), number in tally(session, coding, scheme).items():
        counts[code] += number
    return counts


def scores_of(session: Session, coding: Coding, scheme: Scheme) -> dict[str, float | str]:
    """Each score, or the reason that there is none."""
    roles, counted = roles_of(session, coding, scheme.roles), tally(session, coding, scheme)
    return {
        score.name: _rating(score, coding.ratings)
        if score.calculation == "rating"
        else _from_counts(score, of, out_of, counted, roles)
        for score, of, out_of in scheme.resolved
    }


def tally(session: Session, coding: Coding, scheme: Scheme) -> Tally:
    places = scheme.volley_places
    volley_of = volleys(session) if places else []
    counted: Tally = Counter()
    holders: dict[tuple[str, int, tuple[str, str]], str] = {}
    for segment in coding.segments:
        speaker, code = session.messages[segment.message].speaker, segment.code
        if code in places:
            place, rank = places[code]
            key = (speaker, volley_of[segment.message], place)
            if key not in holders or rank > places[holders[key]][1]:
                holders[key] = code
        elif code:
            counted[speaker, code] += 1
    counted.update((speaker, code) for (speaker, _, _), code in holders.items())
    return counted


def _rating(score: Score, ratings: Mapping[str, int]) -> float | str:
    if missing := [scale for scale in score.of.scales if scale not in ratings]:
        return f"Not rated on {' or '.join(missing)}."
    return fmean(ratings[scale] for scale in score.of.scales)


def _from_counts(
    score: Score, of: frozenset[str], out_of: frozenset[str], counted: Tally, roles: Mapping[str, str | None]
) -> float | str:
    if not of:
        return "It counts no codes. An admin can choose some in the codebook."
    if score.role and score.role not in roles.values():
        return f"No speaker has the {score.role} role."
    own = [(code, n) for (speaker, code), n in counted.items() if score.role in ("", roles[speaker])]
    top = sum(n for code, n in own if code in of)
    if score.calculation == "total":
        return top
    bottom = sum(n for code, n in own if score.calculation == "share" or code in out_of)
    if not bottom:
        return f"Nothing to divide by: {str(score.out_of) or 'the number of coded segments'} is 0."
    return (100 if score.calculation == "percent" else 1) * top / bottom

"""Shrout and Fleiss's (1979) six intraclass correlations, with their F-based intervals."""

import numpy as np
from scipy.special import fdtri

from modelsvc.agreement.alignment import Floats, Ints
from modelsvc.agreement.shapes import ICC_FORMS, IccRow, Statistic, undefined

CICCHETTI_BANDS = ((0.75, "excellent"), (0.6, "good"), (0.4, "fair"), (-np.inf, "poor"))
TOO_FEW = "It takes at least two sessions with a value from more than one coder."
NO_VARIATION = "The sessions do not differ enough on this for a correlation."
NOT_CROSSED = "This form needs the same coders in every session."

Estimate = tuple[float, float, float]  # value, low, high


def icc_row(name: str, session: Ints, coder: Ints, value: Floats) -> IccRow:
    """All six forms, from a row for each value that a coder gave a session.

    The chosen form is for one coder, since most sessions of a study are coded once, and counts a
    coder who always scores higher as disagreeing. It is one-way when coders differ by session.
    """
    paired = np.bincount(session)[session] > 1
    _, session, sizes = np.unique(session[paired], return_inverse=True, return_counts=True)
    coders, coder = np.unique(coder[paired], return_inverse=True)
    value, n = value[paired], len(sizes)
    crossed = len(value) == n * len(coders)
    if n < 2 or np.ptp(value) == 0:
        forms = {form: undefined(TOO_FEW if n < 2 else NO_VARIATION, n) for form in ICC_FORMS}
    else:
        forms = {form: undefined(NOT_CROSSED, n) for form in ICC_FORMS}
        with np.errstate(divide="ignore", invalid="ignore"):
            for model, (k, single) in _single_forms(session, coder, value, crossed).items():
                forms[f"ICC({model},1)"] = _statistic(np.array(single), n)
                forms[f"ICC({model},k)"] = _statistic(_mean_of(k, np.array(single)), n)
    chosen = "ICC(2,1)" if crossed else "ICC(1,1)"
    found = forms[chosen]["value"]
    band = (
        None if found is None else next(band for floor, band in CICCHETTI_BANDS if round(found, 2) >= floor)
    )
    return {"name": name, "forms": forms, "chosen": chosen, "band": band}


def _single_forms(
    session: Ints, coder: Ints, value: Floats, crossed: bool
) -> dict[int, tuple[float, Estimate]]:
    sizes = np.bincount(session)
    n, count = len(sizes), len(value)
    value = value - value.mean()

    def mean_square(deviations: Floats, freedom: float) -> float:
        """Rounding error counts as nothing, or a ratio of two such would pass for a figure."""
        squares = (deviations**2).sum()
        return squares * (squares > 1e-20 * (value**2).sum()) / freedom

    session_mean = (np.bincount(session, value) / sizes)[session]
    between, within = mean_square(session_mean, n - 1), mean_square(value - session_mean, count - n)
    # The number of coders a session, or its usual stand-in when that varies.
    k = (count - (sizes**2).sum() / count) / (n - 1)
    forms = {1: (k, _from_mean_squares(between, within, k, n - 1, count - n))}
    if crossed:
        coder_mean = (np.bincount(coder, value) / n)[coder]
        coders = mean_square(coder_mean, k - 1)
        error = mean_square(value - session_mean - coder_mean, (n - 1) * (k - 1))
        forms[2] = k, _absolute(between, coders, error, n, k)
        forms[3] = k, _from_mean_squares(between, error, k, n - 1, (n - 1) * (k - 1))
    return forms


def _scalings(df_between: float, df_error: float) -> Floats:
    """What the mean square between sessions is multiplied by for the value and for each limit."""
    return np.array([1, 1 / fdtri(df_between, df_error, 0.975), fdtri(df_error, df_between, 0.975)])


def _from_mean_squares(
    between: float, error: float, k: float, df_between: float, df_error: float
) -> Estimate:
    scaled = between * _scalings(df_between, df_error)
    return tuple((scaled - error) / (scaled + (k - 1) * error))


def _absolute(between: float, coders: float, error: float, n: int, k: float) -> Estimate:
    noise = (k - 1) * error + k * (coders - error) / n
    icc = (between - error) / (between + noise)
    # Satterthwaite's degrees of freedom for the mix of coder and error variance.
    a, b = k * icc * coders, (n * (1 + (k - 1) * icc) - k * icc) * error
    df = (a + b) ** 2 / (a**2 / (k - 1) + b**2 / ((n - 1) * (k - 1))) if a or b else 1
    scaled = between * _scalings(n - 1, df)
    return tuple((scaled - error) / (scaled + noise))


def _mean_of(k: float, single: Floats) -> Floats:
    """Spearman and Brown's step from one coder to the mean of k."""
    divisor = 1 + (k - 1) * single
    return np.where(divisor > 1e-9, k * single / divisor, np.nan)


def _statistic(estimate: Floats, n: int) -> Statistic:
    value, low, high = estimate.tolist()
    if not np.isfinite(value):
        return undefined(NO_VARIATION, n)
    # Where sessions hardly differ, the limits close up or pass the figure itself.
    if not np.isfinite(estimate).all() or not (low < value < high or value == 1):
        low = high = None
    return {"value": value, "low": low, "high": high, "n": n}

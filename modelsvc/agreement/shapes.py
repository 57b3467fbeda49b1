"""The report's shape, as JSON. Nothing heavy is imported here."""

from typing import NotRequired, TypedDict

ICC_FORMS = ("ICC(1,1)", "ICC(2,1)", "ICC(3,1)", "ICC(1,k)", "ICC(2,k)", "ICC(3,k)")

# Two to four sessions: each is left out in turn, and their messages or segments are resampled.
FEW_SESSIONS = "few sessions"


class Statistic(TypedDict):
    """A figure and its 95% interval. One that is undefined has no value, and a reason."""

    value: float | None
    low: float | None
    high: float | None
    n: int
    reason: NotRequired[str]
    # What the interval resampled: "sessions", FEW_SESSIONS, or one session's "messages" or "segments".
    resampled: NotRequired[str]


class Coverage(TypedDict):
    """What a group of figures rests on. `share` is `words` over all the words that it could."""

    unit: str
    units: int
    sessions: int
    words: int
    share: float | None


class Coefficients(TypedDict):
    percent_agreement: Statistic
    cohen_kappa: Statistic
    fleiss_kappa: Statistic
    scott_pi: Statistic
    krippendorff_alpha: Statistic
    gwet_ac1: Statistic


class CodeFigures(Coefficients):
    coverage: Coverage


class CodeRow(Coefficients):
    """One code against all the others, among the speakers whose role it was used for."""

    code: str
    roles: list[str]
    uses: int
    units: int
    specific_agreement: Statistic
    confused_with: str | None


class Boundaries(TypedDict):
    f1: Statistic
    similarity: Statistic
    similarity_kappa: Statistic
    similarity_pi: Statistic
    pk: Statistic
    window_diff: Statistic
    coverage: Coverage
    identical: bool


class PairRow(TypedDict):
    coders: list[str]
    sessions: int
    codes: CodeFigures
    roles: dict[str, CodeFigures]
    boundaries: Boundaries


class Level(TypedDict):
    """The figures after each code is replaced by its ancestor at this depth; 1 is the top."""

    level: int
    categories: int
    codes: CodeFigures
    roles: dict[str, CodeFigures]


class Cell(TypedDict):
    """How often one coder chose one of `codes` and another the other, over all pairs of coders."""

    codes: list[str]
    count: float


class Unitizing(TypedDict):
    alpha: Statistic
    roles: dict[str, Statistic]
    by_code: dict[str, Statistic]
    coverage: Coverage


class IccRow(TypedDict):
    name: str
    forms: dict[str, Statistic]
    chosen: str
    band: str | None


class RatingRow(IccRow):
    scale: list[int] | None
    ordinal_alpha: Statistic


class Window(TypedDict):
    """Sessions that were finished one after another, and Fleiss' kappa for their weakest role."""

    until: str
    sessions: int
    role: str | None
    kappa: Statistic


class Trend(TypedDict):
    windows: list[Window]
    drift: str | None


class Figures(TypedDict):
    sessions: int
    coders: list[str]
    words: int
    # Words that one coder coded and every other left without a code.
    words_coded_once: int
    codes: CodeFigures
    roles: dict[str, CodeFigures]
    # True when the speaker's role gives most codes away, so that `codes` flatters the coders.
    inflated_by_roles: bool
    by_code: list[CodeRow]
    to_discuss: list[str]
    pairs: list[PairRow]
    levels: list[Level]
    confusion: list[Cell]
    boundaries: Boundaries
    unitizing: Unitizing
    totals: list[IccRow]
    scores: list[IccRow]
    ratings: list[RatingRow]
    trend: Trend | None


class Acceptance(TypedDict):
    coder: str
    segments: int
    accepted: int
    share: float


class Report(Figures):
    """The figures for all codings, then for each kind alone if any of them was assisted."""

    resamples: int
    seed: int
    coded_sessions: int
    codings: int
    assisted_codings: int
    # Each is there only if it is not zero: codings left out, and those taken as they were before a revision.
    not_independent: NotRequired[int]
    revised: NotRequired[int]
    unassisted: Figures | None
    assisted: Figures | None
    acceptance: list[Acceptance]


def undefined(reason: str, n: int = 0) -> Statistic:
    return {"value": None, "low": None, "high": None, "n": n, "reason": reason}

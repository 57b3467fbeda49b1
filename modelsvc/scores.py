"""The shapes of a model's scores. All are plain JSON values."""

from typing import TypedDict


class BoundaryScores(TypedDict):
    """Inner boundaries only: a message's first segment, and the one after a skip, start for free."""

    precision: float
    recall: float
    f1: float
    support: int


class CodeScore(TypedDict):
    precision: float
    recall: float
    f1: float
    support: int


class Confusion(TypedDict):
    """`counts[i][j]` segments were coded `codes[i]` and proposed as `codes[j]`. None is "no proposal"."""

    codes: list[str | None]
    counts: list[list[int]]


class CodeScores(TypedDict):
    """With the coder's boundaries given. Macro averages are over the codes that the coder used."""

    accuracy: float
    macro_precision: float
    macro_recall: float
    macro_f1: float
    per_code: dict[str, CodeScore]
    confusion: Confusion


class Scores(TypedDict):
    """Against each session's first coding. The tagger's context is its own predictions."""

    sessions: list[str]
    segments: int
    # None without a segmenter, or when neither it nor the coder split any message.
    boundaries: BoundaryScores | None
    # None without a tagger, or when the sessions hold no codes.
    codes: CodeScores | None
    # Splits, merges and recodes for 100 of the coder's segments. A missing model's half counts as right.
    corrections_per_100: float


class Entrant(TypedDict):
    title: str
    # The model that was in use. If it had learned from the held-out sessions, its method was fitted afresh.
    present: bool
    won: bool
    # A tagger's are with the coder's boundaries. A segmenter's are beside the winning tagger.
    scores: Scores


class Contest(TypedDict):
    """How `auto` chose one half of a version."""

    # In sentences: which sessions were held out, and why those.
    basis: str
    # Best first.
    entrants: list[Entrant]

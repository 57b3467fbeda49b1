"""Choosing the sessions that models are scored on, and never learn from."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from itertools import pairwise

from modelsvc.examples import Example, is_own_work

TEST_SHARE = 0.16
# Below this many sessions, each of them is held out in turn, a third at a time.
FEW_SESSIONS, FEW_FOLDS = 10, 3
# Otherwise further folds are held out until they hold this many segments.
ENOUGH_SEGMENTS = 500
# Fewer segments than this cannot tell two models apart.
FEWEST_SEGMENTS = 60


@dataclass(frozen=True, slots=True)
class Fold:
    train: Sequence[Example]
    test: Sequence[Example]


@dataclass(frozen=True, slots=True)
class Design:
    folds: Sequence[Fold]
    # In words, naming no session.
    basis: str = ""
    # Whether the model in use has learned from none of the held-out sessions.
    unseen: bool = True


def shuffled(examples: Sequence[Example], seed: int) -> list[Example]:
    """By a hash of the id, so that mostly the same sessions are held out as a project grows."""
    return sorted(examples, key=lambda example: sha256(f"{seed}:{example.session.id}".encode()).digest())


def last_share(examples: Sequence[Example], share: float) -> list[Example]:
    """At least one session."""
    return list(examples[-max(1, round(share * len(examples))) :])


def holding_out(test: Sequence[Example], examples: Sequence[Example]) -> Fold:
    held = set(test)
    return Fold([example for example in examples if example not in held], test)


def one_fold(examples: Sequence[Example], scorable: Sequence[Example]) -> Design:
    """For a method that was named, and has no rival."""
    test = last_share(least_flattering(scorable), TEST_SHARE) if len(scorable) > 1 else []
    return Design([holding_out(test, examples)] if test else [])


def contest_folds(examples: Sequence[Example], scorable: Sequence[Example], seen: Collection[str]) -> Design:
    """`seen` names the sessions that the model in use learned from."""
    fresh = [example for example in scorable if example.session.id not in seen]
    unseen = len(fresh) == len(scorable) or _segments(fresh) >= FEWEST_SEGMENTS
    pool = fresh if unseen else scorable
    reasons = ["The model in use learned from none of them."] * (unseen and bool(seen))
    if not unseen:
        reasons.append("Too few are new to the model in use, so its method was fitted afresh in its place.")
    if len(own := least_flattering(pool)) < len(pool):
        pool = own
        reasons.append("Only unassisted and adjudicated codings were scored.")
    elif not all(is_own_work(example.codings[0]) for example in pool):
        reasons.append(
            "Too few codings are unassisted or adjudicated, so the scores flatter the model in use."
        )

    if len(scorable) == 1:
        others, pool = [example for example in examples if example not in scorable], _thirds(scorable[0])
        folds = [holding_out([part], [*others, *pool]) for part in pool if len(pool) > 1]
        return Design(
            folds, " ".join(["The only session was cut in parts, each held out in turn.", *reasons]), unseen
        )
    few = len(pool) < FEW_SESSIONS
    count = min(len(pool), FEW_FOLDS) if few else round(1 / TEST_SHARE)
    folds = []
    for start in range(min(count, FEW_FOLDS)):
        if few or _segments([example for fold in folds for example in fold.test]) < ENOUGH_SEGMENTS:
            folds.append(holding_out(pool[start::count], examples))
    held = sum(len(fold.test) for fold in folds)
    how = f", in {len(folds)} folds" if len(folds) > 1 else ""
    return Design(
        folds, " ".join([f"{held:,} of {len(examples):,} sessions held out{how}.", *reasons]), unseen
    )


def least_flattering(examples: Sequence[Example]) -> Sequence[Example]:
    """Those that were coded unassisted or adjudicated, if they are enough to score on."""
    own = [example for example in examples if is_own_work(example.codings[0])]
    return own if _segments(own) >= FEWEST_SEGMENTS else examples


def _segments(examples: Sequence[Example]) -> int:
    return sum(len(example.codings[0].segments) for example in examples)


def _thirds(example: Example) -> list[Example]:
    session, parts = example.session, []
    for first, last in pairwise(len(session.messages) * index // FEW_FOLDS for index in range(FEW_FOLDS + 1)):
        codings = tuple(
            replace(
                coding,
                segments=tuple(
                    replace(s, message=s.message - first)
                    for s in coding.segments
                    if first <= s.message < last
                ),
            )
            for coding in example.codings
        )
        parts.append(Example(replace(session, messages=session.messages[first:last], codings=codings)))
    return [part for part in parts if part.codings[0].segments and part.has_codes == example.has_codes]

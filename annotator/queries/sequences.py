"""How often one code follows another in a selection of sessions, and the text behind such a count."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

import orjson
from django.db.models import Q

from annotator.models import Code, Pool, Session
from annotator.queries.analysis import Selection, details
from annotator.queries.stored_json import as_text
from annotator.queries.streaming import streamed
from modelsvc.analysis import pooling
from modelsvc.analysis.chains import DIRECTIONS, Alphabet, pairs
from modelsvc.analysis.pooling import Part, Pooled
from modelsvc.analysis.sequences import Sums


@dataclass(frozen=True)
class Choice:
    lag: int
    direction: str
    groups: Mapping[str, str]

    @property
    def by(self) -> str:
        return "groups" if self.groups else "codes"

    @property
    def query(self) -> dict[str, Any]:
        return {"lag": self.lag, "direction": self.direction, "by": self.by}

    @property
    def title(self) -> str:
        return f"{DIRECTIONS[self.direction]}, at lag {self.lag}"


def corrected(pool: Pool | None, results: Collection[int], parts: Sequence[Part]) -> list[Pooled]:
    """For each part, the pairs in exactly these results. The pool spares reading those that it holds."""
    held = set(pool.results if pool else ())
    surplus = held.difference(results)
    taken_out = details("chain", surplus) if len(surplus) < len(held) / 2 else {}
    found: list[Pooled]
    if pool and len(taken_out) == len(surplus):
        found = [pool.pairs[part.lag - 1] for part in parts]
    else:
        # Counting afresh is quicker, or else the pool holds a result that has been deleted.
        found, held, taken_out = [{} for _ in parts], set(), {}
    added = details("chain", set(results) - held)
    for part, pooled in zip(parts, found, strict=True):
        pooling.add(pooled, added.values(), part)
        pooling.add(pooled, taken_out.values(), part, times=-1)
    return found


def by_pool(selection: Selection) -> dict[tuple[bool, bool], set[int]]:
    """The results that are used. A pool with none gives an empty set."""
    found = defaultdict(set)
    for pk, result in selection.used.items():
        found[selection.pool_of(pk)].add(result)
    return found


def sums_of(selection: Selection, choice: Choice) -> dict[tuple[str, str], Sums]:
    """Over the final codings and, if they are selected, the proposals."""
    stored = selection.project.pools.filter(proposed__in=[False, selection.proposals])
    pools = {(pool.proposed, pool.in_sample): pool for pool in stored}
    part = Part(choice.lag, {choice.by: choice.groups}, choice.direction)
    own = [corrected(pools.get(kind), results, [part])[0] for kind, results in by_pool(selection).items()]
    return pooling.transitions(own, choice.direction, choice.by)


class Said(NamedTuple):
    speaker: str
    text: str
    code: Code


class Example(NamedTuple):
    session: Session
    proposed: bool
    message: int
    pair: list[Said]
    # How many coded segments lie between the two.
    between: int


@dataclass(frozen=True)
class Examples:
    """The pairs in one cell of the heat map, for `listing`. Only the slice that is asked for is read."""

    selection: Selection
    choice: Choice
    cell: tuple[str, str]

    @cached_property
    def _total(self) -> int:
        sums = sums_of(self.selection, self.choice).get(self.cell)
        return sums.observed if sums else 0

    def __len__(self) -> int:
        return self._total

    def __getitem__(self, wanted: slice) -> list[Example]:
        start, stop, _ = wanted.indices(len(self))
        if start < len(self) - stop:
            return self._read(list(islice(self._places(1), start, stop)))
        return self._read(list(islice(self._places(-1), len(self) - stop, len(self) - start))[::-1])

    def _places(self, way: int) -> Iterator[tuple[int, int, int]]:
        """Each pair's session and its two places in the chain, from the first on or from the last back."""
        selection, lag, groups = self.selection, self.choice.lag, self.choice.groups
        givens, targets = (
            {code for code in selection.codes.scheme.roles if groups.get(code, code) == label}
            for label in self.cell
        )
        pattern = selection.alphabet.pattern(givens, targets, lag)
        promising = Q(result__spelling__regex=pattern) | Q(result__spelling=Alphabet.ANY_PAIR)
        sessions = selection.project.sessions.filter(promising)
        rows = sessions.order_by("pk" if way > 0 else "-pk").values_list(
            "pk", "result", as_text("result__detail__chain")
        )
        for pk, result, text in streamed(rows):
            if selection.used.get(pk) == result:
                chain = orjson.loads(text)
                codes, found = chain["codes"], pairs(chain, lag, self.choice.direction)
                yield from [(pk, a, b) for a, b in found if codes[a] in givens and codes[b] in targets][::way]

    def _read(self, places: list[tuple[int, int, int]]) -> list[Example]:
        by_session = defaultdict(list)
        for pk, a, b in places:
            by_session[pk].append((a, b))
        by_label, shown = self.selection.codes.by_label, []
        for row, session, coding in self.selection.load(by_session):
            coded = [segment for segment in coding.segments if segment.code]
            for a, b in by_session[row.pk]:
                both = ((session.messages[s.message], s) for s in (coded[a], coded[b]))
                pair = [Said(m.speaker, m.text[s.start : s.end], by_label[s.code or ""]) for m, s in both]
                shown.append(
                    Example(row, self.selection.is_proposed(row.pk), coded[a].message, pair, b - a - 1)
                )
        return shown

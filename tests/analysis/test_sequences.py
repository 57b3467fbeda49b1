import random
from dataclasses import replace
from math import exp, sqrt

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chi2_contingency, fisher_exact
from statsmodels.stats.contingency_tables import StratifiedTable, Table, Table2x2

from annotator.formats.one_way.sdis import sdis_bytes
from modelsvc.analysis.chains import chain_of
from modelsvc.analysis.pooling import Part, add, transitions
from modelsvc.analysis.sequences import Sums, analyse
from tests.analysis.made_up import coded


def chain(*turns, replies=None):
    session, coding = coded(*turns)
    segments = (replace(s, reply_to=(replies or {}).get(n)) for n, s in enumerate(coding.segments))
    return chain_of(session, replace(coding, segments=tuple(segments)), {})


def sums(chains, lag=1, direction="all", groups=None):
    add(pooled := {}, chains, Part(lag, {"labels": groups or {}}))
    return transitions([pooled], direction, "labels")


def pairs(*arguments, **options):
    return {a + b: own.observed for (a, b), own in sums(*arguments, **options).items() if own.observed}


def pooled_only(counts, order):
    """As if the test within sessions were always the surer of the two."""
    total = sum(counts.values())
    rows, columns = ({x: sum(n for cell, n in counts.items() if cell[i] == x) for x in order} for i in (0, 1))
    means = {(a, b): rows[a] * columns[b] / total for a in order for b in order}
    excess = {cell: 1000 * (counts.get(cell, 0) - mean) for cell, mean in means.items()}
    return analyse(
        {cell: Sums(counts.get(cell, 0), mean - excess[cell], 1e-9) for cell, mean in means.items()}, order
    )


def test_pairs_by_lag_and_speaker_never_cross_sessions():
    chains = [
        chain("Coach: a b", "Client: x", ("Client", "Uncoded."), "Coach: a"),
        chain("Client: y", "Coach: b"),
    ]
    assert pairs(chains) == {"ab": 1, "bx": 1, "xa": 1, "yb": 1}
    assert pairs(chains, lag=2) == {"ax": 1, "ba": 1}
    assert pairs(chains, lag=4) == {}
    assert pairs(chains, direction="provider-client") == {"bx": 1}
    assert pairs(chains, direction="same") == {"ab": 1}
    assert pairs(chains, direction="client-provider", groups=dict(zip("abxy", "PPCC", strict=True))) == {
        "CP": 2
    }


def test_speakers_without_roles_still_take_turns():
    chains = [chain("A: a b", "B: x")]
    assert (pairs(chains, direction="across"), pairs(chains, direction="provider-client")) == ({"bx": 1}, {})


def test_a_reply_link_takes_the_place_of_the_segment_before():
    chains = [chain("Coach: a b c", "Client: x y z", replies={3: (0, 2), 4: (0, 5)})]
    assert pairs(chains) == {"ab": 1, "bc": 1, "ax": 1, "by": 1, "yz": 1}
    assert pairs(chains, lag=2) == {"ac": 1, "ay": 1, "bz": 1}


def test_a_worked_cell():
    found = pooled_only({("a", "x"): 30, ("a", "y"): 10, ("b", "x"): 20, ("b", "y"): 40}, "abxy")
    cell = found.cells[0]
    assert (cell.probability, cell.otherwise, cell.expected) == pytest.approx(
        (30 / 40, 20 / 60, 40 * 50 / 100)
    )
    assert cell.residual == pytest.approx(10 / sqrt(20 * 0.6 * 0.5))
    assert (cell.odds_ratio, cell.yules_q) == pytest.approx((6, 5 / 7))
    margin = exp(1.96 * sqrt(1 / 30 + 1 / 10 + 1 / 20 + 1 / 40))
    assert (cell.low, cell.high) == pytest.approx((6 / margin, 6 * margin), rel=1e-4)
    assert cell.corrected_p == pytest.approx(4 * 4.4557e-5, rel=1e-3)
    assert (cell.stands_out, cell.sparse) == (True, False)


def test_an_empty_cell_keeps_a_finite_odds_ratio_and_one_row_has_no_statistics():
    cell = pooled_only({("a", "y"): 3, ("b", "x"): 2, ("b", "y"): 4}, "abxy").cells[0]
    assert (cell.sparse, cell.yules_q, cell.strength) == (True, -1, None)
    assert cell.odds_ratio == pytest.approx(0.5 * 4.5 / (3.5 * 2.5))
    alone = pooled_only({("a", "x"): 30, ("a", "y"): 10}, "axy")
    assert (alone.tests, alone.cells[0].probability, alone.cells[0].residual) == (0, 0.75, None)


@settings(max_examples=15)
@given(st.lists(st.integers(1, 8) | st.integers(1, 300), min_size=9, max_size=9))
def test_every_statistic_matches_statsmodels_and_scipy(numbers):
    table = np.reshape(numbers, (3, 3))
    found = pooled_only({("abc"[i], "xyz"[j]): int(n) for (i, j), n in np.ndenumerate(table)}, "abcxyz")
    assert [cell.residual for cell in found.cells] == pytest.approx(Table(table).standardized_resids.ravel())
    for cell, ((i, j), a) in zip(found.cells, np.ndenumerate(table), strict=True):
        b, c = table[i].sum() - a, table[:, j].sum() - a
        own = [[a, b], [c, table.sum() - a - b - c]]
        test = chi2_contingency(own, correction=False)
        exact = min(1, 2 * min(fisher_exact(own, side).pvalue for side in ("less", "greater")))
        assert cell.sparse == (test.expected_freq.min() < 5)
        assert cell.p == pytest.approx(exact if cell.sparse else test.pvalue)
        assert (cell.low, cell.high) == pytest.approx(Table2x2(own).oddsratio_confint())
    ranked = sorted(found.cells, key=lambda cell: cell.p)
    steps = np.maximum.accumulate([min(1, cell.p * (9 - rank)) for rank, cell in enumerate(ranked)])
    assert [cell.corrected_p for cell in ranked] == pytest.approx(steps)


def talk(chance, warmth, link=0.0):
    """The coach reflects, and the client talks of change, as often as the session is warm."""
    turns = []
    for _ in range(20):
        reflects = chance.random() < warmth
        changes = chance.random() < warmth + link * reflects
        turns += [f"Coach: {'qr'[reflects]}", f"Client: {'nc'[changes]}"]
    return chain(*turns)


@pytest.mark.parametrize(("link", "stands_out"), [(0, False), (0.2, True)])
def test_codes_that_only_share_sessions_are_not_taken_to_follow_one_another(link, stands_out):
    chance = random.Random(0)
    chains = [talk(chance, warmth, link) for warmth in (0.2, 0.7) * 20]
    cell = analyse(sums(chains, direction="provider-client"), "rqcn").cells[0]
    assert (cell.given, cell.target, cell.residual > 5, cell.stands_out) == ("r", "c", True, stands_out)
    own = [pairs([each], direction="provider-client") for each in chains]
    strata = [[[counts.get(a + b, 0) for b in "cn"] for a in "rq"] for counts in own]
    test = StratifiedTable(strata).test_null_odds(correction=True)
    assert cell.within_residual**2 == pytest.approx(test.statistic, rel=1e-3)


def test_sdis_has_distinct_plain_codes_and_ends_each_session():
    written = sdis_bytes(
        [("one <1>", ["R+", "R-", "qy^d", "qy d"]), ("two/é", ["%", "R+"])], ["100% made up"]
    )
    assert b"".join(written).decode("ascii").splitlines() == [
        "% 100_ made up",
        "% R_plus = R+",
        "% R_minus = R-",
        "% qy_d = qy^d",
        "% qy_d_2 = qy d",
        "% c = _",
        "Event;",
        "",
        "<one _1_>",
        "R_plus R_minus qy_d qy_d_2 /",
        "",
        "<two_e>",
        "c R_plus /",
    ]

from dataclasses import replace
from math import exp, sqrt

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chi2_contingency, fisher_exact
from statsmodels.stats.contingency_tables import Table, Table2x2

from annotator.formats.one_way.sdis import sdis_bytes
from modelsvc.analysis.chains import chain_of
from modelsvc.analysis.pooling import add, transitions
from modelsvc.analysis.sequences import analyse
from tests.analysis.made_up import coded


def chain(*turns, replies=None):
    session, coding = coded(*turns)
    segments = (replace(s, reply_to=(replies or {}).get(n)) for n, s in enumerate(coding.segments))
    return chain_of(session, replace(coding, segments=tuple(segments)), {})


def pairs(chains, lag=1, direction="all", groups=None):
    add(pooled := {}, chains, lag)
    return {a + b: n for (a, b), n in transitions([pooled], direction, groups or {}).items()}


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
    found = analyse({("a", "x"): 30, ("a", "y"): 10, ("b", "x"): 20, ("b", "y"): 40}, "abxy")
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
    cell = analyse({("a", "y"): 3, ("b", "x"): 2, ("b", "y"): 4}, "abxy").cells[0]
    assert (cell.sparse, cell.yules_q, cell.strength) == (True, -1, None)
    assert cell.odds_ratio == pytest.approx(0.5 * 4.5 / (3.5 * 2.5))
    alone = analyse({("a", "x"): 30, ("a", "y"): 10}, "axy")
    assert (alone.tests, alone.cells[0].probability, alone.cells[0].residual) == (0, 0.75, None)


@settings(max_examples=15)
@given(st.lists(st.integers(1, 8) | st.integers(1, 300), min_size=9, max_size=9))
def test_every_statistic_matches_statsmodels_and_scipy(numbers):
    table = np.reshape(numbers, (3, 3))
    found = analyse({("abc"[i], "xyz"[j]): int(n) for (i, j), n in np.ndenumerate(table)}, "abcxyz")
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

"""The figures that a coding team runs on: two passes, drift, and qualifying."""

import random
from dataclasses import replace

import pytest

from modelsvc.agreement import wording
from modelsvc.agreement.qualifying import kappa_against
from modelsvc.agreement.report import build_report
from tests.agreement.builders import from_lengths, from_runs, from_table, random_table

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def two_pass(parses, coders, name="s"):
    coded = from_runs({coder: [(3, "x"), (3, "y")] for coder in coders}, name=name)
    given = (replace(coding, given_boundaries=True) for coding in coded.codings)
    return replace(coded, codings=(*from_lengths(parses).codings, *given))


def test_given_boundaries_count_for_codes_and_not_for_boundaries():
    report = build_report([two_pass({"p": [3, 3]}, "ab"), two_pass({"p": [3, 3]}, "a", "coded once")])
    assert (report["sessions"], report["coders"], report["codes"]["cohen_kappa"]["value"]) == (
        1,
        ["a", "b"],
        1,
    )
    for found in (
        report["boundaries"]["f1"],
        report["pairs"][0]["boundaries"]["pk"],
        report["unitizing"]["alpha"],
    ):
        assert (found["value"], "given their boundaries" in found["reason"]) == (None, True)
    assert "Coders were given the boundaries" in wording.methods(report, "all")


def test_two_parses_are_still_compared_after_their_makers_have_coded():
    report = build_report([two_pass({"a": [3, 3], "b": [2, 4]}, "ab"), two_pass({"a": [3, 3]}, "ab", "t")])
    assert (report["boundaries"]["similarity"]["value"], report["boundaries"]["coverage"]["share"]) == (
        0.5,
        0.5,
    )


def trend_of(skills):
    rng = random.Random(0)
    tables = [random_table(rng, 40, 2, "xyz", skill=skill) for skill in skills]
    sessions = [from_table(table, name=str(n)) for n, table in enumerate(tables)]
    completed = {str(n): f"2026-03-{n + 1:02}T12:00" for n in range(len(skills))}
    return build_report(sessions[::-1], completed=completed)["trend"], sessions


def test_windows_run_in_the_order_of_completion_and_end_with_the_latest():
    trend, sessions = trend_of([0.9] * 17)
    assert [(window["until"], window["sessions"]) for window in trend["windows"]] == [
        ("2026-03-07", 7),
        ("2026-03-12", 5),
        ("2026-03-17", 5),
    ]
    alone = build_report(sessions[-5:])["codes"]["fleiss_kappa"]["value"]
    assert (trend["windows"][-1]["kappa"]["value"], trend["drift"]) == (pytest.approx(alone), None)


def test_only_a_recent_fall_is_drift():
    assert "has fallen" in trend_of([0.9] * 10 + [0.6] * 5)[0]["drift"]
    assert trend_of([0.6] * 10 + [0.9] * 5)[0]["drift"] is None


def attempt(rows, role=None):
    session = from_table(rows, role=role)
    return session, *session.codings


def test_a_trainee_is_judged_on_their_weakest_role():
    attempts = [attempt(["xx", "yy"], "provider"), attempt(["pp", "qq", "pq", "qq"], "client")]
    assert kappa_against(attempts) == (pytest.approx(0.5), None)


def test_one_slip_in_a_role_that_has_one_code_does_not_fail_a_trainee():
    provider = attempt(["xx", "yy"], "provider")
    assert kappa_against([provider, attempt(["pp"] * 19 + ["qp"], "client")])[0] == pytest.approx(0.9)
    assert kappa_against([provider, attempt(["qp"] * 20, "client")])[0] == pytest.approx(-1)


def test_skipping_a_segment_counts_against_a_trainee_unless_the_reference_does_too():
    assert kappa_against([attempt(["xx", "yy", (None, None)])]) == (pytest.approx(1), None)
    assert kappa_against([attempt(["xx", "yy", (None, "x"), (None, "y")])])[0] == pytest.approx(1 / 3)


def test_a_training_set_with_one_code_or_no_text_gives_a_reason():
    assert "one code" in kappa_against([attempt(["xx", "xx"]), attempt([(None, None)], "client")])[1]
    assert kappa_against([])[0] is None

import json
import random
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from modelsvc.agreement.icc import icc_row
from modelsvc.agreement.pieces import pieces_behind
from modelsvc.agreement.report import build_report
from modelsvc.agreement.wording import methods
from modelsvc.corpus import Coding, Message, Segment, Session
from tests.agreement.builders import (
    from_lengths,
    from_ratings,
    from_runs,
    from_table,
    ragged_sessions,
    random_table,
)
from tests.analysis.made_up import coded, scheme_of

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

ROWS = ["xx", "xx", "xy", "yy", "yy", "yx", "xx"]
CHANCE_CORRECTED = ("cohen_kappa", "fleiss_kappa", "scott_pi", "krippendorff_alpha", "gwet_ac1")


def statistics(node):
    if isinstance(node, dict) and "value" in node:
        yield node
    elif isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from statistics(child)


def with_codings(session, *codings):
    return replace(session, codings=(*session.codings, *codings))


def test_with_no_shared_session_every_figure_is_undefined_and_says_why():
    report = build_report([from_table(["x", "y"])], scales={"empathy": (1, 5)})
    assert set(report["roles"]) == {"provider", "client"}
    found = list(statistics(report))
    assert len(found) > 20
    assert all(entry["value"] is None and entry["reason"] for entry in found)


def test_one_code_and_no_inner_boundary_is_not_perfect_agreement():
    report = build_report([from_table(["xx"] * 12)])
    assert all("one code" in report["codes"][name]["reason"] for name in CHANCE_CORRECTED)
    assert report["unitizing"]["alpha"]["value"] is None
    assert all("boundary" in entry["reason"] for entry in statistics(report["boundaries"]))


@pytest.mark.parametrize("kind", ["adjudication", "proposal", "practice"])
def test_only_codings_and_parses_are_compared(kind):
    session = from_table(ROWS)
    extra = replace(session.codings[0], coder="z", kind=kind)
    assert build_report([with_codings(session, extra)]) == build_report([session])


def test_a_parse_counts_for_boundaries_only_and_a_coder_counts_once():
    session = from_runs({"a": [(3, "x"), (3, "y")], "b": [(3, "x"), (3, "y")]})
    own, third = from_lengths({"a": [6], "c": [1, 5]}).codings
    assert build_report([with_codings(session, own)]) == build_report([session])
    report = build_report([with_codings(session, third)])
    assert report["codes"] == build_report([session])["codes"]
    assert report["unitizing"]["alpha"]["value"] == 1
    assert report["boundaries"]["f1"]["value"] == pytest.approx(1 / 3)


def test_a_role_without_codes_changes_no_figure_for_codes():
    provider = from_table(ROWS, role="provider")
    mixed = from_table([*ROWS, *[(None, None)] * 30])
    mixed = replace(mixed, messages=provider.messages + (Message("B", "word", "client"),) * 30)
    report, alone = build_report([mixed], resamples=0), build_report([provider], resamples=0)
    assert list(statistics(report["codes"])) == list(statistics(alone["codes"]))
    assert report["unitizing"]["alpha"] == alone["unitizing"]["alpha"]
    assert report["roles"]["client"]["fleiss_kappa"]["value"] is None
    assert report["codes"]["coverage"]["share"] == pytest.approx(7 / 37)


def test_text_that_only_one_coder_coded_is_counted_and_not_compared():
    report = build_report([from_table([*ROWS, ("x", None)])])
    assert (report["words_coded_once"], report["codes"]["fleiss_kappa"]["n"]) == (1, 7)


def test_roles_with_their_own_codes_are_flagged_and_each_code_is_judged_within_its_role():
    provider = from_table(ROWS, role="provider")
    client = from_table(["pq", "qp", "pp", "qq"], name="t", role="client")
    report = build_report([provider, client])
    assert report["inflated_by_roles"]
    assert not build_report([provider, from_table(ROWS, name="t", role="client")])["inflated_by_roles"]
    assert report["roles"]["client"]["cohen_kappa"]["value"] == pytest.approx(0)
    assert report["by_code"][0]["cohen_kappa"]["value"] == pytest.approx(0)
    assert (report["to_discuss"][0], report["by_code"][0]["confused_with"]) == ("p", "q")


def test_a_code_that_was_never_agreed_on_has_no_interval_and_is_first_to_discuss():
    report = build_report([from_table(ROWS * 10 + ["zx"] * 20)])
    assert report["by_code"][2]["fleiss_kappa"]["high"] is None
    assert report["to_discuss"][0] == "z"


def test_a_boundary_one_word_out_costs_one_word_and_drops_nothing():
    report = build_report([from_runs({"a": [(10, "x"), (10, "y")], "b": [(11, "x"), (9, "y")]})])
    assert report["codes"]["percent_agreement"]["value"] == pytest.approx(1 - (1 / 10 + 1 / 11) / 4)
    assert report["codes"]["coverage"] == {
        "unit": "piece",
        "units": 3,
        "sessions": 1,
        "words": 20,
        "share": 1,
    }
    assert (report["boundaries"]["f1"]["value"], report["boundaries"]["similarity"]["value"]) == (0, 0.5)


def test_a_long_segment_counts_no_more_than_a_short_one():
    runs = {"a": [(90, "x"), (1, "y")], "b": [(90, "x"), (1, "x")]}
    codes = build_report([from_runs(runs)])["codes"]
    assert (codes["percent_agreement"]["value"], codes["coverage"]["unit"]) == (0.5, "segment")


def test_the_start_after_a_skip_is_not_a_boundary_that_coders_agreed_on():
    message = Message("A", "Hi. > quoted\nBye.", skip=((4, 12),))
    segments = (Segment(0, 0, 3, "x"), Segment(0, 13, 17, "y"))
    session = Session("s", "email", (message,), codings=(Coding("a", segments), Coding("b", segments)))
    report = build_report([session])
    assert (report["boundaries"]["f1"]["value"], report["words"]) == (None, 2)


def test_text_without_spaces_is_measured_in_characters():
    cuts = {"a": 2, "b": 6}
    codings = tuple(Coding(c, (Segment(0, 0, at), Segment(0, at, 8))) for c, at in cuts.items())
    report = build_report([Session("s", "email", (Message("A", "你好我想戒烟很久"),), codings=codings)])
    assert (report["words"], report["boundaries"]["similarity"]["value"]) == (8, 0)


def test_assisted_and_unassisted_codings_are_reported_apart():
    helped = from_table(["xx", "yy"], name="t", assisted=True)
    first = helped.codings[0]
    origins = zip(first.segments, ("confirmed", "changed"), strict=True)
    first = replace(first, segments=tuple(replace(segment, origin=origin) for segment, origin in origins))
    report = build_report([from_table(ROWS), replace(helped, codings=(first, helped.codings[1]))])
    alone = build_report([from_table(ROWS)])
    assert alone["assisted"] is None
    assert report["unassisted"]["codes"] == alone["codes"]
    assert report["assisted"]["codes"]["cohen_kappa"]["value"] == 1
    assert report["acceptance"] == [{"coder": "a", "segments": 2, "accepted": 1, "share": 0.5}]


def test_the_icc_form_follows_the_design():
    crossed = build_report(from_ratings([(1, 2), (3, 4), (4, 5), (2, 3)]))["ratings"][0]
    assert (crossed["chosen"], crossed["forms"]["ICC(3,1)"]["value"]) == ("ICC(2,1)", 1)
    assert (crossed["forms"]["ICC(2,1)"]["value"], crossed["band"]) == (pytest.approx(10 / 13), "excellent")
    rotating = build_report(from_ratings([(1, 2, None), (None, 3, 4), (4, None, 5), (2, 3, None)]))[
        "ratings"
    ][0]
    assert (rotating["chosen"], rotating["forms"]["ICC(2,1)"]["value"]) == ("ICC(1,1)", None)
    assert rotating["forms"]["ICC(1,1)"] == crossed["forms"]["ICC(1,1)"]


def test_icc_intervals_are_those_of_shrout_and_fleiss():
    rows = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]
    forms = build_report(from_ratings(rows))["ratings"][0]["forms"]
    assert [round(entry["low"], 2) for entry in forms.values()] == [-0.13, 0.02, 0.34, -0.88, 0.07, 0.68]
    assert [round(entry["high"], 2) for entry in forms.values()] == [0.72, 0.76, 0.95, 0.91, 0.93, 0.99]


def iccs(rows):
    table = np.array(rows, float)
    return icc_row("", *np.indices(table.shape).reshape(2, -1), table.ravel())["forms"]


@pytest.mark.parametrize(
    ("rows", "form"), [([[3, 4, 4]] * 3, "ICC(3,1)"), ([[100 / 3, 200 / 3], [200 / 3, 100 / 3]], "ICC(2,1)")]
)
def test_an_icc_is_undefined_where_only_rounding_error_is_left_to_divide_by(rows, form):
    assert iccs(rows)[form]["value"] is None


@pytest.mark.parametrize("rows", [[[2, 2, 0], [2, 1, 1]], [[4, 0, 4], [4, 0, 3], [1, 2, 4]]])
def test_an_icc_of_sessions_that_hardly_differ_gets_no_false_interval(rows):
    found = iccs(rows)["ICC(2,1)"]
    assert (found["value"] < 0, found["low"], found["high"]) == (True, None, None)


def test_session_totals_count_each_coders_segments():
    counts = [(1, 2), (3, 4), (4, 5), (2, 3)]
    sessions = [
        from_table([["xy"[at >= n] for n in row] for at in range(6)], name=str(row)) for row in counts
    ]
    assert (
        build_report(sessions)["totals"][0]["forms"]
        == build_report(from_ratings(counts))["ratings"][0]["forms"]
    )


@pytest.mark.parametrize(
    ("sessions", "rows", "unit"),
    [(5, 9, "sessions"), (4, 9, "few sessions"), (1, 9, "messages"), (2, 2, None)],
)
def test_sessions_are_resampled_when_there_are_five(sessions, rows, unit):
    rng = random.Random(0)
    made = [from_table(random_table(rng, rows, 2, "xy"), name=str(n)) for n in range(sessions)]
    kappa = build_report(made)["codes"]["cohen_kappa"]
    assert (kappa.get("resampled"), kappa["low"] is None) == (unit, unit is None)


@pytest.mark.parametrize(("agreed", "t"), [((70, 80, 90), 4.302653), ((55, 70, 80, 95), 3.182446)])
def test_a_few_sessions_that_differ_get_students_interval_cut_to_the_scale(agreed, t):
    made = [from_table(["xx"] * n + ["xy"] * (100 - n), name=str(n)) for n in agreed]
    others = [from_table(["xx", "yy"], name=f"other {n}", coders="cd") for n in range(5)]
    low = (np.mean(agreed) - t * np.std(agreed, ddof=1) / len(agreed) ** 0.5) / 100
    for found in (build_report(made)["codes"], build_report(others + made)["pairs"][0]["codes"]):
        assert (found["percent_agreement"]["low"], found["percent_agreement"]["high"]) == pytest.approx(
            (low, 1)
        )


def test_sessions_that_happen_to_match_keep_the_width_that_their_messages_give():
    report = build_report([from_table(ROWS * 5, name=name) for name in "ab"])
    assert report["codes"]["cohen_kappa"]["high"] - report["codes"]["cohen_kappa"]["low"] > 0.3
    assert "jackknife" in methods(report, "all")
    assert "apply to it alone" in methods(build_report([from_table(ROWS)]), "all")


def test_speakers_without_roles_are_judged_in_the_roles_that_their_codes_imply():
    rows = [*product(["OQ", "SR"], repeat=2), *product(["FN", "R+"], repeat=2)]
    messages = (Message("A", "word"),) * 4 + (Message("B", "word"),) * 4
    report = build_report([replace(from_table(rows), messages=messages)], scheme=scheme_of("misc"))
    assert [report["roles"][role]["cohen_kappa"]["value"] for role in ("provider", "client")] == [0, 0]
    assert report["inflated_by_roles"]


def test_session_totals_are_counted_by_volley_where_the_codebook_says_so():
    sessions = []
    for volleys in (1, 2, 3):
        session, twice = coded(*["Coach: Q Q", ("Client", "I do not know.")] * volleys)
        _, once = coded(*["Coach: Q NC", ("Client", "I do not know.")] * volleys)
        sessions.append(replace(session, id=str(volleys), codings=(twice, replace(once, coder="lee"))))
    totals = {row["name"]: row for row in build_report(sessions, scheme=scheme_of("miti"))["totals"]}
    assert totals["Q"]["forms"]["ICC(2,1)"]["value"] == pytest.approx(1)


@pytest.mark.parametrize("count", [150, 1500])
def test_the_interval_is_that_of_resampling_whole_sessions(count):
    rng = random.Random(1)
    tables = [random_table(rng, 10, 2, "xyz", skill=rng.choice([0.1, 1])) for _ in range(count)]
    found = build_report([from_table(t, name=str(n)) for n, t in enumerate(tables)])["codes"][
        "percent_agreement"
    ]
    agreed = [np.mean([a == b for a, b in table]) for table in tables]
    low, high = np.quantile(
        np.random.default_rng(1).choice(agreed, (4000, count)).mean(axis=1), [0.025, 0.975]
    )
    assert (found["low"], found["high"]) == pytest.approx((low, high), abs=0.08 * (high - low))


@pytest.mark.parametrize("seed", range(40))
def test_any_mix_of_coders_gives_valid_json_and_cells_that_open(seed):
    sessions = ragged_sessions(seed)
    report = build_report(
        sessions, parents={"x": "y", "z": "y"}, completed={s.id: "2026-01-01" for s in sessions}, resamples=50
    )
    assert json.loads(json.dumps(report, allow_nan=False)) == report
    for entry in statistics(report):
        assert entry["reason"] if entry["value"] is None else entry["value"] <= 1 + 1e-9
        assert entry["low"] is None or entry["low"] - 1e-9 <= entry["value"] <= entry["high"] + 1e-9
    cells = {tuple(cell["codes"]) for cell in report["confusion"]}
    for cell in ("xx", "xy", "xz", "yy", "yz", "zz"):
        assert any(pieces_behind(sessions, *cell)) == (tuple(cell) in cells)


def test_a_cell_lists_the_pieces_behind_it():
    session = from_runs({"a": [(2, "x"), (3, "y")], "b": [(3, "x"), (2, "y")]})
    (piece,) = pieces_behind([session], "y", "x")
    assert (piece.start, piece.end, piece.codes) == (4, 5, {"a": "y", "b": "x"})
    assert [(piece.start, piece.end) for piece in pieces_behind([session], "x", "x")] == [(0, 3)]

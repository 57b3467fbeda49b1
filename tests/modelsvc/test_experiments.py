import json
from dataclasses import asdict, replace

import numpy as np
import pytest

from modelsvc.errors import UserError
from modelsvc.experiments.charts import chart
from modelsvc.experiments.plan import Plan
from modelsvc.experiments.results import chart_names, table, tables
from modelsvc.experiments.runner import Experiment, run, would_more_help
from tests.modelsvc.made_up import CODES, STUDY, conversations, session_of

SEGMENTING = Plan(methods=("whole", "crf"), features=("words", "all"), folds=3, learning_curve=True)


@pytest.fixture(scope="module")
def result():
    return run(SEGMENTING, conversations(6), STUDY)


def test_a_plan_crosses_its_lists_but_not_those_that_a_method_ignores():
    plan = Plan(
        methods=("crf", "mlp", "crnn"), embeddings=("project", "file"), sizes=(50, 100), windows=(1, 2)
    )
    assert [row.method for row in plan.rows()] == ["crf"] + ["mlp"] * 6 + ["crnn"] * 3
    assert Plan.from_json(json.loads(json.dumps(asdict(plan)))) == plan
    rows = Plan.from_json({"task": "tagger", "contexts": [0, "2+tags"]}).rows()
    assert [(row.context, row.reads_tags) for row in rows] == [(0, False), (2, True)]


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ([], "JSON object"),
        ({"fold": 3}, "“fold”"),
        ({"folds": 1}, "folds"),
        ({"methods": "crf"}, "must be a list"),
        ({"methods": ["bilstm"]}, "“bilstm”"),
        ({"contexts": ["4"]}, "context"),
        ({"sizes": list(range(2, 300))}, "at most 200 rows"),
    ],
)
def test_a_bad_plan_is_refused_with_its_cause(values, cause):
    with pytest.raises(UserError, match=cause):
        Plan.from_json(values)


def test_the_design_says_how_many_scored_sessions_began_from_proposals():
    first, *rest = conversations(4)
    assert "proposals" not in Experiment(SEGMENTING, rest, STUDY, None).design()
    assisted = replace(first, codings=[replace(first.codings[0], assisted=True)])
    assert "began 1 from proposals" in Experiment(SEGMENTING, [assisted, *rest], STUDY, None).design()


def test_assisted_sessions_only_train_where_enough_others_can_be_scored():
    sessions = conversations(30)
    assisted = [replace(each, codings=[replace(each.codings[0], assisted=True)]) for each in sessions[:5]]
    experiment = Experiment(SEGMENTING, [*assisted, *sessions[5:]], STUDY, None)
    assert {e.session.id for fold in experiment.folds for e in fold.test} == {s.id for s in sessions[5:]}
    assert all(len(fold.train) + len(fold.test) == 30 for fold in experiment.folds)
    assert "Only the 25 " in experiment.design()


def test_every_session_is_scored_once_by_a_model_that_did_not_train_on_it():
    folds = Experiment(SEGMENTING, conversations(7), STUDY, None).folds
    assert sorted(e.session.id for fold in folds for e in fold.test) == [f"s{number}" for number in range(7)]
    assert all(len({*fold.train, *fold.test}) == len(fold.train) + len(fold.test) == 7 for fold in folds)


def test_the_table_has_a_line_for_each_row_and_the_best_has_the_learning_curve(result):
    header, lines = table(result)
    assert header[:2] == ["Model", "F1, inner boundaries"]
    assert lines[0][:2] == ["Whole messages", "0.000 (0.000–0.000)"]
    assert lines[-1][:2] == ["CRF, words + punctuation + POS", "1.000 (1.000–1.000)"]
    best = result["rows"][result["best"]]
    assert SEGMENTING.settings(best["settings"]).label == result["learning_curve"]["label"] == best["label"]
    sheets = tables(result)
    assert sheets["scores"][1][-1][1:4] == [1, 1, 1]
    assert [line[1] for line in sheets["learning-curve"][1]] == [1, 2, 4]


def test_a_run_is_repeatable_and_plain_json(result):
    assert json.dumps(run(SEGMENTING, conversations(6)[::-1], STUDY)) == json.dumps(result, allow_nan=False)


def test_taggers_are_scored_with_predicted_and_with_gold_context_on_named_sessions():
    plan = Plan("tagger", contexts=("0", "1+tags"), test_sessions=("s0", "s1"))
    result = run(plan, conversations(4), STUDY)
    alone, in_context = result["rows"]
    assert result["sessions"] == ["s0", "s1"]
    assert alone["scores"]["accuracy"]["value"] < in_context["scores"]["gold_accuracy"]["value"] == 1
    assert "gold_accuracy" not in alone["scores"]
    sheets = tables(result)
    assert [line[1] for line in sheets["per-code"][1][:4]] == sorted(CODES)
    assert sum(line[3] for line in sheets["confusion"][1]) == sum(line[5] for line in sheets["per-code"][1])
    assert chart_names(result) == ["precision-recall"]


@pytest.mark.parametrize(
    ("plan", "cause"),
    [
        (Plan(), "at least 5 coded sessions"),
        (Plan(test_sessions=("s9",)), "“s9” is not among"),
        (Plan(test_sessions=("s0", "s1")), "none to train on"),
        (replace(Plan(folds=2), embeddings=("file",)), "GloVe file"),
    ],
)
def test_an_experiment_that_cannot_run_says_why(plan, cause):
    with pytest.raises(UserError, match=cause):
        run(plan, conversations(2), STUDY)


def test_boundaries_are_not_scored_on_test_sessions_that_have_none():
    whole = session_of("whole", [("client", [("One. Two.", "aside")])])
    with pytest.raises(UserError, match="no boundaries"):
        run(Plan(methods=("crf",), test_sessions=("whole",)), [*conversations(2), whole], STUDY)


def test_a_method_that_lists_few_gaps_is_scored_on_them_all():
    """Both never split here, and the quick learner lists only the sentence ends."""
    parts = [("I like soup", "answer"), ("it is good", "aside")]
    sessions = [session_of(name, [("client", parts)] * 3) for name in "ab"]
    whole, quick = run(Plan(methods=("whole", "quick"), folds=2), sessions, STUDY)["rows"]
    assert quick["scores"] == whole["scores"]
    assert quick["scores"]["inner_aupr"]["value"] == 1 / 5


@pytest.mark.parametrize(
    ("sessions", "gain", "spread", "answer"),
    [
        (40, 0.05, 0.01, "Yes"),
        (40, 0, 0.01, "More coding is unlikely"),
        (40, 0.02, 0.05, "It is too early"),
        (4, 0, 0.01, "It is too early"),
    ],
)
def test_more_coding_is_advised_only_if_the_last_doubling_clearly_helped(sessions, gain, spread, answer):
    after = gain + np.concatenate([[0], np.linspace(-spread, spread, 100)])
    assert would_more_help([sessions // 2, sessions], [np.zeros(101), after]).startswith(answer)


def test_charts_come_as_svg_or_png_and_leave_labels_as_text(result):
    label = r"$\notacommand{$ <b>"
    odd = result | {
        "rows": [row | {"label": label} for row in result["rows"]],
        "learning_curve": result["learning_curve"] | {"label": label},
    }
    for name in chart_names(odd):
        assert chart(odd, name, "png").startswith(b"\x89PNG")
        svg = chart(odd, name, "svg")
        assert b"<svg" in svg
        assert b"<b>" not in svg
    with pytest.raises(UserError):
        chart(result, "pie", "png")

from dataclasses import replace

import numpy as np
import pytest

from modelsvc import artifacts
from modelsvc.corpus import Message
from modelsvc.evaluation import evaluate
from modelsvc.proposals import propose, tag_next
from modelsvc.proposing_models import in_use
from modelsvc.reviewing import disagreements
from modelsvc.study import CodeText, Study
from modelsvc.taggers.ranking import choose_temperature, softmax, tempered
from tests.modelsvc.made_up import CODES, STUDY, conversation, conversations, session_of, uncoded

TOPICS = Study(
    (
        CodeText("A", None, "Food", "Meals, snacks and cooking.", ("I had soup for lunch.",)),
        CodeText("B", None, "Exercise", "Sport and physical activity.", ("I swim twice a week.",)),
        CodeText("C", None, "Sleep", "Rest, bedtime and tiredness.", ("I wake up at three.",)),
    )
)
UNSEEN = [conversation(number) for number in (50, 51)]


def test_before_any_coding_it_goes_by_definitions_and_examples(encoder):
    tagger = in_use(TOPICS, None, None).tagger
    said = ["We baked a pizza on Friday.", "My friend took me jogging.", "Most nights I lie awake for hours."]
    assert [tag_next(tagger, [Message("P", text)], [], TOPICS.roles)[0][0] for text in said] == [
        "A",
        "B",
        "C",
    ]


def test_two_sessions_teach_it_the_coders_boundaries_and_codes(encoder):
    before, after = in_use(STUDY, None, None), in_use(STUDY, None, None, conversations(2))
    assert (before.tagger, after.source) == (None, "starter + quick learner")
    assert evaluate(UNSEEN, CODES, before.segmenter, None)["corrections_per_100"] > 25
    assert evaluate(UNSEEN, CODES, after.segmenter, after.tagger)["corrections_per_100"] < 20


def test_without_the_encoder_it_learns_from_words():
    models = in_use(STUDY, None, None, conversations(3))
    scores = evaluate(UNSEEN, CODES, models.segmenter, models.tagger)
    assert (
        scores["boundaries"]["f1"],
        scores["codes"]["per_code"]["Q"]["f1"],
        scores["codes"]["per_code"]["AF"]["f1"],
    ) == (1, 1, 1)


def test_it_adds_a_new_code_to_a_trained_tagger_unless_that_is_frozen(trained):
    study = Study((*STUDY.codes, CodeText("bye", "provider")))
    recent = [session_of("new", [("provider", [("Goodbye for now.", "bye")])] * 12)]
    for frozen, learned in (((), True), (("tagger",), False)):
        tagger = in_use(study, trained.segmenter, trained.tagger, recent, frozen=frozen).tagger
        likeliest = tag_next(tagger, recent[0].messages[:1], [], study.roles)
        assert (likeliest[0][0] == "bye") == learned


@pytest.mark.parametrize("grain", ["act", "thought", "turn"])
def test_it_proposes_the_same_after_saving(encoder, tmp_path, grain):
    models = in_use(replace(STUDY, grain=grain), None, None, conversations(2))
    halves = {"segmenter": models.segmenter, "tagger": models.tagger}
    for name, half in halves.items():
        artifacts.save(half, tmp_path / name)
    restored = {name: artifacts.load(tmp_path / name) for name in halves}
    sessions = [uncoded(UNSEEN[0])]
    assert propose(sessions, CODES, **restored) == propose(sessions, CODES, **halves)


@pytest.mark.parametrize("overconfidence", [0.6, 1, 2.5])
def test_the_temperature_undoes_overconfidence(overconfidence):
    rng = np.random.default_rng(0)
    true = softmax(2 * rng.normal(size=(5000, 6)), np.ones((5000, 6), bool))
    right = rng.random(5000) < true.max(1)
    chosen = choose_temperature([(tempered(true, 1 / overconfidence), right)])
    assert chosen == pytest.approx(overconfidence, rel=0.1)


def test_the_review_finds_a_slip_and_leaves_consistent_codes_alone():
    sessions = conversations(15)
    [coding] = sessions[3].codings
    slip = replace(coding.segments[0], code="Q")
    sessions[3] = replace(sessions[3], codings=(replace(coding, segments=(slip, *coding.segments[1:])),))
    found = [(d.session, d.message, d.coded, d.proposed) for d in disagreements(sessions, STUDY)]
    assert [each for each in found if each[2] in ("Q", "AF")] == [("s3", 0, "Q", "AF")]
    assert disagreements(sessions[:1], STUDY) == []

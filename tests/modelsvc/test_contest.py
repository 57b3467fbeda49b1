from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from modelsvc.examples import examples_of
from modelsvc.lineup import Present
from modelsvc.methods import AUTO, CANDIDATES
from modelsvc.splitting import contest_folds, one_fold
from modelsvc.training import train
from tests.modelsvc.made_up import STUDY, conversation, conversations


def assisted(session):
    return replace(session, codings=(replace(session.codings[0], assisted=True),))


def held_out(design):
    return [example.session.id for fold in design.folds for example in fold.test]


@given(st.integers(2, 40), st.integers(0, 40))
def test_no_session_is_scored_twice_or_by_a_model_that_learned_from_it(count, known):
    examples, seen = examples_of(conversations(count)), {f"s{number}" for number in range(known)}
    design = contest_folds(examples, examples, seen)
    assert len(held_out(design)) == len(set(held_out(design))) > 0
    assert design.unseen == seen.isdisjoint(held_out(design))
    for fold in design.folds:
        assert fold.train
        assert sorted(map(id, [*fold.train, *fold.test])) == sorted(map(id, examples))


def test_a_single_session_is_cross_validated_in_parts():
    examples = examples_of(conversations(1))
    folds = contest_folds(examples, examples, ()).folds
    assert [m for fold in folds for m in fold.test[0].session.messages] == list(examples[0].session.messages)
    assert [len(fold.train) for fold in folds] == [2, 2, 2]


def test_unassisted_codings_are_scored_when_there_are_enough():
    examples = examples_of([s if i < 5 else assisted(s) for i, s in enumerate(conversations(12))])
    design = contest_folds(examples, examples, ())
    assert sorted(held_out(design)) == [f"s{number}" for number in range(5)]
    assert "Only unassisted and adjudicated" in design.basis
    assert held_out(one_fold(examples, examples)) == ["s4"]


@pytest.fixture(scope="module")
def first():
    return train(conversations(2), STUDY, AUTO, AUTO)


def test_auto_scores_every_candidate_on_the_same_sessions_and_keeps_the_best(first):
    for half, papers in (("segmenter", "CRNN"), ("tagger", "BiLSTM")):
        entrants = first.contests[half]["entrants"]
        assert any(entrant["title"].startswith(papers) for entrant in entrants)
        assert len({tuple(entrant["scores"]["sessions"]) for entrant in entrants}) == 1
        best = min(entrants, key=lambda entrant: entrant["scores"]["corrections_per_100"])
        assert [entrant for entrant in entrants if entrant["won"]] == [best]
        assert getattr(first, half).settings.label == best["title"]
    assert set(first.contests["tagger"]["entrants"][0]["scores"]["codes"]["per_code"]) == set(STUDY.roles)
    assert any("encoder" in note for note in first.notes)


@pytest.fixture
def quick_only(monkeypatch):
    monkeypatch.setitem(CANDIDATES, "segmenter", ("quick",))


@pytest.mark.usefixtures("quick_only")
def test_a_model_that_nothing_beats_stays(first):
    present = Present(first.segmenter, first.tagger, seen={"s0", "s1"})
    again = train([conversation(number) for number in range(8)], STUDY, AUTO, None, present=present)
    assert again.segmenter is None
    assert [e["present"] for e in again.contests["segmenter"]["entrants"] if e["won"]] == [True]


@pytest.mark.parametrize("outdated", [False, True])
@pytest.mark.usefixtures("quick_only")
def test_after_the_same_sessions_are_recoded_its_method_is_fitted_afresh(outdated):
    earlier = train(conversations(3), STUDY, AUTO, None).segmenter
    assert earlier
    present = Present(earlier, seen={"s0", "s1", "s2"}, outdated=outdated)
    assert bool(train(conversations(3), STUDY, AUTO, None, present=present).segmenter) == outdated


@pytest.mark.usefixtures("quick_only")
def test_a_segmenters_scores_hold_none_of_a_tagger_that_learned_from_the_same_sessions(first):
    present = Present(tagger=first.tagger, seen={"s0", "s1"})
    assert train(conversations(2), STUDY, AUTO, None, present=present).scores["codes"] is None

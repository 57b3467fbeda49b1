import json
from dataclasses import asdict, replace

import pytest

from modelsvc import artifacts, training
from modelsvc.corpus import Coding, Message, Segment, Session
from modelsvc.errors import UserError
from modelsvc.examples import Example, examples_of
from modelsvc.methods import SegmenterSettings, TaggerSettings
from modelsvc.progress import silent
from modelsvc.proposals import propose
from modelsvc.protocols import Fitting
from modelsvc.taggers import bilstm
from modelsvc.training import train
from tests.modelsvc.made_up import (
    CODES,
    STUDY,
    as_parse,
    conversation,
    conversations,
    session_of,
    spans_and_codes,
    uncoded,
)

CRF = SegmenterSettings("crf", pos=False)
NEW = conversation(99)


def small(method, **changes):
    return SegmenterSettings(method, embedding_size=16, **changes)


def test_three_tiny_sessions_give_models_that_code_a_new_one(trained):
    proposal = propose([uncoded(NEW)], CODES, segmenter=trained.segmenter, tagger=trained.tagger)[0]
    assert spans_and_codes(proposal) == list(NEW.codings[0].segments)
    scores = json.loads(json.dumps(trained.scores))
    assert len(scores["sessions"]) == 1
    assert (scores["boundaries"]["f1"], scores["codes"]["macro_f1"], scores["corrections_per_100"]) == (
        1,
        1,
        0,
    )


@pytest.mark.parametrize(
    "settings",
    [
        SegmenterSettings("crf"),
        small("mlp", window=3),
        small("brnn", punctuation=False, pos=False, embeddings="random"),
    ],
    ids=lambda settings: settings.method,
)
def test_each_segmenter_learns_from_one_session_and_survives_saving(settings, tmp_path):
    result = train([conversation(0, exchanges=12)], STUDY, settings, None)
    assert (result.scores, result.tagger) == (None, None)
    artifacts.save(result.segmenter, tmp_path)
    before, after = (
        propose([uncoded(NEW)], {}, segmenter=s)[0] for s in (result.segmenter, artifacts.load(tmp_path))
    )
    assert before == after
    assert spans_and_codes(after) == list(as_parse(NEW).codings[0].segments)


def test_scored_sessions_are_kept_from_fitting_and_validation_until_the_refit(monkeypatch):
    fittings, fit = [], training.fit_model
    monkeypatch.setattr(
        training, "fit_model", lambda s, fitting, p: fittings.append(fitting) or fit(s, fitting, p)
    )
    sessions = [conversation(number, exchanges=45) for number in range(8)]
    result = train(sessions, STUDY, CRF, None)
    trial, final = fittings
    groups = [[e.session.id for e in each] for each in (trial.train, trial.validation)] + [
        result.scores["sessions"]
    ]
    assert all(groups)
    assert sorted(name for group in groups for name in group) == [session.id for session in sessions]
    assert len(final.train) == len(sessions)
    assert result.segmenter.tuned == final.tuned


def test_the_same_seed_gives_the_same_model_in_any_order_of_sessions():
    def splits(sessions, seed):
        segmenter = train(sessions, STUDY, small("mlp"), None, seed=seed).segmenter
        return segmenter.gaps([Example(NEW).passages], silent)

    assert splits(conversations(2), 1) == splits(conversations(2)[::-1], 1) != splits(conversations(2), 2)


def test_sessions_that_are_never_split_give_a_segmenter_of_whole_messages(tmp_path):
    sessions = [session_of(name, [("client", [("One. Two.", "aside")])]) for name in "ab"]
    result = train(sessions, STUDY, SegmenterSettings(), None)
    artifacts.save(result.segmenter, tmp_path)
    [[message]] = propose([uncoded(sessions[0])], CODES, segmenter=artifacts.load(tmp_path))
    assert [(s.start, s.end) for s in message.segments] == [(0, 9)]
    assert [at for at, _ in message.splits] == [5]
    assert "whole messages" in result.notes[0]
    assert result.scores["boundaries"] is None


def test_parses_train_the_segmenter_only():
    result = train([as_parse(session) for session in conversations(2)], STUDY, CRF, TaggerSettings())
    assert result.tagger is None
    assert "no codes" in result.notes[0]
    assert result.scores["boundaries"]["f1"] > 0.9


def test_the_only_coded_session_is_not_held_out_from_the_tagger():
    result = train([conversation(0, 2), as_parse(conversation(1))], STUDY, CRF, TaggerSettings(context=0))
    assert result.tagger.codes
    assert result.scores["codes"] is None
    assert result.scores["boundaries"]["support"] > 0


def test_each_of_a_sessions_codings_has_an_equal_share_of_its_weight():
    whole, split = (Segment(0, 0, 9, "a"),), (Segment(0, 0, 4, "a"), Segment(0, 5, 9, "a"))
    codings = (Coding("x", whole), Coding("y", split), Coding("z", (Segment(0, 0, 9),), "parse"))
    session = Session("s", "email", (Message("A", "One. Two."),), codings=codings)
    examples = examples_of([session, replace(session, id="t", codings=codings[:1])])
    segmenter = training.fit_model(small("mlp"), Fitting(examples, tuned={"epochs": 1}), silent)
    assert segmenter.labels(examples[0].passages[0])[:3] == [0, 1 / 3, 0]
    tagger = bilstm.untrained(TaggerSettings(), Fitting(examples), silent)
    dialogues = examples[0].dialogues + examples[1].dialogues
    weights = bilstm.loss_weights(dialogues, tagger.labels(tagger.script(dialogues, silent)))
    assert (weights / weights[-1]).tolist() == pytest.approx([0.5, 0.5, 0.5, 1])


def test_progress_only_grows_and_ends_at_one():
    shares = []
    train(
        conversations(2),
        STUDY,
        CRF,
        TaggerSettings(context=0),
        progress=lambda share, _: shares.append(round(share, 9)),
    )
    assert shares == sorted(shares)
    assert (shares[0], shares[-1]) == (0, 1)


@pytest.mark.parametrize(("settings", "step"), [(CRF, "Training"), (small("mlp"), "Learning word vectors")])
def test_raising_from_progress_cancels_work_inside_other_libraries(settings, step):
    def cancel(share, label):
        if label == step:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        training.fit_model(settings, Fitting(examples_of(conversations(1))), cancel)


def test_a_very_long_email_goes_through_the_networks_in_small_pieces(trained):
    from torch import nn

    text = "Well done with the soup, what about sleep? " * 1250
    email = Session("long", "email", (Message("Coach", text, "provider"),))
    sizes = []
    hook = nn.modules.module.register_module_forward_pre_hook(
        lambda module, inputs: sizes.append(inputs[0].shape[1]) if isinstance(module, nn.RNNBase) else None
    )
    with hook:
        [[message]] = propose([email], CODES, segmenter=trained.segmenter)
        [[whole]] = propose([email], CODES, tagger=trained.tagger, grain="turn")
        long = session_of("long", [("provider", [(text.strip(), "AF"), ("Why?", "Q")])])
        for settings in small("crnn", pos=False, embeddings="random"), TaggerSettings():
            training.fit_model(settings, Fitting(examples_of([long]), tuned={"epochs": 1}), silent)
    assert len(message.segments) > 1250
    assert whole.segments[0].code in ("AF", "Q")
    assert max(sizes) <= 128


def test_text_with_no_words_trains_without_punctuation_features():
    session = session_of("s", [("client", [("👍", "aside"), ("?!", "answer")])])
    for method in ("crf", "mlp"):
        segmenter = train([session], STUDY, small(method, punctuation=False), None).segmenter
        proposal = propose([uncoded(NEW)], CODES, segmenter=segmenter)[0]
        assert len(proposal) == len(NEW.messages)


def test_training_needs_a_coded_session_and_the_file_that_its_settings_name():
    with pytest.raises(UserError, match="nothing to learn"):
        train([uncoded(NEW)], STUDY, CRF, None)
    with pytest.raises(UserError, match="GloVe file"):
        train([NEW], STUDY, None, TaggerSettings(embeddings="file"))


@pytest.mark.parametrize(
    "settings", [SegmenterSettings("mlp", window=4), TaggerSettings(context=3, speaker=False)]
)
def test_settings_round_trip_through_json(settings):
    assert type(settings)(**json.loads(json.dumps(asdict(settings)))) == settings


@pytest.mark.parametrize(
    ("kind", "values"),
    [
        (SegmenterSettings, {"method": "bilstm"}),
        (SegmenterSettings, {"embeddings": "contextual"}),
        (SegmenterSettings, {"pos": "false"}),
        (SegmenterSettings, {"embedding_size": 10**9}),
        (TaggerSettings, {"context": True}),
        (TaggerSettings, {"context": 4}),
        (TaggerSettings, {"encoder": " "}),
    ],
)
def test_bad_settings_are_refused(kind, values):
    with pytest.raises(UserError):
        kind(**values)

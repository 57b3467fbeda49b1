import gzip

import numpy as np
import pytest
import torch
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from modelsvc import artifacts
from modelsvc.corpus import Message, Session
from modelsvc.encoder import hub, reader, reading
from modelsvc.encoder.locating import EncoderMissing, locate
from modelsvc.encoder.network import WINDOW, Network, Shape
from modelsvc.encoder.packing import pack, unpack
from modelsvc.encoder.stream import stream_of
from modelsvc.evaluation import evaluate
from modelsvc.examples import Passage, examples_of
from modelsvc.fitting import fit_model
from modelsvc.methods import DEFAULT_ENCODER, SegmenterSettings, TaggerSettings
from modelsvc.progress import silent
from modelsvc.proposals import propose
from modelsvc.protocols import Fitting
from modelsvc.starters.loading import starter_segmenter, starter_tagger
from modelsvc.study import CodeText, Study
from tests.modelsvc.made_up import CODES, STUDY, conversation, conversations, uncoded

pytestmark = pytest.mark.usefixtures("encoder")

ACTS = Study(tuple(map(CodeText, ("sd", "qy", "qw", "ny", "nn"))))
TEXTS = st.lists(
    st.sampled_from(
        [
            "Yes",
            "no,",
            "I don't.",
            "[SEP]",
            "你好。",
            "e\u0301",
            "👩‍⚕️",
            "\u200b",
            "\n",
            " ",
            " ",
            "?",
            "x" * 120,
        ]
    )
    | st.text(max_size=4),
    max_size=25,
).map("".join)


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(TEXTS, max_size=4))
def test_any_text_is_covered_by_coded_segments(texts):
    session = Session("s", "transcript", tuple(Message("AB"[i % 2], text) for i, text in enumerate(texts)))
    [proposal] = propose(
        [session], ACTS.roles, segmenter=starter_segmenter(ACTS), tagger=starter_tagger(ACTS)
    )
    for text, message in zip(texts, proposal, strict=True):
        pieces = [text[segment.start : segment.end] for segment in message.segments]
        assert "".join("".join(pieces).split()) == "".join(text.split())
        assert all(piece and piece == piece.strip() for piece in pieces)
        assert all(segment.code in ACTS.roles for segment in message.segments)


@pytest.mark.parametrize("words", [1, WINDOW - 1, WINDOW, 2 * WINDOW, 1000])
def test_each_piece_gets_one_state_however_long_the_passage(words):
    network = Network(Shape(DEFAULT_ENCODER, 1, ("own",), {})).eval()
    stream = stream_of([Passage(" ".join(["so"] * words))], network.vocabulary)
    assert len(reading.read_streams(network, [stream], silent)[0]) == len(stream) == words + 1


def test_the_encoders_own_markers_are_plain_text_in_a_message():
    vocabulary = hub.vocabulary(DEFAULT_ENCODER)
    assert (stream_of([Passage("a [SEP] b")], vocabulary).ids == vocabulary.separator).sum() == 1


def test_packing_keeps_a_change_in_about_three_bits_a_weight():
    torch.manual_seed(0)
    network = Network(Shape(DEFAULT_ENCODER, 1, ("own",), {"own": ["a", "b"]}))
    tuned = [weight for weight in network.parameters() if weight.requires_grad]
    for weight in tuned:
        weight.detach().add_(torch.randn_like(weight), alpha=0.01)
    packed = pack(network)
    assert len(packed) < 0.7 * sum(weight.numel() for weight in tuned)
    for before, after in zip(network.parameters(), unpack(packed).parameters(), strict=True):
        assert (before - after).square().mean().sqrt() < 0.0025


def test_weights_are_refused_on_another_encoder_than_they_were_tuned_from():
    plain = gzip.decompress(pack(Network(Shape(DEFAULT_ENCODER, 1, ("own",), {}))))
    at = plain.index(b'"pretrained": "') + len('"pretrained": "')
    with pytest.raises(EncoderMissing, match="not the one that the model was tuned from"):
        unpack(gzip.compress(plain[:at] + b"x" + plain[at + 1 :], 1))


def test_an_empty_folder_says_what_to_put_there(tmp_path):
    with pytest.raises(EncoderMissing, match=r"model\.safetensors"):
        locate(str(tmp_path))


def test_boundaries_and_codes_come_from_one_reading(monkeypatch):
    read, real = [], reader.read_streams
    monkeypatch.setattr(reader, "read_streams", lambda *given: read.extend(given[1]) or real(*given))
    sessions = [uncoded(conversation(number)) for number in (901, 902)]
    propose(sessions, ACTS.roles, segmenter=starter_segmenter(ACTS), tagger=starter_tagger(ACTS))
    assert len(read) == 2


def test_one_tuning_serves_both_halves_and_a_blend_and_survives_saving(tmp_path):
    fitting = Fitting(examples_of(conversations(6)), study=STUDY)
    segmenter = fit_model(SegmenterSettings(method="encoder"), fitting, silent)
    taggers = [fit_model(TaggerSettings(method=method), fitting, silent) for method in ("encoder", "blend")]
    assert segmenter.reader is taggers[0].reader is taggers[1].encoder.reader
    unseen = [conversation(number) for number in (50, 51)]
    dialogues = [example.dialogues[0] for example in examples_of(unseen)]
    artifacts.save(segmenter, tmp_path / "segmenter")
    for tagger in taggers:
        artifacts.save(tagger, folder := tmp_path / tagger.settings.method)
        restored = artifacts.load(folder)
        assert np.allclose(
            *(each.chances(dialogues, CODES, silent) for each in (tagger, restored)), atol=1e-3
        )
        assert (
            evaluate(unseen, CODES, artifacts.load(tmp_path / "segmenter"), restored)["corrections_per_100"]
            < 15
        )

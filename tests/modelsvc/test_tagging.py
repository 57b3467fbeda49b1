from dataclasses import replace

import pytest
import torch
from torch import nn
from torch.nn.utils.rnn import pack_sequence, unpack_sequence

from modelsvc import artifacts
from modelsvc.corpus import Message, Session
from modelsvc.errors import UserError
from modelsvc.examples import Dialogue, Example, examples_of
from modelsvc.methods import TaggerSettings
from modelsvc.progress import silent
from modelsvc.proposals import propose, tag_next
from modelsvc.protocols import Fitting
from modelsvc.taggers import bilstm
from modelsvc.training import train
from tests.modelsvc.made_up import CODES, STUDY, THINGS, conversation, conversations, spans_and_codes

NEW = conversation(99)
QUESTION, REPLY = "what about sleep?", "I like soup. It is good."


@pytest.fixture
def erratic():
    """Large random weights, so that every tag depends on the tags before it."""
    tagger = bilstm.untrained(TaggerSettings(context=2), Fitting(examples_of([NEW])), silent)
    for weight in (tagger.network.tags.weight, tagger.network.output.weight):
        nn.init.normal_(weight, std=5)
    tagger.network.eval()
    return tagger


def test_tagging_all_at_once_equals_tagging_one_utterance_at_a_time(erratic):
    utterances = Example(NEW).dialogues[0].utterances
    anyone = dict.fromkeys(CODES)
    together = [ranked[0][0] for ranked in erratic.tag([Dialogue(utterances, ())] * 2, anyone, silent)[1]]
    messages, in_turn = [Message(u.speaker, u.text, u.role) for u in utterances], []
    for count in range(1, len(messages) + 1):
        in_turn.append(tag_next(erratic, messages[:count], in_turn, anyone)[0][0])
    assert together == in_turn
    assert len(set(together)) > 1


def test_proposals_never_read_a_codings_own_codes(erratic):
    [coding] = NEW.codings
    recoded = replace(coding, segments=tuple(replace(segment, code="Q") for segment in coding.segments))
    first, second = (
        propose([replace(NEW, codings=(each,))], CODES, tagger=erratic) for each in (coding, recoded)
    )
    assert first == second


def test_online_tagging_uses_the_earlier_codes_that_it_is_given(erratic):
    messages = [Message("a", QUESTION), Message("b", REPLY)]
    assert tag_next(erratic, messages, ["Q"], CODES) != tag_next(erratic, messages, ["aside"], CODES)
    assert tag_next(erratic, messages, ["unheard of"], CODES) == tag_next(erratic, messages, [None], CODES)
    with pytest.raises(UserError, match="no utterance"):
        tag_next(erratic, [], [], CODES)
    with pytest.raises(UserError, match="more earlier codes"):
        tag_next(erratic, messages, ["Q", "Q"], CODES)


@torch.no_grad()
def test_buckets_and_two_one_way_lstms_equal_a_packed_bilstm(erratic):
    network = erratic.network
    inputs = [torch.randint(len(erratic.vocabulary), (length,)) for length in (30, 1, 7, 3, 60, 9)]
    reference = nn.LSTM(network.size, network.forwards.hidden_size, bidirectional=True)
    backwards = {f"{name}_reverse": value for name, value in network.backwards.state_dict().items()}
    reference.load_state_dict(network.forwards.state_dict() | backwards)
    states = unpack_sequence(
        reference(pack_sequence([network.words(own) for own in inputs], enforce_sorted=False))[0]
    )
    expected = torch.stack([(network.attention(own).softmax(0) * own).sum(0) for own in states])
    torch.testing.assert_close(network.read(inputs), expected)


def test_codes_are_limited_to_those_in_the_codebook_that_the_speaker_may_take(trained):
    codes = {"Q": "provider", "never seen": "provider"}
    proposal = propose([NEW], codes, tagger=trained.tagger)[0]
    found = {
        (m.role, s.code, s.likeliest) for m, p in zip(NEW.messages, proposal, strict=True) for s in p.segments
    }
    assert found == {("provider", "Q", (("Q", 1.0),)), ("client", None, ())}


def test_up_to_three_likeliest_codes_come_best_first(erratic):
    chances = [chance for _, chance in tag_next(erratic, [Message("anyone", REPLY)], [], CODES)]
    assert len(chances) == 3
    assert chances == sorted(chances, reverse=True)


def test_thoughts_join_sentences_with_one_code_but_not_over_a_skip(trained):
    praise = "Well done with the soup. "
    text = praise * 2 + "> quoted " + praise + "what about sleep?"
    session = Session("s", "email", (Message("provider", text, "provider", skip=((50, 58),)),))
    [[message]] = propose([session], CODES, tagger=trained.tagger, grain="thought")
    only_praise = propose([session], {"AF": None}, tagger=trained.tagger, grain="thought")[0][0]
    assert [(s.start, s.end) for s in only_praise.segments] == [(0, 49), (59, len(text))]
    assert [at for at, _ in only_praise.splits] == [25, 84]
    assert (message.segments[-1].start, message.segments[-1].code) == (84, "Q")


def test_empty_sessions_and_messages_get_empty_proposals(trained):
    sessions = [Session("a", "email", ()), Session("b", "email", (Message("x", "  "),))]
    empty, [blank] = propose(sessions, CODES, segmenter=trained.segmenter, tagger=trained.tagger)
    assert (empty, blank.segments) == ([], ())


def test_a_frozen_encoder_in_a_folder_gives_contextual_embeddings(tmp_path):
    from transformers import BertConfig, BertModel, BertTokenizer

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "well", "what", "i", "?", ",", ".", *THINGS]
    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=len(words),
        hidden_size=16,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=16,
    )
    BertModel(config).save_pretrained(tmp_path / "encoder")
    (tmp_path / "encoder/vocab.txt").write_text("\n".join(words))
    BertTokenizer.from_pretrained(tmp_path / "encoder").save_pretrained(tmp_path / "encoder")
    settings = TaggerSettings(embeddings="contextual", encoder=str(tmp_path / "encoder"))
    artifacts.save(train([conversation(0, 20)], STUDY, None, settings).tagger, tmp_path / "model")
    proposal = propose([NEW], CODES, tagger=artifacts.load(tmp_path / "model"))[0]
    assert spans_and_codes(proposal) == list(NEW.codings[0].segments)


def test_a_folder_without_an_encoder_gets_a_message(tmp_path):
    with pytest.raises(UserError, match="is missing from the folder"):
        train(conversations(1), STUDY, None, TaggerSettings(embeddings="contextual", encoder=str(tmp_path)))

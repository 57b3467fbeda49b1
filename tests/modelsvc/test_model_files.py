import gzip
import json

import numpy as np
import pytest
from gensim.models import KeyedVectors

from modelsvc import artifacts, vector_files
from modelsvc.errors import UserError
from modelsvc.methods import TaggerSettings
from modelsvc.progress import silent
from modelsvc.proposals import propose
from modelsvc.training import train
from modelsvc.vector_files import check_vectors, read_vectors
from tests.modelsvc.made_up import CODES, STUDY, conversation, uncoded

WORDS = ["soup", "Soup", "café", "kale", "sleep"]
VALUES = np.random.default_rng(0).normal(size=(len(WORDS), 6)).astype(np.float32)


def vectors_file(path, **layout):
    vectors = KeyedVectors(VALUES.shape[1])
    vectors.add_vectors(WORDS, VALUES)
    vectors.save_word2vec_format(str(path), **layout)
    return path


def test_saved_models_propose_the_same_and_hold_no_pickle(trained, tmp_path):
    models = {"segmenter": trained.segmenter, "tagger": trained.tagger}
    for name, model in models.items():
        artifacts.save(model, tmp_path / name)
    loaded = {name: artifacts.load(tmp_path / name) for name in models}
    sessions = [uncoded(conversation(7))]
    assert propose(sessions, CODES, **loaded) == propose(sessions, CODES, **models)
    assert {path.suffix for path in tmp_path.glob("*/*")} == {".json", ".safetensors"}


@pytest.mark.parametrize("name", ["manifest.json", "model.json", "weights.safetensors"])
def test_a_cut_off_or_missing_file_is_named(trained, tmp_path, name):
    artifacts.save(trained.tagger, tmp_path)
    path = tmp_path / name
    for damage in (lambda: path.write_bytes(path.read_bytes()[:-9]), path.unlink):
        damage()
        with pytest.raises(UserError, match=f"{name} is missing or damaged"):
            artifacts.load(tmp_path)


def test_a_model_in_a_later_format_is_refused(tmp_path):
    (tmp_path / "manifest.json").write_text(json.dumps({"format": artifacts.FORMAT + 1}))
    with pytest.raises(UserError, match="newer Turnmark"):
        artifacts.load(tmp_path)


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("layout", [{}, {"binary": True}, {"write_header": False}])
def test_word2vec_and_glove_files_are_read_whatever_their_name(tmp_path, layout, packed):
    path = vectors_file(tmp_path / "upload", **layout)
    if packed:
        path.write_bytes(gzip.compress(path.read_bytes()))
    assert check_vectors(path) == 6
    read = read_vectors(path, set(), silent)
    assert list(read) == ["soup", "café", "kale", "sleep"]
    np.testing.assert_allclose(list(read.values()), VALUES[[0, 2, 3, 4]])


def test_windows_line_ends_and_words_with_spaces_are_read(tmp_path):
    (tmp_path / "v").write_bytes(b"\xef\xbb\xbfa 1 2 \r\n. . . 3 4\r\n\r\n")
    assert {w: list(v) for w, v in read_vectors(tmp_path / "v", (), silent).items()} == {
        "a": [1, 2],
        ". . .": [3, 4],
    }


def test_a_long_file_gives_only_its_common_and_wanted_words(tmp_path, monkeypatch):
    monkeypatch.setattr(vector_files, "COMMON_WORDS", 1)
    monkeypatch.setattr(vector_files, "MAX_WORDS_READ", 4)
    assert list(read_vectors(vectors_file(tmp_path / "v"), {"kale", "sleep"}, silent)) == ["soup", "kale"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "from 2 to"),
        (b"Dear coach, I am well\n", "other than numbers"),
        (b"a 1 2 3\nb 1 2\n", "fewer than the 3"),
        (b"a 1 nan\n", "finite"),
        (b"0 300\n", "no words"),
        (b"5 99999\n", "from 2 to"),
        (b"2 2\na \x00\x00\x80?\x00\x00\x80?b \x00", "ends before"),
        (b"PK\x03\x04 1 2", "zip archive"),
        (gzip.compress(b"a 1 2\n")[:14], "compression"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_vectors_file_is_refused_with_its_cause(tmp_path, content, cause):
    (tmp_path / "v").write_bytes(content)
    with pytest.raises(UserError, match=cause):
        check_vectors(tmp_path / "v")


def test_a_model_keeps_the_files_vectors_and_adds_the_projects_other_words(tmp_path):
    path = vectors_file(tmp_path / "v")
    tagger = train([conversation(0)], STUDY, None, TaggerSettings(embeddings="file"), vectors=path).tagger
    artifacts.save(tagger, tmp_path / "model")
    path.unlink()
    loaded = artifacts.load(tmp_path / "model")
    assert {"kale", "done"} <= set(loaded.vocabulary.words)
    # The project never says "kale", so its vector still points as the file's does, once centred.
    kale = loaded.network.words.weight[loaded.vocabulary.ids(["kale"])[0]].detach().numpy()
    assert np.corrcoef(kale, VALUES[3] - VALUES[[0, 2, 3, 4]].mean(0))[0, 1] == pytest.approx(1)

"""Nothing fetches a user's URL, loads a pickle, or runs code that came with a model."""

import ast
import json
import os
import pickle
import socket
import subprocess
import sys
from email.message import EmailMessage
from functools import cache
from io import BytesIO

import pytest
from django.contrib.sessions.serializers import JSONSerializer
from django.core.cache import caches
from django.core.files.uploadedfile import SimpleUploadedFile
from kombu.exceptions import ContentDisallowed
from kombu.serialization import loads, prepare_accept_content

from annotator import broker
from annotator.actions import importing
from annotator.login_sessions import SessionStore
from annotator.models import CacheEntry
from modelsvc.errors import UserError
from tests.processes import MANAGE
from tests.study import client_for, jsonl, run_jobs, session

SOURCES = [path for package in ("annotator", "modelsvc") for path in (MANAGE.parent / package).rglob("*.py")]
PICKLES = ("pickle", "shelve", "marshal", "dill", "cloudpickle", "joblib.load", "torch.load", "torch.hub")
FETCHES = (
    "requests",
    "httpx",
    "urllib3",
    "urllib.request",
    "http.client",
    "ftplib",
    "smtplib",
    "nltk.download",
)


@cache
def nodes():
    return [(path.name, node) for path in SOURCES for node in ast.walk(ast.parse(path.read_text()))]


def options_in(node):
    if isinstance(node, ast.keyword):
        yield node.arg, node.value
    elif isinstance(node, ast.Dict):
        yield from zip((getattr(key, "value", None) for key in node.keys), node.values, strict=True)


def test_no_module_names_a_way_to_unpickle_or_to_fetch():
    used = set()
    for file, node in nodes():
        if isinstance(node, ast.Import | ast.ImportFrom):
            used |= {
                (file, f"{getattr(node, 'module', '')}.{alias.name}".lstrip(".")) for alias in node.names
            }
        elif isinstance(node, ast.Call) and ast.unparse(node.func).startswith(("torch.", "joblib.", "nltk.")):
            used.add((file, ast.unparse(node.func)))
    assert ("cache.py", "annotator.models.CacheEntry") in used
    banned = tuple(f"{name}." for name in PICKLES + FETCHES)
    assert not [(file, name) for file, name in used if f"{name}.".startswith(banned)]


def test_no_module_allows_a_models_code_or_a_pickled_array():
    told = [
        (file, ast.unparse(value))
        for file, node in nodes()
        for name, value in options_in(node)
        if name in ("trust_remote_code", "allow_pickle")
    ]
    assert told
    assert not [file for file, value in told if value != "False"]


def test_the_model_hub_is_sent_no_usage_reports():
    script = (
        "import modelsvc; from huggingface_hub import constants; print(constants.HF_HUB_DISABLE_TELEMETRY)"
    )
    env = {
        name: value
        for name, value in os.environ.items()
        if "TELEMETRY" not in name and name != "DO_NOT_TRACK"
    }
    assert subprocess.check_output([sys.executable, "-c", script], env=env, cwd=MANAGE.parent) == b"True\n"


def test_a_worker_refuses_a_pickled_message():
    accepted = prepare_accept_content(broker.app().conf.accept_content)
    assert accepted == {"application/json"}
    with pytest.raises(ContentDisallowed):
        loads(pickle.dumps([1]), "application/x-python-serialize", "binary", accept=accepted)


def test_sessions_and_caches_hold_json(db):
    assert SessionStore().serializer is JSONSerializer
    [store] = caches.all()
    assert store.add("tries", [1.5], 60)
    assert not store.add("tries", [], 60)
    assert CacheEntry.objects.get().value == store.get("tries") == [1.5]
    store.set("tries", [2.5], 0)
    assert store.get("tries") is None
    assert store.add("tries", [], 60)


class Trap:
    """Unpickling it makes a folder."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


def test_an_uploaded_pickle_is_never_opened(study, tmp_path):
    trap, ada = pickle.dumps(Trap(tmp_path / "sprung")), client_for("ada")
    for name in ("vectors.bin", "vectors.model", "vectors.kv", "vectors.txt"):
        sent = ada.post(
            f"{study.url}experiments/vectors/", {"vectors": SimpleUploadedFile(name, trap)}, follow=True
        )
        assert [notice.level_tag for notice in sent.context["messages"]] == ["error"]
    with pytest.raises(UserError):
        importing.import_files(study.project, [("sessions.pkl", BytesIO(trap))])
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize("model_type", ["bert", "its-own"])
def test_a_model_that_brings_code_and_a_pickle_is_refused_with_neither_run(tmp_path, monkeypatch, model_type):
    from modelsvc.encoder.hub import pretrained
    from modelsvc.name_finding import find_names

    sprung = tmp_path / "sprung"
    classes = dict.fromkeys(["AutoConfig", "AutoModel", "AutoModelForTokenClassification"], "own.Thing")
    (tmp_path / "config.json").write_text(json.dumps({"model_type": model_type, "auto_map": classes}))
    (tmp_path / "own.py").write_text(f"import os\nos.mkdir({str(sprung)!r})\n")
    for name in ("tokenizer.json", "tokenizer_config.json", "vocab.txt"):
        (tmp_path / name).write_text("{}")
    (tmp_path / "pytorch_model.bin").write_bytes(pickle.dumps(Trap(sprung)))
    if model_type != "bert":
        (tmp_path / "model.safetensors").touch()
    # Left to itself, the library asks at the terminal whether to run the code.
    monkeypatch.setattr("builtins.input", lambda *_: "y")
    with pytest.raises(UserError):
        pretrained(str(tmp_path))
    with pytest.raises(UserError):
        list(find_names(str(tmp_path), ["Hello, Noor."]))
    assert not sprung.exists()


def test_addresses_in_users_files_are_never_visited(study):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        mail = EmailMessage()
        mail["From"], mail["To"], mail["Subject"] = "a@example.org", "b@example.org", url
        mail.set_content(f'<link href="{url}" rel="stylesheet"><p>Look.<img src="{url}">', subtype="html")
        plain = jsonl(session("linked", ("Coach", url, "OQ"), coders=["a"], meta={"audio": url}))
        importing.import_files(study.project, [("a.eml", BytesIO(bytes(mail))), ("b.jsonl", BytesIO(plain))])
        entity = f'<!DOCTYPE a [<!ENTITY e SYSTEM "{url}">]><ANNOTATION_DOCUMENT>&e;</ANNOTATION_DOCUMENT>'
        with pytest.raises(UserError):
            importing.import_files(study.project, [("c.eaf", BytesIO(entity.encode()))])
        run_jobs()
        assert len(study.exported()) == 2
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()

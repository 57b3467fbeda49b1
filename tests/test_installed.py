"""Turnmark installed outside the checkout. Its dependencies are borrowed from this environment."""

import json
import re
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.processes import MANAGE, Server, own_folder, turnmark
from tests.scripts import first_admins_script
from tests.study import jsonl, session

CHECKOUT = MANAGE.parent
QUICKLY = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation"]
TURNS = [
    ("A", "Do you have any pets?", "qy"),
    ("B", "We have two dogs and a cat.", "other"),
    ("A", "Uh-huh.", "b"),
]


def pip(*arguments):
    subprocess.run([sys.executable, "-m", "pip", *arguments], check=True)


def committed_copy(repository):
    """A repository of its own with the checkout's files as they are now, less those that git ignores."""
    subprocess.run(["git", "init", "--quiet", "--bare", repository], check=True)
    git = ["git", "--git-dir", repository, "--work-tree", CHECKOUT, "-c", "user.name=t", "-c", "user.email=t"]
    for step in (["add", "."], ["commit", "--quiet", "--no-gpg-sign", "--message", "All"]):
        subprocess.run(git + step, cwd=CHECKOUT, check=True)
    return repository


@pytest.fixture(params=["wheel", "git URL"])
def command(request, tmp_path, monkeypatch):
    if request.param == "wheel":
        pip("wheel", *QUICKLY, "--wheel-dir", tmp_path, CHECKOUT)
        (source,) = tmp_path.glob("*.whl")
    else:
        source = f"git+{committed_copy(tmp_path / 'turnmark.git').as_uri()}"
    home = tmp_path / "venv"
    venv.create(home, symlinks=True)
    # A folder named in a .pth file has its own .pth files ignored, so the checkout stays out of reach.
    (packages,) = home.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    pip("--python", home / "bin/python", "install", *QUICKLY, "--ignore-installed", source)
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    return [home / "bin/turnmark"]


def test_it_serves_styled_pages_proposes_with_the_starters_trains_and_exports(command, encoder, tmp_path):
    env = own_folder(tmp_path / "data")

    def run(*arguments):
        return turnmark(env, *arguments, program=command).stdout

    def codes(what):
        exported = map(json.loads, run("export", "Pets", "--what", what).splitlines())
        return {each["id"]: [s["code"] for s in each["codings"][0]["segments"]] for each in exported}

    where = run("shell", "--verbosity", "0", "--command", "import modelsvc; print(modelsvc.__file__)")
    assert Path(where).is_relative_to(tmp_path)

    Path("new.jsonl").write_bytes(jsonl(session("new", *TURNS)))
    run("import", "Pets", "new.jsonl", "--codebook", "rare-da")
    run("propose", "Pets")
    assert codes("proposals")["new"][0] == "qy"

    Path("coded.jsonl").write_bytes(jsonl(session("coded", *TURNS[::-1], coders=["kim"])))
    run("import", "Pets", "coded.jsonl")
    run("train", "Pets", "--segmenter", "none", "--tagger", "bilstm")
    assert codes("final") == {"coded": ["b", "other", "qy"]}

    with Server(env, "--no-workers", program=command) as server:
        admin = first_admins_script(server)
        coding = admin.post(f"{server.url}/api/projects/1/next/").json()["coding"]
        for page in ("/projects/1/", f"/codings/{coding}/"):
            files = re.findall(r'(?:href|src)="(/static/.+?)"', admin.get(server.url + page).text)
            answers = [admin.get(server.url + file) for file in files]
            assert all(answer.ok for answer in answers)
            assert any("text/css" in answer.headers["Content-Type"] and answer.text for answer in answers)

"""The real server and workers."""

import os
import signal
import subprocess
import uuid
from contextlib import ExitStack, contextmanager

import pytest

from annotator.models import Job
from tests import services
from tests.processes import Process, Server, own_folder, turnmark, wait_until
from tests.scripts import first_admins_script
from tests.study import chat, jsonl


def is_gone(server):
    """Whether nothing is left of its process group but, perhaps, processes waiting to be reaped."""
    states = subprocess.run(
        ["ps", "-A", "-o", "pgid=,stat="], capture_output=True, text=True, check=True
    ).stdout
    rows = (line.split() for line in states.splitlines())
    return not any(group == str(server.process.pid) and state[0] != "Z" for group, state in rows)


def test_ctrl_c_stops_everything_and_a_busy_port_is_explained(tmp_path):
    server = Server(own_folder(tmp_path), "--demo").start()
    try:
        second = turnmark(own_folder(tmp_path / "other"), *server.arguments, check=False)
        assert "Try another --port" in second.stderr
    finally:
        assert server.stop() == 0
    wait_until(lambda: is_gone(server), 10)
    assert f"{server.url}/join/" in server.output
    assert "Traceback" not in server.output


def test_killing_the_server_outright_leaves_no_children(tmp_path):
    with Server(own_folder(tmp_path)) as server:
        os.kill(server.process.pid, signal.SIGKILL)
        wait_until(lambda: is_gone(server), 20)
        assert not server.answers()


@pytest.fixture(params=["embedded", "PostgreSQL, Redis and two workers"])
def installation(request, tmp_path):
    if request.param == "embedded":
        yield own_folder(tmp_path)
        return
    with services.PostgreSQL() as database, services.Redis() as broker:
        yield own_folder(tmp_path) | {"DATABASE_URL": database.url, "REDIS_URL": broker.url}


@contextmanager
def running(installation):
    """The server, and the workers that run apart from it."""
    apart = ["light", "training"] if installation["REDIS_URL"] else []
    processes = [Server(installation, *["--no-workers"] * bool(apart))]
    processes += [Process(installation, "worker", "--queue", queue) for queue in apart]
    with ExitStack() as stack:
        yield [stack.enter_context(process) for process in processes]


def test_a_script_codes_trains_tags_and_measures_agreement_with_real_workers(installation, tmp_path):
    (tmp_path / "sessions.jsonl").write_bytes(jsonl(chat("one", ["a"]), chat("two")))
    turnmark(installation, "import", "Study", tmp_path / "sessions.jsonl", "--codebook", "misc")
    with running(installation) as (server, *workers):
        script = first_admins_script(server)
        api = f"{server.url}/api/projects/{script.get(f'{server.url}/api/projects/').json()[0]['id']}/"
        session = script.get(f"{api}sessions/").json()["results"][0]["id"]
        coding = f"{server.url}/api/codings/{script.post(f'{api}sessions/{session}/open/').json()['coding']}/"
        code = next(each["id"] for each in script.get(coding).json()["codes"] if each["code"] == "OQ")
        marks = [{"start": 0, "code": code, "origin": "changed"}]
        edit = {"id": str(uuid.uuid4()), "target": "0", "value": marks, "after": None}
        assert script.post(f"{coding}edits/", json={"edits": [edit]}).json()["saved"] == [edit["id"]]
        assert script.post(f"{coding}submit/", json={"heads": {"0": edit["id"]}}).ok

        job = script.post(f"{api}train/", json={"segmenter": "none"}).json()
        wait_until(lambda: script.get(f"{api}jobs/{job['id']}/").json()["state"] not in Job.ACTIVE, 180)
        said = [
            {"speaker": "Coach", "role": "provider", "text": "What would you like to change?", "code": "OQ"},
            {"speaker": "Client", "role": "client", "text": "Fewer takeaways, zanzibar."},
        ]
        assert script.post(f"{api}tag/", json={"utterances": said}).json()["code"] == "D+"
        wait_until(lambda: script.get(f"{api}agreement/").ok)
    logs = "".join(process.output for process in (server, *workers))
    assert "zanzibar" not in logs and "Traceback" not in logs
    assert "zanzibar" not in turnmark(installation, "dumpdata", "annotator.Job").stdout

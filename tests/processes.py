"""Real Turnmark processes for tests and benchmarks."""

import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
import weakref
from contextlib import suppress
from pathlib import Path

import requests

MANAGE = Path(__file__).resolve().parent.parent / "manage.py"
TURNMARK = (sys.executable, MANAGE)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, seconds=60):
    """The condition's first true value."""
    start = time.monotonic()
    while not (value := condition()):
        waited = time.monotonic() - start
        assert waited < seconds, "gave up waiting"
        # Ever less often, or asking would starve the low-priority worker that is waited for.
        time.sleep(min(1, 0.05 + waited / 20))
    return value


def own_folder(folder):
    """The environment of an installation with nothing but an empty data folder."""
    return {"TURNMARK_DATA_DIR": str(folder), "DATABASE_URL": "", "REDIS_URL": ""}


def turnmark(env, *arguments, check=True, program=TURNMARK):
    command = [*program, *map(str, arguments)]
    done = subprocess.run(command, env=os.environ | env, capture_output=True, encoding="utf-8", timeout=600)
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == 0 or not check, done.stderr
    return done


def in_django(env, script):
    """Run Python in another installation, and give back whatever it names `answer`."""
    script += "\nimport json; print(json.dumps(answer))"
    return json.loads(turnmark(env, "shell", "--verbosity", "0", "--command", script).stdout)


class Process:
    """A long-running command, in a process group of its own."""

    def __init__(self, env, *arguments, program=TURNMARK):
        self.env, self.arguments, self.program = env, arguments, program
        self.log = tempfile.TemporaryFile("a+", encoding="utf-8")  # noqa: SIM115
        # Its output is still read after it has stopped.
        weakref.finalize(self, self.log.close)
        self.process = None

    def start(self):
        self.process = subprocess.Popen(
            [*self.program, *self.arguments],
            env=os.environ | self.env,
            stdout=self.log,
            stderr=self.log,
            start_new_session=True,
        )
        return self

    def signal(self, number):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, number)
        return self.process.wait(30)

    def stop(self):
        """As Ctrl-C in a terminal does."""
        return self.signal(signal.SIGINT)

    def kill(self):
        self.signal(signal.SIGKILL)

    @property
    def output(self):
        self.log.seek(0)
        return self.log.read()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()


class Server(Process):
    """`turnmark serve`. It can be stopped and started again on the same port."""

    def __init__(self, env, *options, program=TURNMARK):
        port = free_port()
        super().__init__(env, "serve", "--port", str(port), *options, program=program)
        self.url = f"http://127.0.0.1:{port}"

    def start(self):
        super().start()
        try:
            wait_until(self._is_up)
        except BaseException:
            self.kill()
            raise
        return self

    def _is_up(self):
        assert self.process.poll() is None and "The web server ended" not in self.output, self.output
        return self.answers()

    def answers(self):
        try:
            return requests.get(f"{self.url}/healthz", timeout=30).ok
        except requests.ConnectionError:
            return False

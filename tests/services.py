"""Throwaway Redis and PostgreSQL servers on loopback. Each can crash and be started again."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest
import redis

from tests.processes import free_port, wait_until


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Redis:
    def __init__(self):
        if not shutil.which("redis-server"):
            pytest.skip("Redis is not installed")
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.client = redis.Redis.from_url(self.url)

    def start(self):
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        wait_until(lambda: listens(self.port))

    def stop(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.client.close()
        self.stop()


class PostgreSQL:
    def __init__(self, options=""):
        self.options = options
        # Debian keeps the server's programs off the PATH.
        installed = Path("/usr/lib/postgresql").glob("*/bin/pg_ctl")
        self.program = shutil.which("pg_ctl") or max(installed, default=None)
        if not self.program:
            pytest.skip("PostgreSQL is not installed")
        # It refuses to run as root.
        self.owner = "postgres" if os.geteuid() == 0 else None
        self.port = free_port()
        self.url = f"postgres://turnmark@127.0.0.1:{self.port}/postgres"

    def _control(self, *arguments):
        command = [self.program, "--pgdata", f"{self.folder}/data", "--silent", *arguments]
        subprocess.run(command, user=self.owner, cwd=self.folder, check=True)

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k {self.folder} {self.options}"
        self._control("start", "--log", f"{self.folder}/log", "--options", options)

    def stop(self):
        self._control("stop", "--mode", "immediate")

    def __enter__(self):
        self.folder = tempfile.mkdtemp()
        if self.owner:
            shutil.chown(self.folder, self.owner)
        self._control("initdb", "--options", "--username turnmark --auth trust --encoding UTF8 --no-sync")
        self.start()
        return self

    def __exit__(self, *_):
        try:
            self.stop()
        finally:
            shutil.rmtree(self.folder)


@contextmanager
def postgresql():
    """Only the address, for a test that does it no harm."""
    with PostgreSQL() as server:
        yield server.url

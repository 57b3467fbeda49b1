"""Runs a folder of scripts that time Label Studio, doccano and Potato.

Each script prints JSON lines such as {"name": "doccano save median", "p50": 7}.
"""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

NAMES = {"ls": "Label Studio", "doccano": "doccano", "potato": "Potato"}
Record = dict[str, Any]


def run_script(folder: Path, *arguments: str) -> list[Record]:
    print(*arguments, file=sys.stderr)
    command = ["./ns.sh", "venv-client/bin/python", *arguments]
    printed = subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout
    return [json.loads(line) for line in printed.splitlines() if line.startswith("{")]


@contextmanager
def tidied(folder: Path, peer: str = "") -> Iterator[None]:
    """Afterwards, stop the peer and the process that the scripts leave to hold their network namespace."""
    holder = folder / "ns.pid"
    held_before = holder.exists() and holder.read_text()
    try:
        yield
    finally:
        if peer:
            run_script(folder, "peers.py", peer, "stop")
        if holder.exists() and holder.read_text() != held_before:
            with suppress(ProcessLookupError):
                os.kill(int(holder.read_text()), signal.SIGTERM)

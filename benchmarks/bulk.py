"""Time starting, importing and exporting on a real server, weigh its memory, and print Markdown tables.

TURNMARK_SHARED=FOLDER python -m benchmarks.bulk [--peers FOLDER] [--cpu]

With --peers, the scripts there measure Label Studio and doccano in the same run.
"""

import argparse
import os
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import orjson
import psutil
import requests

from benchmarks import annomi
from benchmarks.peers import NAMES, run_script, tidied
from benchmarks.tables import print_rows
from tests.processes import Server, own_folder, turnmark

COPIES = 10
RUNS = 3
SETTLING_SECONDS = 8
FIRST, RESTART, IDLE = "First start, s", "Restart, s", "Memory when idle, MB"
PROPOSALS, CODINGS = "Import 10× AnnoMI as proposals, s", "Import 10× AnnoMI as codings, s"
EXPORT, AFTER = "Export 10× AnnoMI, s", "Memory after those, with Turnmark's encoder loaded, MB"
LIGHT_COMMANDS = [
    "--help",
    "import --help",
    "export Small",
    "agreement Small",
    "analyze Small",
    "reset-link ada",
]
MAKE_ADMIN = """
from annotator.actions import accounts
from annotator.models import User
print(accounts.issue_token(User.objects.create(username="ada", is_superuser=True), "benchmark"))
"""

Figures = dict[str, list[float]]


def family(server: Server) -> list[psutil.Process]:
    first = psutil.Process(server.process.pid)
    return [first, *first.children(recursive=True)]


def cpu_seconds(server: Server) -> float:
    return sum(sum(process.cpu_times()[:4]) for process in family(server))


def megabytes(server: Server) -> float:
    """The proportional set size, which counts shared pages once."""
    return sum(process.memory_full_info().pss for process in family(server)) / 2**20


def start(server: Server, cpu: bool) -> float:
    """Until the sign-in page has been served."""
    began = time.perf_counter()
    requests.get(f"{server.start().url}/login/").raise_for_status()
    return cpu_seconds(server) if cpu else time.perf_counter() - began


def corpus(copies: int, kind: str) -> bytes:
    conversations = enumerate(annomi.conversations() * copies)
    return b"\n".join(orjson.dumps(annomi.transcript(str(n), rows, kind)) for n, rows in conversations)


def time_server(folder: Path, cpu: bool) -> Figures:
    figures: Figures = defaultdict(list)
    for run in range(RUNS):
        server = Server(own_folder(folder / str(run)))
        for row in (FIRST, RESTART):
            try:
                figures[row].append(start(server, cpu))
                print(f"{row}: {figures[row][-1]:.2f}", file=sys.stderr)
            finally:
                server.stop()
    token = turnmark(server.env, "shell", "-v0", "-c", MAKE_ADMIN).stdout.strip()
    with server, requests.Session() as client:
        client.get(f"{server.url}/login/")
        time.sleep(SETTLING_SECONDS)
        figures[IDLE].append(megabytes(server))
        client.headers["Authorization"] = f"Bearer {token}"

        def timed(row: str, send: Callable[[], requests.Response]) -> requests.Response:
            _wait_for_workers(server)
            clock = partial(cpu_seconds, server) if cpu else time.perf_counter
            began, answer = clock(), send()
            figures[row].append(clock() - began)
            print(f"{row}: {figures[row][-1]:.2f}", file=sys.stderr)
            answer.raise_for_status()
            return answer

        for row, kind in {PROPOSALS: "proposal", CODINGS: "coding"}.items():
            files = {"files": ("annomi.jsonl", corpus(COPIES, kind))}
            for run in range(RUNS):
                asked = {"name": f"{kind} {run}", "codebook": "annomi"}
                project = client.post(f"{server.url}/api/projects/", json=asked).json()["id"]
                url = f"{server.url}/api/projects/{project}/"
                sessions = timed(row, partial(client.post, f"{url}import/", files=files)).json()["sessions"]
        for _ in range(RUNS):
            assert timed(EXPORT, partial(client.get, f"{url}export/")).content.count(b"\n") == sessions
        figures[AFTER].append(megabytes(server))
    return figures


def _wait_for_workers(server: Server) -> None:
    """They load the encoder and score what was imported, which must not run into the next timing."""
    before = 0.0
    while (now := cpu_seconds(server)) - before > 0.05:
        before = now
        time.sleep(1)


def time_peer(folder: Path, peer: str, steps: list[str], cpu: bool) -> Figures:
    with tidied(folder, peer):
        records = run_script(folder, "bench_api.py", peer, *steps)
    rows = {
        "first start (wall,cpu)": [FIRST],
        "restart (wall,cpu)": [RESTART],
        "idle": [IDLE],
        "import 10x": [PROPOSALS, CODINGS],
        "export 10x": [EXPORT],
        "memory after bulk": [AFTER],
    }
    figures: Figures = defaultdict(list)
    for record in records:
        for row in rows.get(record["name"].removeprefix(f"{peer} "), ()):
            times = record.get("v") or (record.get("wall"), record.get("cpu"))
            figures[row].append(record.get("pss_mb") or times[cpu])
    return figures


def time_commands(folder: Path, cpu: bool) -> dict[str, float]:
    """From typing the command until it ends, on one session that two people coded."""
    environment = own_folder(folder / "0")
    session = annomi.transcript("one", annomi.conversations()[0], "coding")
    session["codings"] += [
        session["codings"][0] | {"coder": "Copy"},
        session["codings"][0] | {"kind": "adjudication"},
    ]
    (folder / "one.jsonl").write_bytes(orjson.dumps(session))
    turnmark(environment, "import", "Small", folder / "one.jsonl", "--codebook", "annomi")
    turnmark(environment, "shell", "-c", MAKE_ADMIN)
    clock = (lambda: sum(os.times()[2:4])) if cpu else time.perf_counter

    def seconds(command: str) -> float:
        began = clock()
        turnmark(environment, *command.split())
        return clock() - began

    return {command: median(seconds(command) for _ in range(RUNS)) for command in LIGHT_COMMANDS}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "--peers", type=Path, help="the folder of the peers' scripts, with the peers installed"
    )
    parser.add_argument("--cpu", action="store_true", help="give processor time, for a busy machine")
    options = parser.parse_args()
    # An installation has its bytecode, so commands must not compile their libraries each time.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as folder:
        own, commands = time_server(Path(folder), options.cpu), time_commands(Path(folder), options.cpu)
    # Label Studio is by far the quicker of the two at importing and exporting.
    steps = {"ls": ["start", "bulk"], "doccano": ["start"]} if options.peers else {}
    peers = {peer: time_peer(options.peers, peer, steps[peer], options.cpu) for peer in steps}
    rows = []
    for row, figures in own.items():
        shown = ("{:,.0f}" if row.endswith("MB") else "{:.2f}").format
        theirs = [
            f"{shown(median(peer[row]))} ({median(peer[row]) / median(figures):.1f}×)" if peer[row] else ""
            for peer in peers.values()
        ]
        rows.append([row, shown(median(figures)), *theirs])
    print_rows(["Processor time" if options.cpu else "", "Turnmark", *(NAMES[peer] for peer in peers)], rows)
    print_rows(["Command", "Seconds"], ([f"`turnmark {name}`", f"{s:.2f}"] for name, s in commands.items()))


if __name__ == "__main__":
    main()

"""Many coders saving at once, as Markdown tables.

TURNMARK_SHARED=FOLDER python -m benchmarks.load [--peers FOLDER] [--only flat-out|sqlite|postgresql]

Ten coders save flat out on SQLite; with --peers, so do ten in doccano. Then, on each database, 50 coders
save once a second while a model trains. Every edit is read back. PostgreSQL and Redis must be installed.
"""

import argparse
import random
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median, quantiles

import psutil
import requests

from benchmarks import peers
from benchmarks.corpora import corpus_file
from benchmarks.tables import print_rows
from tests import services
from tests.coders import Coder, seat_in
from tests.processes import Server, in_django, own_folder, turnmark

# As long as each of doccano's runs.
SECONDS = 20
TRAIN = """
from annotator.actions import training
from annotator.models import Job, Project
from modelsvc.methods import SegmenterSettings
from tests.study import client_for, user
project = Project.objects.get(name="Switchboard")
Job.objects.filter(state="queued").update(state="cancelled")
job = training.request_training(project, None, SegmenterSettings(method="crnn"), None)
project.members.create(user=user("watcher"), name="watcher", role="admin")
answer = [f"/api/projects/{project.pk}/jobs/{job.pk}/", client_for("watcher").cookies["sessionid"].value]
"""


@dataclass
class Load:
    milliseconds: list[float]
    seconds: float
    errors: int
    nothing_lost: bool
    web_cpu: float
    training_cpu: float

    def figures(self) -> list[str]:
        saves = len(self.milliseconds)
        times = [median(self.milliseconds), quantiles(self.milliseconds, n=20)[-1]]
        return [
            f"{saves / self.seconds:,.0f}",
            *(f"{ms:.1f}" for ms in (*times, 1000 * self.web_cpu / saves)),
            str(self.errors),
            "none" if self.nothing_lost else "SOME",
        ]


def cpu_seconds(server: Server) -> tuple[float, float]:
    """Of the web server, and of the process with the lowest priority, which is the one that trains."""
    supervisor = psutil.Process(server.process.pid)
    family = supervisor.children(recursive=True)
    web = [each for each in family if each.nice() == supervisor.nice()]
    trainer = max(family, key=psutil.Process.nice)
    return sum(sum(each.cpu_times()[:2]) for each in web), sum(trainer.cpu_times()[:2])


def apply_load(server: Server, coders: list[Coder], pause: float) -> Load:
    """A save is timed from when it was due, so a slow answer cannot hide by delaying the next."""
    assert all(coder.save() for coder in coders)
    phases = random.Random(0)
    before, start = cpu_seconds(server), time.perf_counter()

    def work(coder: Coder, phase: float) -> list[float]:
        times, due = [], start + phase * pause
        while due < start + SECONDS:
            time.sleep(max(0, due - time.perf_counter()))
            if coder.save():
                times.append(1000 * (time.perf_counter() - due))
            due = due + pause if pause else time.perf_counter()
        return times

    with ThreadPoolExecutor(len(coders)) as pool:
        times = [ms for own in pool.map(work, coders, [phases.random() for _ in coders]) for ms in own]
    seconds = time.perf_counter() - start
    used = [after - earlier for after, earlier in zip(cpu_seconds(server), before, strict=True)]
    errors = sum(coder.failures for coder in coders)
    return Load(times, seconds, errors, all(coder.has_lost_nothing() for coder in coders), *used)


@contextmanager
def installation(database: str) -> Iterator[dict[str, str]]:
    print("Turnmark on", database, file=sys.stderr)
    with ExitStack() as stack:
        env = own_folder(stack.enter_context(tempfile.TemporaryDirectory()))
        if database == "PostgreSQL":
            env["DATABASE_URL"] = stack.enter_context(services.PostgreSQL()).url
            env["REDIS_URL"] = stack.enter_context(services.Redis()).url
        yield env


def flat_out() -> Load:
    with installation("SQLite") as env:
        seats = seat_in(env, 10)
        with Server(env) as server:
            return apply_load(server, [Coder(server.url, **seat) for seat in seats], pause=0)


def during_training(database: str) -> Load:
    with installation(database) as env:
        seats = seat_in(env, 50)
        turnmark(env, "import", "Switchboard", corpus_file("swda-rare", "dev"), "--codebook", "rare-da")
        address, cookie = in_django(env, TRAIN)
        with Server(env) as server:

            def job() -> dict:
                return requests.get(server.url + address, cookies={"sessionid": cookie}, timeout=60).json()

            while (seen := job())["progress"] < 0.02:
                assert seen["state"] in ("queued", "running"), seen["error"]
                time.sleep(0.5)
            load = apply_load(server, [Coder(server.url, **seat) for seat in seats], pause=1)
            assert job()["state"] == "running", "the training did not last as long as the load"
            return load


def doccano_flat_out(folder: Path) -> tuple[float, list[str]]:
    """The better of its two runs: saves a second, and its row."""
    with peers.tidied(folder, "doccano"):
        peers.run_script(folder, "peers.py", "doccano", "start")
        records = peers.run_script(folder, "bench_api.py", "doccano", "stress")
    best = max(
        (each for each in records if "think=0" in each["name"]), key=lambda r: r["codes"].get("200", 0)
    )
    saves = best["codes"]["200"]
    times = [best["p50"], best["p95"], f"{1000 * best['cpu'] / saves:.1f}"]
    row = ["doccano", f"{saves / SECONDS:,.0f}", *times, sum(best["codes"].values()) - saves, "not checked"]
    return saves / SECONDS, list(map(str, row))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--peers", type=Path, help="the folder of the peers' scripts, with doccano installed")
    parser.add_argument("--only", choices=["flat-out", "sqlite", "postgresql"])
    options = parser.parse_args()
    columns = ["Saves a second", "Median, ms", "95th percentile, ms", "Web CPU a save, ms", "Errors", "Lost"]
    if options.only in (None, "flat-out"):
        own = flat_out()
        rows = [["Turnmark", *own.figures()]]
        if options.peers:
            rate, row = doccano_flat_out(options.peers)
            rows = [[*rows[0], f"{len(own.milliseconds) / own.seconds / rate:.1f}×"], row]
        print_rows(["Ten coders flat out", *columns, *["Ratio"] * bool(options.peers)], rows)
    databases = [name for name in ("SQLite", "PostgreSQL") if options.only in (None, name.lower())]
    if loads := {name: during_training(name) for name in databases}:
        rows = [
            [name, *own.figures(), f"{own.training_cpu / own.seconds:.1f}"] for name, own in loads.items()
        ]
        print_rows(["50 coders during a training", *columns, "Cores training"], rows)


if __name__ == "__main__":
    main()

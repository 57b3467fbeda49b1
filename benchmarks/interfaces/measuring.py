"""Time, queries and peak memory, each taken in a process of its own."""

import json
import os
import resource
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any, TypedDict

from django.db import connection, connections, transaction

RUNS = 3
# What takes longer than this is run once.
PATIENCE_SECONDS = 1


class Figures(TypedDict):
    wall: float
    cpu: float
    queries: int
    megabytes: float


class Queries:
    """Counts those that reach the database, less the savepoints that stand in for transactions here."""

    def __init__(self) -> None:
        self.count = 0

    def __call__(self, execute: Callable[..., Any], sql: str, *arguments: Any) -> Any:
        self.count += "SAVEPOINT" not in sql[:30]
        return execute(sql, *arguments)


def apart(work: Callable[[], Any]) -> Any:
    """Its result from a forked process, or its error as {"problem": ...}."""
    if "DJANGO_SETTINGS_MODULE" in os.environ:
        connections.close_all()
    sys.stdout.flush()
    with tempfile.TemporaryFile("w+") as answer:
        if child := os.fork():
            os.waitpid(child, 0)
            answer.seek(0)
            return json.loads(answer.read() or '{"problem": "its process was killed"}')
        try:
            json.dump(work(), answer)
        except Exception as error:
            if type(error) is not RuntimeError:
                traceback.print_exc()
            json.dump({"problem": f"{type(error).__name__}: {error}"}, answer)
        finally:
            answer.flush()
            os._exit(0)


def once(prepare: Callable[[], Callable[[], object]]) -> Figures:
    """Whatever it changes in the database is put back."""
    queries = Queries()
    with transaction.atomic():
        work = prepare()
        with connection.execute_wrapper(queries):
            wall, cpu = time.perf_counter(), time.process_time()
            work()
            wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        transaction.set_rollback(True)
    return Figures(wall=wall, cpu=cpu, queries=queries.count, megabytes=_peak())


def repeated(prepare: Callable[[], Callable[[], object]]) -> Figures:
    """The median of the runs after the first, which loads modules and templates."""
    runs = [once(prepare)]
    while len(runs) <= RUNS and sum(run["cpu"] for run in runs[1:] or runs) < PATIENCE_SECONDS * (
        1 if runs[1:] else 2
    ):
        runs.append(once(prepare))
    warm = runs[1:] or runs
    return runs[-1] | {clock: median(run[clock] for run in warm) for clock in ("wall", "cpu")}


def _peak() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def run_counted(report: Path) -> None:
    """Be the `turnmark` command, and leave its figures in a file."""
    from django.db.backends.signals import connection_created

    from annotator import cli

    queries = Queries()
    connection_created.connect(
        lambda connection, **_: connection.execute_wrappers.append(queries), weak=False
    )
    cli.main()
    # Unlike ru_maxrss, this does not start from the peak of the process that ran the command.
    peak = Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]
    report.write_text(
        json.dumps({"cpu": time.process_time(), "queries": queries.count, "megabytes": int(peak) / 1024})
    )


if __name__ == "__main__":
    run_counted(Path(sys.argv.pop(1)))

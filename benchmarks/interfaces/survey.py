"""Goes through the URL table, the commands and the kinds of job, on one built study."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Container, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import get_commands
from django.db.models import Sum

from annotator.actions.jobs import KINDS
from annotator.models import Edit, Snapshot
from benchmarks.interfaces import generated, measuring, routes, work
from benchmarks.interfaces.site import Site, run_all

USUAL_SIZE = 100
# Its section, its title, and the function that measures it.
Item = tuple[str, str, Callable[[], Any]]


def survey(size: int, seed: int, only: str, too_slow: Container[str]) -> dict[str, Any]:
    found: dict[str, dict[str, Any]] = {}
    for section, title, measure in (*_routes(seed), *_commands(size, seed), *_jobs(size, seed)):
        if re.search(only, f"{section}: {title}") and title not in too_slow:
            found.setdefault(section, {})[title] = run = measuring.apart(measure)
            outcome = run.get("problem") or f"{run['cpu'] * 1000:,.0f} CPU ms, {run['queries']} queries"
            print(f"{size:,}: {title}: {outcome}", file=sys.stderr)
    contents = Snapshot.objects.aggregate(segments=Sum("segment_count")) | {"edits": Edit.objects.count()}
    return {"sections": found, "contents": contents, "not timed": routes.NOT_TIMED | work.NOT_TIMED}


def _routes(seed: int) -> Iterator[Item]:
    for title, route, ask in routes.asks():
        section = "Whole-study requests" if ask.whole else "Pages and endpoints"
        yield (
            section,
            title,
            partial(measuring.repeated, lambda route=route, ask=ask: routes.prepare(Site(seed), route, ask)),
        )


def _wanted(sort: str, name: str, size: int) -> bool:
    return f"{sort} {name}" not in work.NOT_TIMED and (name not in work.HEAVY or size <= USUAL_SIZE)


def _no_recipe() -> None:
    raise RuntimeError("it has no recipe in benchmarks/interfaces/work.py")


def _jobs(size: int, seed: int) -> Iterator[Item]:
    def prepare(kind: str) -> Callable[[], None]:
        work.JOBS[kind](Site(seed))
        return lambda: run_all(kind)

    for kind in KINDS:
        if _wanted("job", kind, size):
            measure = partial(measuring.repeated, partial(prepare, kind))
            yield "Jobs", f"job {kind}", measure if kind in work.JOBS else _no_recipe


def _commands(size: int, seed: int) -> Iterator[Item]:
    for name in sorted(
        name for name, app in get_commands().items() if app == "annotator" and _wanted("turnmark", name, size)
    ):
        if name not in work.COMMANDS:
            yield "Commands", f"turnmark {name}", _no_recipe
        for line in work.COMMANDS.get(name, ()):
            title = f"turnmark {name}" + f" ({line.label})" * bool(line.label)
            yield "Commands", title, partial(_run_command, name, line, size, seed)


def _run_command(name: str, line: work.Line, size: int, seed: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)

        def turnmark(data: str, *arguments: str) -> None:
            command = [sys.executable, "-m", measuring.__name__, "figures.json", *arguments]
            environment = os.environ | {
                "TURNMARK_DATA_DIR": str(folder / data),
                "PYTHONPATH": str(Path.cwd()),
            }
            done = subprocess.run(
                command,
                cwd=folder,
                env=environment,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                text=True,
            )
            if done.returncode:
                raise RuntimeError(done.stderr.splitlines()[-1])

        if line.after or not line.from_empty:
            shutil.copytree(settings.DATA_DIR, folder / "copy")
        if line.after:
            turnmark("copy", *line.after)
        if "sessions.jsonl" in line.arguments:
            generated.write(folder / "sessions.jsonl", range(size), Site(seed).codes.roles, seed)
        began = time.perf_counter()
        turnmark("empty" if line.from_empty else "copy", name, *line.arguments)
        return {"wall": time.perf_counter() - began} | json.loads((folder / "figures.json").read_text())

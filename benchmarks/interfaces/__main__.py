"""Time every page, endpoint, command and job on studies of several sizes, and print Markdown tables.

python -m benchmarks.interfaces [--sizes 100 1000 10000] [--only PATTERN] [--longest SECONDS] [--keep FOLDER]
"""

import argparse
import gc
import os
import shutil
import sys
import tempfile
from collections import defaultdict
from functools import partial
from pathlib import Path
from statistics import linear_regression
from typing import Any

import django

from benchmarks.interfaces.measuring import apart
from benchmarks.tables import print_rows
from tests.processes import own_folder

# Unless they were asked for by name, requests that are this quick at every size are summed up in a line.
QUICK_SECONDS = 0.03
# However long they take, since their memory at the largest size shows that they stream.
ALWAYS_RUN = {"turnmark import", "turnmark export"}


def enter(folder: Path) -> None:
    """With no encoder, so that the figures do not depend on what has been downloaded."""
    os.environ.update(
        own_folder(folder),
        DJANGO_SETTINGS_MODULE="annotator.settings",
        TURNMARK_ENCODER_FOLDER=str(folder / "no-encoder"),
    )
    django.setup()
    from django.conf import settings
    from django.core.management import call_command

    settings.ALLOWED_HOSTS = ["testserver"]
    apart(lambda: call_command("migrate", verbosity=0))


def build(folder: Path, size: int | None, seed: int) -> None:
    enter(folder)
    from benchmarks.interfaces import site

    site.grow(size, seed) if size else site.found(seed)


def built(home: Path, size: int | None, seed: int) -> Path:
    """The data folder of a study or, with no size, of the beginning that all of them share."""
    folder = home / f"seed-{seed}" / str(size or "beginning")
    if not folder.exists():
        unfinished = folder.with_name(f"{folder.name}-unfinished")
        shutil.rmtree(unfinished, ignore_errors=True)
        if size:
            shutil.copytree(built(home, None, seed), unfinished)
        print(f"Building {folder}", file=sys.stderr)
        if failure := apart(partial(build, unfinished, size, seed)):
            sys.exit(failure["problem"])
        unfinished.rename(folder)
    return folder


def measure(folder: Path, size: int, seed: int, only: str, too_slow: set[str]) -> dict[str, Any]:
    enter(folder)
    from django.test import Client

    from benchmarks.interfaces.site import run_derived
    from benchmarks.interfaces.survey import survey

    # A migration of a study that was kept may have asked for its derived results again.
    if failure := apart(run_derived):
        return failure
    # As in a running server, the middleware and the URL table are loaded already.
    Client().get("/healthz")
    gc.freeze()
    return survey(size, seed, only, too_slow)


def over_limit(smaller: dict[int, Any], size: int, clock: str, limit: float) -> set[str]:
    """The rows that would take longer than the limit, along the line through their last two timings."""
    timings = defaultdict(list)
    for sessions, study in smaller.items():
        for found in study["sections"].values():
            for title, run in found.items():
                timings[title] += [(sessions, run[clock])] if clock in run else []
    lines = {
        title: linear_regression(*zip(*own[-2:], strict=True)) for title, own in timings.items() if own[1:]
    }
    return {title for title, line in lines.items() if line.intercept + line.slope * size > limit} - ALWAYS_RUN


def study_of(size: int, options: argparse.Namespace, scratch: Path, too_slow: set[str]) -> dict[str, Any]:
    folder = built(options.keep or scratch, size, options.seed)
    found = apart(partial(measure, folder, size, options.seed, options.only, too_slow))
    if "problem" in found:
        sys.exit(found["problem"])
    return found


def print_section(section: str, studies: dict[int, Any], clock: str, in_full: bool) -> None:
    by_size = [study["sections"].get(section, {}) for study in studies.values()]
    rows, quick = [], []
    for title in dict.fromkeys(title for found in by_size for title in found):
        runs = [found[title] for found in by_size if clock in found.get(title, ())]
        is_fixed = len({run["queries"] for run in runs}) == 1
        if not in_full and is_fixed and all(run[clock] < QUICK_SECONDS for run in runs):
            quick.append(runs[-1])
        elif runs:
            times = [
                f"{found[title][clock] * 1000:,.0f}" if clock in found.get(title, ()) else ""
                for found in by_size
            ]
            queries = " / ".join(f"{run['queries']:,}" for run in (runs[:1] if is_fixed else runs))
            rows.append([title, *times, queries, " / ".join(f"{run['megabytes']:,.0f}" for run in runs)])
    unit = "ms" if clock == "wall" else "CPU ms"
    print_rows([section, *(f"{size:,} sessions, {unit}" for size in studies), "Queries", "Peak MB"], rows)
    if quick:
        queries, megabytes = (max(run[name] for run in quick) for name in ("queries", "megabytes"))
        print(
            f"The other {len(quick)} take under {QUICK_SECONDS * 1000:.0f} ms, with a fixed number of "
            f"queries (at most {queries}) and at most {megabytes:.0f} MB.\n"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 1000, 10_000], help="in sessions")
    parser.add_argument("--only", default="", metavar="PATTERN", help="a regular expression for “table: row”")
    parser.add_argument(
        "--keep", type=Path, metavar="FOLDER", help="build the studies here, or use them again"
    )
    parser.add_argument(
        "--longest", type=float, default=12, metavar="SECONDS", help="pass over what would take longer"
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cpu", action="store_true", help="give processor time, for a busy machine")
    parser.add_argument("--every-row", action="store_true", help="list the quick requests too")
    options = parser.parse_args()
    # An installation has its bytecode, so commands must not compile their libraries each time.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    clock, studies = "cpu" if options.cpu else "wall", {}
    with tempfile.TemporaryDirectory() as scratch:
        for size in sorted(options.sizes):
            too_slow = over_limit(studies, size, clock, options.longest)
            studies[size] = study_of(size, options, Path(scratch), too_slow)
    for size, study in studies.items():
        print(
            "- {:,} sessions hold {segments:,} coded segments and {edits:,} edits.".format(
                size, **study["contents"]
            )
        )
    print()
    for section in dict.fromkeys(section for study in studies.values() for section in study["sections"]):
        print_section(section, studies, clock, options.every_row)
    print("Not timed: " + "; ".join(f"`{name}`, {why}" for name, why in study["not timed"].items()) + ".")
    problems = [
        f"{title} at {size:,} sessions: {run['problem']}"
        for size, study in studies.items()
        for found in study["sections"].values()
        for title, run in found.items()
        if "problem" in run
    ]
    if problems:
        sys.exit("\n".join(["These failed, or need a recipe in benchmarks/interfaces:", *problems]))


if __name__ == "__main__":
    main()

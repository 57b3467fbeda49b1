"""Time opening, keys and saving in the editor, and print Markdown tables.

TURNMARK_SHARED=FOLDER python -m benchmarks.editor [--peers FOLDER]

With --peers, the scripts there time Label Studio, doccano and Potato in the same run.
"""

import argparse
import sys
from dataclasses import dataclass
from pathlib import Path
from statistics import median, quantiles

import requests

from benchmarks.editor_peers import PeerFigures, time_peers
from benchmarks.editor_site import chromium, installation, signed_in
from benchmarks.editor_timing import time_browser, time_saves
from benchmarks.peers import NAMES
from benchmarks.tables import print_rows
from tests.processes import Server


@dataclass
class Timings:
    openings: list[float]
    keys: list[float]
    saves: list[float]


def open_codings() -> dict[str, int]:
    from benchmarks.editor_sessions import open_with_hints, sessions
    from tests.study import Study

    study = Study(built_in="annomi")
    return {session["id"]: open_with_hints(study, session).pk for session in sessions()}


def time_turnmark() -> dict[str, Timings]:
    timings = {}
    with installation("kim") as cookies:
        codings, cookie = open_codings(), cookies["kim"]
        # The workers would be proposing for the sessions that were just imported.
        with Server({}, "--no-workers") as server, chromium() as browser, requests.Session() as client:
            client.cookies["sessionid"] = cookie
            for name, coding_id in codings.items():
                print(name, file=sys.stderr)
                url = f"{server.url}/codings/{coding_id}/"
                client.headers["X-CSRFToken"] = client.get(url).cookies["csrftoken"]
                with signed_in(browser, server.url, cookie) as context:
                    openings, keys = time_browser(context, url)
                timings[name] = Timings(openings, keys, time_saves(client, server.url, coding_id))
    return timings


def print_table(title: str, measure: str, own: dict[str, dict[str, float]], peers: PeerFigures) -> None:
    """The ratio is of the fastest peer's median to the first of Turnmark's columns."""
    rivals = [name for name in NAMES.values() if any(name in peers.get((measure, s), {}) for s in own)]
    header = [title, *next(iter(own.values())), *rivals, *(["Ratio"] if rivals else [])]
    rows = []
    for session, figures in own.items():
        row = [session, *(f"{ms:.1f}" if ms < 50 else f"{ms:,.0f}" for ms in figures.values())]
        if theirs := peers.get((measure, session)):
            row += [f"{theirs[name]:,.0f}" for name in rivals]
            row.append(f"{min(theirs.values()) / next(iter(figures.values())):.1f}×")
        rows.append(row)
    print_rows(header, rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "--peers", type=Path, help="the folder of the peers' scripts, with the peers installed"
    )
    folder = parser.parse_args().peers
    timings = time_turnmark().items()
    peers = time_peers(folder) if folder else {}
    opens = {
        s: {"Turnmark": median(t.openings[1:]), "With an empty cache": t.openings[0]} for s, t in timings
    }
    keys = {
        s: {"Turnmark": median(t.keys), "95th percentile": quantiles(t.keys, n=20)[-1]} for s, t in timings
    }
    print_table("Open until painted, ms", "open", opens, peers)
    print_table("Key until painted, ms", "key", keys, peers)
    print_table(
        "Save one correction, ms", "save", {s: {"Turnmark": median(t.saves)} for s, t in timings}, peers
    )


if __name__ == "__main__":
    main()

"""The peers' figures for opening, keys and saving."""

from collections import defaultdict
from pathlib import Path
from statistics import median

from benchmarks.peers import NAMES, Record, run_script, tidied

SIZES = {"median": "47 segments", "longest": "598 segments", "2000": "2,000 segments"}
MEASURES = {"open": "open", "relabel": "key", "save": "save"}

# Milliseconds, by (measure, session) and then by peer.
PeerFigures = dict[tuple[str, str], dict[str, float]]


def time_peers(folder: Path) -> PeerFigures:
    records = []
    for peer in ("ls", "doccano"):
        with tidied(folder, peer):
            run_script(folder, "peers.py", peer, "start")
            records += run_script(folder, "bench_api.py", peer, "latency")
            records += run_script(folder, "bench_browser.py", peer)
    with tidied(folder):
        records += run_script(folder, "bench_potato.py")
    return figures_in(records)


def figures_in(records: list[Record]) -> PeerFigures:
    figures: PeerFigures = defaultdict(dict)
    for record in records:
        match record["name"].split():
            case [peer, measure, size] if measure in MEASURES:
                # The first opening is with an empty cache.
                warm = [run["ms"] for run in record.get("runs", [])[1:]]
                figures[MEASURES[measure], SIZES[size]][NAMES[peer]] = median(warm) if warm else record["p50"]
    return figures

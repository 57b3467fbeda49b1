"""Reproduce a table in docs/papers.md.

python -m benchmarks.papers NAME... [--keep FOLDER]

With --keep, each row is saved as it finishes, and a run that was stopped carries on from there.
"""

import argparse
import json
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from time import process_time

from benchmarks.corpora import load, study_of
from modelsvc.corpus import Session
from modelsvc.experiments.plan import Plan
from modelsvc.experiments.results import Result, table
from modelsvc.experiments.runner import Experiment
from modelsvc.progress import silent

# Each table's plan, its sessions, and the corpus whose test split is scored in place of cross-validation.
TABLES: dict[str, tuple[str, Callable[[], list[Session]], str | None]] = {
    "segmenters": ("segmenters", lambda: load("swda-damsl", "train", 50), "swda-damsl"),
    "tagger": ("tagger", lambda: load("swda-rare", "train"), "swda-rare"),
    "hasan-switchboard": ("hasan", lambda: load("swda-damsl", "train", 50), None),
    # GUM's files are in order of genre, so every other text keeps them all.
    "hasan-gum": ("hasan", lambda: load("gum", "train")[::2], None),
    "nasreen": ("nasreen", lambda: load("swda-rare", "train", 50), "swda-rare"),
    "nasreen-speaker": ("nasreen-speaker", lambda: load("swda-rare", "train", 50), "swda-rare"),
}


def print_table(name: str, keep: Path | None) -> None:
    plan_name, load_sessions, test_corpus = TABLES[name]
    plan = Plan.from_json(
        json.loads(Path(__file__).with_name("plans").joinpath(f"{plan_name}.json").read_text())
    )
    test = load(test_corpus, "test") if test_corpus else []
    plan = replace(plan, test_sessions=tuple(session.id for session in test))
    sessions = load_sessions() + test
    experiment = Experiment(plan, sessions, study_of(sessions), None)
    print(f"{name}: {experiment.design()}", flush=True)
    saved = keep / f"{name}.json" if keep else None
    rows = json.loads(saved.read_text()) if saved and saved.exists() else []
    for settings in plan.rows()[len(rows) :]:
        started = process_time()
        rows.append(experiment.score(settings, experiment.folds, silent)[0])
        print(f"  {settings.label}: {process_time() - started:.0f} s of CPU time", flush=True)
        if saved:
            saved.write_text(json.dumps(rows))
    header, lines = table(
        Result(plan=asdict(plan), design="", sessions=[], rows=rows, best=0, learning_curve=None)
    )
    for line in (header, ["---"] * len(header), *lines):
        print("|", " | ".join(line), "|")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="+", choices=TABLES)
    parser.add_argument("--keep", type=Path)
    arguments = parser.parse_args()
    for chosen in arguments.names:
        print_table(chosen, arguments.keep)

"""Train the starters from the corpora's train splits, and write them into modelsvc/starters.

python -m benchmarks.build_starters [speech] [prose] [counselling]
"""

import csv
import gzip
import sys
from functools import cache

from benchmarks.corpora import load, shared
from modelsvc.corpus import Session
from modelsvc.starters import catalogue
from modelsvc.starters.building import build
from modelsvc.starters.subtypes import by_sentence, read_subtypes


@cache
def corpora(name: str, split: str) -> list[Session]:
    if name != "annomi-sentences":
        return load(name, split)
    with gzip.open(shared() / "corpora/annomi/AnnoMI-full.csv.gz", "rt", encoding="utf-8") as file:
        subtypes = read_subtypes(csv.DictReader(file))
    return [by_sentence(session, subtypes) for session in corpora("annomi", split)]


def show(done: float, doing: str) -> None:
    print(f"\r{done:6.1%} {doing:60}", end="", file=sys.stderr)


if __name__ == "__main__":
    build(sys.argv[1:] or catalogue.NAMES, corpora, catalogue.FOLDER, show)

"""High against low MI quality on AnnoMI, and the same with its groups shuffled.

OMP_NUM_THREADS=1 python -m benchmarks.analysis [annomi] [shuffled] [FILE.jsonl]

FILE.jsonl, from benchmarks.analysis_folds, adds the comparison from out-of-fold proposals.
"""

import os
import random
import sys
from pathlib import Path
from statistics import mean

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from annotator.actions import analysing, importing  # noqa: E402
from annotator.management.base import migrate  # noqa: E402
from annotator.queries.analysis import Selection  # noqa: E402
from benchmarks.corpora import shared  # noqa: E402
from modelsvc.analysis.groups import compare  # noqa: E402
from modelsvc.analysis.shapes import Case  # noqa: E402
from modelsvc.analysis.wording import comparison_lines  # noqa: E402
from tests.study import Study, run_jobs  # noqa: E402

ANNOMI = Path("corpora/annomi/AnnoMI-simple.csv")
SHUFFLES = 40


def study_of(name: str, codebook: str, path: Path) -> Study:
    study = Study(name, codebook)
    with path.open("rb") as stream:
        importing.import_files(study.project, [(path.name, stream)])
    run_jobs()
    return study


def quality(title: str, path: Path, proposals: bool) -> None:
    comparison = analysing.request_comparison(
        study_of(title, "annomi", path).project, "mi_quality", "", proposals
    )
    run_jobs()
    comparison.refresh_from_db()
    assert comparison.result, comparison.problem
    sizes = ", ".join(f"{len(group['sessions'])} {group['name']}" for group in comparison.result["groups"])
    print(f"{title} ({sizes})", *comparison_lines(comparison.result, "")[:5], sep="\n")


def shuffled() -> None:
    selection = Selection(study_of("Shuffled", "annomi", shared() / ANNOMI).project, proposals=False)
    chains, summaries = selection.stored("chain"), selection.stored("summary")
    labels, rng, results = (
        [meta["mi_quality"] for meta in selection.metadata.values()],
        random.Random(0),
        [],
    )
    for _ in range(SHUFFLES):
        rng.shuffle(labels)
        cases = [
            Case(pk, label, "", chains[pk], summaries[pk]) for pk, label in zip(chains, labels, strict=True)
        ]
        results.append(compare(cases, selection.codes.scheme))
    print(
        f"{SHUFFLES} shuffles: mean AUC {mean(r['auc'] for r in results):.2f}, mean balanced accuracy "
        f"{mean(r['balanced_accuracy'] for r in results):.2f}, "
        f"{sum(r['p_value'] < 0.05 for r in results)} with p < 0.05"
    )


if __name__ == "__main__":
    migrate()
    parts = {
        "annomi": lambda: quality("Human codes", shared() / ANNOMI, False),
        "shuffled": shuffled,
    }
    for name in sys.argv[1:] or parts:
        if name in parts:
            parts[name]()
        else:
            quality("Out-of-fold proposals", Path(name), True)

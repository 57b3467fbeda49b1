"""High against low MI quality on AnnoMI, and how soon each analysis page is ready at 1,000 sessions.

OMP_NUM_THREADS=1 python -m benchmarks.analysis [annomi] [shuffled] [pages] [FILE.jsonl]

FILE.jsonl, from benchmarks.analysis_folds, adds the comparison from out-of-fold proposals.
"""

import io
import os
import random
import sys
from pathlib import Path
from statistics import mean, median
from time import perf_counter, process_time

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from annotator.actions import analysing, importing, running  # noqa: E402
from annotator.management.base import migrate  # noqa: E402
from annotator.models import Job  # noqa: E402
from annotator.queries.analysis import Selection  # noqa: E402
from benchmarks.corpora import corpus_file, shared  # noqa: E402
from modelsvc.analysis.groups import compare  # noqa: E402
from modelsvc.analysis.shapes import Case  # noqa: E402
from modelsvc.analysis.wording import comparison_lines  # noqa: E402
from tests.study import Study, client_for, jsonl, run_jobs  # noqa: E402

ANNOMI = Path("corpora/annomi/AnnoMI-simple.csv")
SHUFFLES = 40
SESSIONS = 1000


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


def pages() -> None:
    """Switchboard's conversations are long, and use 20 codes."""
    seed = study_of("Seed", "rare-da", corpus_file("swda-rare", "test")).exported("final")
    study = Study("Large", "rare-da")
    copies = (
        seed[n % len(seed)] | {"id": f"s{n}", "meta": {"arm": "ab"[n % len(seed) % 2]}}
        for n in range(SESSIONS)
    )
    importing.import_files(study.project, [("large.jsonl", io.BytesIO(jsonl(*copies)))])
    Job.objects.exclude(kind="analysis").delete()
    print(f"{SESSIONS:,} sessions, {mean(len(s['codings'][0]['segments']) for s in seed):.0f} segments each")
    work("First pass")
    study.add(seed[0] | {"id": "one more"})
    Job.objects.exclude(kind="analysis").delete()
    work("After one more coding")
    comparison = analysing.request_comparison(study.project, "arm", "", False)
    work("Comparison")
    client, report = client_for("rex"), f"analysis/sessions/{study.session('s1').pk}/"
    for path in (
        "sessions/",
        "analysis/",
        report,
        f"{report}?download=chart.svg",
        "analysis/sequences/",
        "analysis/sequences/?direction=all&by=codes&lag=10",
        "analysis/sequences/examples/?first=br&then=br&by=codes",
        "analysis/sequences/examples/?first=qy&then=ny&by=codes",
        "analysis/groups/",
        f"analysis/groups/{comparison.pk}/",
        f"analysis/groups/{comparison.pk}/?download=chart.svg",
    ):
        times = []
        for _ in range(5):
            cpu, wall = process_time(), perf_counter()
            assert client.get(study.url + path).status_code == 200
            times.append((process_time() - cpu, perf_counter() - wall))
        print(
            f"{median(t[0] for t in times):5.2f} s CPU {median(t[1] for t in times):5.2f} s elapsed  {path}"
        )


def work(title: str) -> None:
    spent = []
    while job := Job.objects.filter(state=Job.State.QUEUED).first():
        start = process_time()
        running.run(job.pk)
        spent.append(round(process_time() - start, 2))
    print(f"{title}: jobs of {spent} s CPU")


if __name__ == "__main__":
    migrate()
    parts = {
        "annomi": lambda: quality("Human codes", shared() / ANNOMI, False),
        "shuffled": shuffled,
        "pages": pages,
    }
    for name in sys.argv[1:] or parts:
        if name in parts:
            parts[name]()
        else:
            quality("Out-of-fold proposals", Path(name), True)

"""Score the starters on the test splits, with no training, through import, propose and export.

python -m benchmarks.starters
"""

from collections.abc import Iterator

import numpy as np

from benchmarks.corpora import load, study_of
from benchmarks.scoring import Installation, figures, installation, parsed, uncoded, unpunctuated
from benchmarks.tables import print_rows
from modelsvc.evaluation import judge
from modelsvc.examples import examples_of
from modelsvc.progress import silent
from modelsvc.starters.loading import starter_tagger

BINS = 15
SURE = 0.9


def switchboard(site: Installation, corpus: str, codebook: str) -> Iterator[list[str]]:
    test = load(corpus, "test")
    usual = [session for session in test if session.meta.get("standard_test")]
    sets = {corpus: test} | ({f"{corpus}, the usual {len(usual)}": usual} if codebook == "damsl" else {})
    rows = [(sets, "")] + [({f"{corpus}, unpunctuated": list(map(unpunctuated, test))}, "-bare")] * (
        codebook == "rare-da"
    )
    for golds, suffix in rows:
        sessions, project = next(iter(golds.values())), corpus + suffix
        site.add(project, uncoded(sessions), "--codebook", codebook)
        site.add(f"{project}-cut", parsed(sessions), "--codebook", codebook)
        raw, cut = (site.score(name, *golds.values()) for name in (project, f"{project}-cut"))
        for title, whole, coded in zip(golds, raw, cut, strict=True):
            scores = figures(whole["boundary_f1"], coded["codes"]["accuracy"], coded["codes"]["macro_f1"])
            yield [title, *scores, f"{whole['corrections_per_100']:.1f}"]


def gum(site: Installation) -> Iterator[list[str]]:
    test = load("gum", "test")
    for project, title, sessions in (
        ("gum", "gum", test),
        ("bare", "gum, unpunctuated", [*map(unpunctuated, test)]),
    ):
        site.add(project, uncoded(sessions), "--grain", "clause")
        [score] = site.score(project, sessions)
        yield [title, *figures(score["boundary_f1"], None, None), f"{score['corrections_per_100']:.1f}"]


def annomi(site: Installation) -> Iterator[list[str]]:
    test = load("annomi", "test")
    site.add("annomi", uncoded(test), "--codebook", "annomi")
    [score] = site.score("annomi", test)
    for role, title in (("provider", "therapist"), ("client", "client")):
        own = score["roles"][role]
        yield [
            f"annomi, {title}",
            *figures(None, own["accuracy"], own["macro_f1"]),
            f"{100 - 100 * own['accuracy']:.1f}",
        ]


def calibration(corpus: str) -> list[str]:
    """Of the best code's chance, with given boundaries."""
    test, study = load(corpus, "test"), study_of(load(corpus, "dev") + load(corpus, "test"))
    tagger = starter_tagger(study)
    verdicts = [v for own in judge(tagger, examples_of(test), study.roles, silent) for v in own]
    right, sure = np.array([(gold == proposed, chance) for gold, proposed, chance in verdicts]).T
    bins = np.minimum(sure * BINS, BINS - 1).astype(int)
    error = np.abs(np.bincount(bins, right - sure)).sum() / len(sure)
    return [corpus, f"{error:.3f}", f"{(sure >= SURE).mean():.0%}", f"{right[sure >= SURE].mean():.1%}"]


if __name__ == "__main__":
    with installation() as turnmark:
        print_rows(
            ["Test split", "Boundary F1", "Accuracy", "Macro-F1", "Corrections per 100"],
            [
                *switchboard(turnmark, "swda-rare", "rare-da"),
                *switchboard(turnmark, "swda-damsl", "damsl"),
                *gum(turnmark),
                *annomi(turnmark),
            ],
        )
    print_rows(
        ["Test split", "Calibration error", f"Segments at {SURE} or more", "Of those, right"],
        map(calibration, ("swda-rare", "swda-damsl", "annomi")),
    )

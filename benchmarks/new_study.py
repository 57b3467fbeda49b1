"""Train through the turnmark command, and score the proposals for sessions that it has not seen.

python -m benchmarks.new_study [few] [oncoco] [fifty]

few     `auto` beside the CRNN and BiLSTM, on 1 and 5 sessions of corpora that the starter has not seen
oncoco  `auto` on OnCoCo's train split
fifty   `auto` on 50 Switchboard conversations, with its time
"""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from benchmarks.corpora import load, shared, study_of
from benchmarks.scoring import installation, uncoded, unpunctuated
from benchmarks.tables import print_rows
from modelsvc.corpus import Session

PAPERS = ("--segmenter", "crnn", "--tagger", "bilstm")


def trained(
    train: Sequence[Session],
    test: Sequence[Session],
    importing: Sequence[object] = (),
    methods: Sequence[str] = (),
) -> tuple[dict[str, Any], float]:
    with installation() as turnmark:
        turnmark.add("study", [*train, *uncoded(test)], *importing)
        seconds = turnmark.train("study", *methods)
        return turnmark.score("study", test)[0], seconds


def disguised(sessions: Sequence[Session]) -> list[Session]:
    """With numbers for codes, so that no starter's head knows them."""
    numbers = {text.code: f"c{index}" for index, text in enumerate(study_of(sessions).codes)}
    return [
        replace(
            s, codings=(replace(c, segments=tuple(replace(g, code=numbers.get(g.code)) for g in c.segments)),)
        )
        for s in sessions
        for c in s.codings[:1]
    ]


def unseen_corpora() -> Iterator[tuple[str, list[Session], list[Session], str]]:
    """Title, five sessions to learn from, those to score, and the grain."""
    # The first 20 threads were the development set.
    emails = [replace(s, codings=s.codings[:1]) for s in load("bc3", "three-coders")[20:]]
    yield "BC3 emails", emails[:5], emails[5:], "thought"
    bare = list(map(unpunctuated, emails))
    yield "BC3 emails, unpunctuated", bare[:5], bare[5:], "thought"
    # At this grain the speech starter is the one in use.
    talks = disguised(load("annomi", "train", 5) + load("annomi", "test"))
    yield "AnnoMI", talks[:5], talks[5:], "act"


def few() -> None:
    rows = []
    for title, train, test, grain in unseen_corpora():
        for count in (1, 5):
            papers, auto = (
                trained(train[:count], test, ("--grain", grain), methods)[0]["corrections_per_100"]
                for methods in (PAPERS, ())
            )
            rows.append([title, str(count), f"{papers:.1f}", f"{auto:.1f}", f"{auto / papers:.2f}"])
            print(*rows[-1], file=sys.stderr)
    print_rows(["Corpus", "Coded sessions", "CRNN and BiLSTM", "auto", "Ratio"], rows)


def report(title: str, score: dict[str, Any], seconds: float) -> None:
    figures = [f"{score['codes'][name]:.3f}" for name in ("accuracy", "macro_f1")]
    print_rows(
        ["", "Accuracy", "Macro-F1", "Corrections per 100", "Training"],
        [[title, *figures, f"{score['corrections_per_100']:.1f}", f"{seconds:.0f} s"]],
    )


def oncoco() -> None:
    codebook = "--codebook", shared() / "corpora/oncoco/codebook.csv"
    report("OnCoCo", *trained(load("oncoco", "train"), load("oncoco", "test"), codebook))


def fifty() -> None:
    sessions = disguised(load("swda-rare", "train", 50) + load("swda-rare", "test"))
    report("50 conversations", *trained(sessions[:50], sessions[50:]))


if __name__ == "__main__":
    parts = {"few": few, "oncoco": oncoco, "fifty": fifty}
    for name in sys.argv[1:] or parts:
        parts[name]()

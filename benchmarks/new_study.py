"""Train through the turnmark command, and score the proposals for sessions that it has not seen.

python -m benchmarks.new_study [few] [oncoco] [fifty]

few     `auto` beside the CRNN and BiLSTM, on 1 and 5 sessions with an unknown codebook
oncoco  `auto` on OnCoCo's train split
fifty   both on 50 Switchboard conversations, with their times
"""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random
from typing import Any

from benchmarks.corpora import load, shared, study_of
from benchmarks.scoring import figures, installation, uncoded, unpunctuated
from benchmarks.tables import print_rows
from modelsvc.corpus import ROLES, Coding, Message, Segment, Session

PAPERS = ("--segmenter", "crnn", "--tagger", "bilstm")
LETTER_SEGMENTS = 50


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


def as_letters(sessions: Sequence[Session]) -> list[Session]:
    """OnCoCo's segments come singly. Here they are shuffled and run together, to have boundaries."""
    drawn = Random(0).sample(sessions, len(sessions))
    letters = []
    for first in range(0, len(drawn), LETTER_SEGMENTS):
        texts, segments = dict.fromkeys(ROLES, ""), []
        for session in drawn[first : first + LETTER_SEGMENTS]:
            [message], [segment] = session.messages, session.codings[0].segments
            start, text = len(texts[message.role]), message.text[segment.start : segment.end]
            segments.append(Segment(ROLES.index(message.role), start, start + len(text), segment.code))
            texts[message.role] += f"{text} "
        coding = Coding("gold", tuple(sorted(segments, key=lambda segment: segment.message)))
        messages = tuple(Message(role, text.rstrip(), role) for role, text in texts.items())
        letters.append(Session(drawn[first].id, "email", messages, codings=(coding,)))
    return letters


def few_corpora() -> Iterator[tuple[str, list[Session], list[Session], str]]:
    """Title, five sessions to learn from, those to score, and the grain."""
    # The first 20 threads were the development set.
    emails = [replace(s, codings=s.codings[:1]) for s in load("bc3", "three-coders")[20:]]
    yield "BC3 emails", emails[:5], emails[5:], "thought"
    bare = list(map(unpunctuated, emails))
    yield "BC3 emails, unpunctuated", bare[:5], bare[5:], "thought"
    # The speech starter has met other meetings of this corpus. No starter's head is used for the codes.
    meetings = disguised(load("ami", "dev", 5) + load("ami", "test", 4))
    yield "AMI meetings", meetings[:5], meetings[5:], "act"
    letters = disguised([*as_letters(load("oncoco", "train"))[:5], *as_letters(load("oncoco", "test"))])
    yield "OnCoCo", letters[:5], letters[5:], "thought"
    bare = list(map(unpunctuated, letters))
    yield "OnCoCo, unpunctuated", bare[:5], bare[5:], "thought"


def few() -> None:
    rows = []
    for title, train, test, grain in few_corpora():
        for count in (1, 5):
            papers, auto = (
                trained(train[:count], test, ("--grain", grain), methods)[0]["corrections_per_100"]
                for methods in (PAPERS, ())
            )
            rows.append([title, str(count), f"{papers:.1f}", f"{auto:.1f}", f"{auto / papers:.2f}"])
            print(*rows[-1], file=sys.stderr)
    print_rows(["Corpus", "Coded sessions", "CRNN and BiLSTM", "auto", "Ratio"], rows)


def report(runs: dict[str, tuple[dict[str, Any], float]]) -> None:
    print_rows(
        ["", "Boundary F1", "Accuracy", "Macro-F1", "Corrections per 100", "Training"],
        [
            [
                title,
                *figures(score["boundary_f1"], score["codes"]["accuracy"], score["codes"]["macro_f1"]),
                f"{score['corrections_per_100']:.1f}",
                f"{seconds:.0f} s",
            ]
            for title, (score, seconds) in runs.items()
        ],
    )


def oncoco() -> None:
    codebook = "--codebook", shared() / "corpora/oncoco/codebook.csv"
    report({"OnCoCo, auto": trained(load("oncoco", "train"), load("oncoco", "test"), codebook)})


def fifty() -> None:
    sessions = disguised(load("swda-rare", "train", 50) + load("swda-rare", "test"))
    choices = {"CRNN and BiLSTM": PAPERS, "auto": ()}
    report({title: trained(sessions[:50], sessions[50:], (), own) for title, own in choices.items()})


if __name__ == "__main__":
    parts = {"few": few, "oncoco": oncoco, "fifty": fifty}
    for name in sys.argv[1:] or parts:
        parts[name]()

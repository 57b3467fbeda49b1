"""The sessions that the editor is timed on: AnnoMI, with each utterance as one proposed segment."""

from itertools import accumulate, takewhile
from typing import Any

from annotator.models import Coding
from benchmarks.annomi import ROLES, Row, code, conversations, text, transcript
from tests.study import Study

EMAIL_WORDS = 10_000


def sessions() -> list[dict[str, Any]]:
    """The corpus's median and longest conversations, two longer runs of it, and two long emails."""
    in_order = conversations()
    by_length = sorted(in_order, key=len)
    rows = [row for conversation in in_order for row in conversation]
    runs = [by_length[len(by_length) // 2], by_length[-1], rows[:2000], rows[:5000]]
    transcripts = [transcript(f"{len(run):,} segments", run) for run in runs]
    return [*transcripts, *emails([row for row in rows if row["interlocutor"] == "therapist"])]


def emails(rows: list[Row]) -> list[dict[str, Any]]:
    """One paragraph of 10,000 words: cut into utterances, and as a single segment."""
    words = accumulate(len(text(row).split()) for row in rows)
    rows = rows[: len(list(takewhile(lambda total: total < EMAIL_WORDS, words))) + 1]
    body = " ".join(map(text, rows))
    starts = accumulate((len(text(row)) + 1 for row in rows), initial=0)
    segments = [
        {"message": 0, "start": start, "end": start + len(text(row)), "code": code(row)}
        for start, row in zip(starts, rows, strict=False)
    ]
    messages = [{"speaker": "therapist", "role": "provider", "text": body}]
    name = f"{EMAIL_WORDS:,}-word email"
    return [
        proposed(f"{name}, {len(segments)} segments", messages, segments),
        proposed(f"{name}, uncut", messages, [segments[0] | {"end": len(body)}]),
    ]


def proposed(name: str, messages: list[Any], segments: list[Any]) -> dict[str, Any]:
    codings = [{"coder": "model", "kind": "proposal", "segments": segments}]
    return {"id": name, "kind": "email", "messages": messages, "codings": codings}


def open_with_hints(study: Study, session: dict[str, Any]) -> Coding:
    """A tagger's three likeliest codes are added to each segment, so that the page carries their weight."""
    study.add(session)
    coding = study.open("kim", session["id"])
    ids = {role: [code.pk for code in study.project.codes.filter(role=role)] for role in ROLES.values()}

    def likeliest(first: int, role: str) -> list[tuple[int, float]]:
        return list(zip(sorted(ids[role], key=lambda pk: pk != first), (0.812, 0.123, 0.045), strict=False))

    coding.proposal.hints = [
        {"codes": {mark["start"]: likeliest(mark["code"], message["role"]) for mark in marks}, "splits": []}
        for message, marks in zip(session["messages"], coding.proposal.segments, strict=True)
    ]
    coding.proposal.save()
    return coding

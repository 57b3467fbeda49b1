"""AnnoMI's conversations (Wu and others) as sessions, with each utterance as one segment."""

import csv
from collections import defaultdict
from typing import Any

from benchmarks.corpora import shared

ROLES = {"therapist": "provider", "client": "client"}
Row = dict[str, str]


def conversations() -> list[list[Row]]:
    found = defaultdict(list)
    with (shared() / "corpora/annomi/AnnoMI-simple.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            found[int(row["transcript_id"])].append(row)
    return [sorted(rows, key=lambda row: int(row["utterance_id"])) for _, rows in sorted(found.items())]


def transcript(name: str, rows: list[Row], kind: str = "proposal") -> dict[str, Any]:
    messages = [
        {"speaker": r["interlocutor"], "role": ROLES[r["interlocutor"]], "text": text(r)} for r in rows
    ]
    segments = [{"message": n, "start": 0, "end": len(text(r)), "code": code(r)} for n, r in enumerate(rows)]
    codings = [{"coder": "AnnoMI", "kind": kind, "segments": segments}]
    return {"id": name, "kind": "transcript", "messages": messages, "codings": codings}


def text(row: Row) -> str:
    return row["utterance_text"].strip()


def code(row: Row) -> str:
    return row["main_therapist_behaviour" if row["interlocutor"] == "therapist" else "client_talk_type"]

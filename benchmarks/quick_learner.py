"""How soon a submission shapes the coder's next session, on `turnmark serve` with SQLite.

TURNMARK_SHARED=FOLDER python -m benchmarks.quick_learner

The project has 30 coded Switchboard calls, which is more than the quick learner reads. Each waiting call has
a made-up line added, to which the coder gives a code that nobody has used or defined. The next call has that
line too. The time runs from sending the submission until that call's document has arrived, and a round
counts as learned only if the line is proposed there with the new code.
"""

import gzip
import json
import tempfile
import time
import uuid
from itertools import islice
from pathlib import Path
from statistics import median
from typing import Any

import requests

from benchmarks.corpora import corpus_file
from benchmarks.tables import print_rows
from tests.coders import CSRF
from tests.processes import Server, in_django, own_folder, turnmark, wait_until

CODED, WAITING, ROUNDS = 30, 25, 5
LINES = [
    "The purple heron has landed.",
    "Nine lanterns hang in the orchard.",
    "My compass points at marmalade.",
    "A glacier ate the piano.",
    "Velvet engines hum at dawn.",
    "The archbishop juggles turnips.",
    "Copper moths guard the lighthouse.",
    "Seven walruses signed the treaty.",
    "Our volcano prefers jasmine tea.",
    "That accordion swallowed a comet.",
]
# How often a line occurs in the call that teaches it.
REPEATS = 4
# A person takes minutes over a session. This is enough for the worker to go idle.
CODING_SECONDS = 5
SEAT = """
from annotator.actions import opening, team
from annotator.models import Project
from tests.study import client_for, user
member = team.add_member(Project.objects.get(), user("kim"), "admin")
answer = [member.project_id, opening.open_next(member).pk, client_for("kim").cookies["sessionid"].value]
"""


def write_study(folder: Path) -> list[Any]:
    """The arguments of `turnmark import`."""
    with gzip.open(corpus_file("swda-rare", "train")) as file:
        calls = [json.loads(line) for line in islice(file, CODED + WAITING)]
    for n, call in enumerate(calls[CODED:]):
        del call["codings"]
        messages = call["messages"]
        for place, line in enumerate(LINES[n : n + 1] * REPEATS + LINES[max(n - 1, 0) : n], 1):
            at = place * len(messages) // (REPEATS + 2)
            messages.insert(at, {"speaker": messages[at]["speaker"], "text": line})
    (folder / "calls.jsonl").write_text("".join(json.dumps(call) + "\n" for call in calls))
    codes = {segment["code"] for call in calls[:CODED] for segment in call["codings"][0]["segments"]}
    (folder / "codes.csv").write_text("\n".join(["code", *sorted(codes), *map(new_code, LINES)]))
    return [folder / "calls.jsonl", "--codebook", folder / "codes.csv"]


def new_code(line: str) -> str:
    return f"new{LINES.index(line)}"


class Coder:
    def __init__(self, url: str, project: int, coding: int, cookie: str) -> None:
        self.url, self.project = url, f"/api/projects/{project}/"
        self.browser = requests.Session()
        self.browser.cookies.update({"sessionid": cookie, "csrftoken": CSRF})
        self.browser.headers["X-CSRFToken"] = CSRF
        self.open(f"/codings/{coding}/")

    def ask(self, path: str, sent: Any = None) -> Any:
        answer = self.browser.request("GET" if sent is None else "POST", self.url + path, json=sent)
        answer.raise_for_status()
        return answer.json()

    def open(self, page: str) -> None:
        self.browser.get(self.url + page).raise_for_status()
        self.document = self.ask(f"/api{page}")

    def places(self, line: str) -> list[int]:
        return [
            n for n, message in enumerate(self.document["session"]["messages"]) if message["text"] == line
        ]

    def teach(self, line: str) -> tuple[float, bool]:
        """The seconds until the next session is open, and whether it has learned the line's code."""
        urls = self.document["urls"]
        code = next(each["id"] for each in self.document["codes"] if each["code"] == new_code(line))
        marks = [{"start": 0, "code": code, "origin": "changed"}]
        heads = {str(place): str(uuid.uuid4()) for place in self.places(line)}
        edits = [
            {"id": key, "target": target, "value": marks, "after": None} for target, key in heads.items()
        ]
        self.ask(urls["edits"], {"edits": edits})
        time.sleep(CODING_SECONDS)
        began = time.perf_counter()
        self.open(self.ask(urls["submit"], {"heads": heads})["next"])
        seconds = time.perf_counter() - began
        (place,) = self.places(line)
        return seconds, self.document["segments"][place][0]["code"] == code


def row(title: str, rounds: list[tuple[float, bool]]) -> list[str]:
    seconds, learned = zip(*rounds, strict=True)
    return [title, f"{median(seconds):.1f}", f"{max(seconds):.1f}", f"{sum(learned)} of {len(learned)}"]


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        env = own_folder(Path(scratch) / "data")
        turnmark(env, "import", "Calls", *write_study(Path(scratch)))
        turnmark(env, "propose", "Calls")
        seat = in_django(env, SEAT)
        with Server(env) as server:
            coder = Coder(server.url, *seat)
            # The worker starts when the first session is opened, and gets ready while that is read.
            time.sleep(6 * CODING_SECONDS)
            idle = [coder.teach(line) for line in LINES[:ROUNDS]]
            job = f"{coder.project}jobs/{coder.ask(f'{coder.project}train/', {})['id']}/"
            wait_until(lambda: coder.ask(job)["progress"], 300)
            busy = [coder.teach(line) for line in LINES[ROUNDS:]]
            assert coder.ask(job)["state"] == "running", "The training ended before the last round."
    print_rows(
        ["Submission until the next session is open", "Median, s", "Slowest, s", "Learned"],
        [row("Nothing else running", idle), row("During a training with `auto`", busy)],
    )


if __name__ == "__main__":
    main()

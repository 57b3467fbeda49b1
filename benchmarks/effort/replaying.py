"""Plans a coding's keys, presses them in the editor, and checks what the server saved."""

import json
import subprocess
from pathlib import Path
from typing import Any, TypedDict

from playwright.sync_api import BrowserContext, Page

from benchmarks.effort.pricing import Marks

PLANNER = Path(__file__).with_name("routes.js")


class Press(TypedDict):
    key: str
    # Otherwise it only accepts or passes a segment that was proposed rightly.
    corrects: bool


def document(context: BrowserContext, server: str, coding_id: int) -> Any:
    return context.request.get(f"{server}/api/codings/{coding_id}/").json()


def marks_in(doc: Any) -> Marks:
    return [[(mark["start"], mark["code"]) for mark in marks] for marks in doc["segments"]]


def plan(doc: Any, gold: Marks, way: str) -> list[Press]:
    wanted = [[{"start": start, "code": code} for start, code in marks] for marks in gold]
    asked = json.dumps({"doc": doc, "gold": wanted, "way": way})
    return json.loads(subprocess.check_output(["node", PLANNER], input=asked, text=True))


def _make(page: Page, key: str) -> None:
    if key.startswith("click "):
        # On its first letter, since a click between words would split it.
        page.locator(".segment > .text").nth(int(key.split()[1])).click(position={"x": 1, "y": 10})
    else:
        page.keyboard.press(key)


def replay(context: BrowserContext, server: str, coding_id: int, gold: Marks, way: str) -> list[Press]:
    """The `way` past right segments is "confirming" each, "jumping" with keys or "pointing" beyond them."""
    presses = plan(document(context, server, coding_id), gold, way)
    with context.new_page() as page:
        page.goto(f"{server}/codings/{coding_id}/")
        page.wait_for_selector("body[data-ready]")
        page.wait_for_selector(".chunk:not(.drawn)", state="detached")
        for press in presses:
            _make(page, press["key"])
        page.wait_for_selector("#saving[data-status=saved]")
    saved = document(context, server, coding_id)
    unreviewed = any(mark["origin"] == "proposed" for marks in saved["segments"] for mark in marks)
    if marks_in(saved) != gold or (way == "confirming" and unreviewed):
        raise RuntimeError(f"The keys did not give the gold coding of {saved['session']['name']}.")
    return presses

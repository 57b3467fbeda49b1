"""Corrects a coding in the editor, and checks what the server saved."""

from collections import Counter
from typing import Any

from playwright.sync_api import BrowserContext

from benchmarks.effort.keying import press_keys
from benchmarks.effort.pointing import Pointer
from benchmarks.effort.pricing import Marks


def document(context: BrowserContext, server: str, coding_id: int) -> Any:
    return context.request.get(f"{server}/api/codings/{coding_id}/").json()


def marks_in(doc: Any) -> Marks:
    return [[(mark["start"], mark["code"]) for mark in marks] for marks in doc["segments"]]


def replay(context: BrowserContext, server: str, coding_id: int, gold: Marks, way: str) -> Counter[str]:
    """The `way` is "pointing" with the mouse, or with keys, "confirming" right segments or "jumping" them."""
    doc = document(context, server, coding_id)
    with context.new_page() as page:
        page.goto(f"{server}/codings/{coding_id}/")
        page.wait_for_selector("body[data-ready]")
        page.wait_for_selector(".chunk:not(.drawn)", state="detached")
        if way == "pointing":
            gestures = Pointer(page, doc).correct(marks_in(doc), gold)
        else:
            gestures = press_keys(page, doc, gold, way)
        page.wait_for_selector("#saving[data-status=saved]")
    saved = document(context, server, coding_id)
    unreviewed = any(mark["origin"] == "proposed" for marks in saved["segments"] for mark in marks)
    if marks_in(saved) != gold or (way != "jumping" and unreviewed):
        raise RuntimeError(f"{way.capitalize()} did not give the gold coding of {saved['session']['name']}.")
    return gestures

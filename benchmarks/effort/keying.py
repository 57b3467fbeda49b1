"""Corrects a coding with the keys alone, by the shortest route that `routes.js` finds."""

import json
import subprocess
from collections import Counter
from pathlib import Path
from typing import Any

from playwright.sync_api import Page

from benchmarks.effort.pricing import Marks

PLANNER = Path(__file__).with_name("routes.js")


def press_keys(page: Page, doc: Any, gold: Marks, way: str) -> Counter[str]:
    """Counts the keys that are "correcting", and those "passing" a segment that was proposed rightly."""
    wanted = [[{"start": start, "code": code} for start, code in marks] for marks in gold]
    asked = json.dumps({"doc": doc, "gold": wanted, "way": way})
    presses = json.loads(subprocess.check_output(["node", PLANNER], input=asked, text=True))
    for press in presses:
        page.keyboard.press(press["key"])
    return Counter("correcting" if press["corrects"] else "passing" for press in presses)

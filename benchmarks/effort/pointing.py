"""Corrects a coding with the mouse, from top to bottom, and accepts each screen before leaving it."""

from collections import Counter
from math import inf
from typing import Any

from playwright.sync_api import Locator, Page

from benchmarks.effort.pricing import Marks

# The middle of the space before a word, given by its place in a row's text.
SPACE_BEFORE = """(text, offset) => {
  const range = new Range();
  range.setStart(text.firstChild, offset - 1);
  range.setEnd(text.firstChild, offset);
  const box = range.getClientRects()[0];
  return [box.x + box.width / 2, box.y + box.height / 2];
}"""
SHOWN = """(rows) => rows.map((row) => [
  Number(row.dataset.at.split(":")[1]),
  /\\((\\S+)\\): \\w+/.exec(row.querySelector(".tag").title)?.[1],
])"""
IS_BELOW = "(text) => text.getBoundingClientRect().bottom > innerHeight"


class Pointer:
    def __init__(self, page: Page, doc: Any) -> None:
        self.page = page
        self.codes = {code["id"]: code for code in doc["codes"]}
        self.gestures: Counter[str] = Counter()

    def correct(self, proposed: Marks, gold: Marks) -> Counter[str]:
        """Counts the gestures that are "correcting" and those that are "accepting"."""
        for message, (offered, wanted) in enumerate(zip(proposed, gold, strict=True)):
            if offered != wanted:
                self._correct_message(message, dict(wanted))
        while self.page.locator("#progress").evaluate("bar => bar.value < 1"):
            self._accept_screen()
        return self.gestures

    def _correct_message(self, message: int, wanted: dict[int, int | None]) -> None:
        for start, code in wanted.items():
            while self._mend_end(message, start, [at for at in wanted if at > start]):
                self.gestures["correcting"] += 1
            assert code is not None
            if self._shown(message)[start] != self.codes[code]["code"]:
                self._recode(self._reach(message, start), self.codes[code])

    def _shown(self, message: int) -> dict[int, str]:
        return dict(self.page.locator(f'[data-at^="{message}:"]').evaluate_all(SHOWN))

    def _mend_end(self, message: int, start: int, wanted: list[int]) -> bool:
        """One split, merge or drag that brings a segment's end nearer to its place, if it is not there."""
        shown = [at for at in self._shown(message) if at > start]
        (end, end_of_next, *_), (due, due_of_next, *_) = [*shown, inf, inf], [*wanted, inf, inf]
        if end == due:
            return False
        is_misplaced = (
            end not in wanted and due not in shown and max(end, due) < min(end_of_next, due_of_next)
        )
        if is_misplaced:
            grip = self._reach(message, int(end)).locator(".grip")
            grip.hover()
            self.page.mouse.down()
            self.page.mouse.move(*self._space(message, start if due < end else int(end), int(due)), steps=2)
            self.page.mouse.up()
        elif end < due:
            self._point_at(self._reach(message, int(end))).locator(".join").click()
        else:
            self._reach(message, start)
            self.page.mouse.click(*self._space(message, start, int(due)))
        return True

    def _recode(self, row: Locator, code: Any) -> None:
        button = self._point_at(row).locator(f'[data-code="{code["id"]}"]')
        # One that does not fit is on a second, hidden line.
        if button.count() and button.evaluate("button => button.offsetTop === 0"):
            button.click()
            self.gestures["correcting"] += 1
        else:
            row.locator(".tag").click()
            self.page.get_by_role("option").get_by_text(code["name"], exact=True).click()
            self.gestures["correcting"] += 2

    def _row(self, message: int, start: int) -> Locator:
        return self.page.locator(f'[data-at="{message}:{start}"]')

    def _reach(self, message: int, start: int) -> Locator:
        row = self._row(message, start)
        while row.locator(".text").evaluate(IS_BELOW):
            self._accept_screen()
        return row

    def _space(self, message: int, start: int, word: int) -> list[float]:
        return self._row(message, start).locator(".text").evaluate(SPACE_BEFORE, word - start)

    def _point_at(self, row: Locator) -> Locator:
        """On the way to the row's buttons, which appear as the mouse comes onto it."""
        row.locator(".margin").hover()
        return row.locator(".shortcuts")

    def _accept_screen(self) -> None:
        self.page.keyboard.press("Shift+Enter")
        self.gestures["accepting"] += 1

"""Sessions to edit, and short ways to drive the editor and to read what it shows."""

from playwright.sync_api import expect

from annotator.models import Coding
from annotator.queries.drafts import current_draft
from annotator.queries.editor import document
from tests.study import chat

ROLES = {"Coach": "provider", "Client": "client"}

TEXT_BOX = """(row, [before, after]) => {
  const node = [...row.querySelectorAll(".text, .block")].map((block) => block.firstChild)
    .find((child) => child.data?.includes(before + after));
  const at = node.data.indexOf(before + after) + before.length;
  const range = new Range();
  range.setStart(node, at - (before.endsWith(" ") ? 1 : 0));
  range.setEnd(node, at);
  const box = range.getBoundingClientRect();
  return [box.x + box.width / 2, box.y + box.height / 2];
}"""

ROWS = """(rows) => rows.map((row) => ({
  at: row.dataset.at,
  state: row.dataset.state,
  text: row.querySelector(".text").textContent,
  code: row.querySelector(".tag")?.title.match(/\\((\\S+)\\): \\w+/)?.[1] ?? null,
  flag: Boolean(row.querySelector(".flag")),
  note: row.querySelector(".note")?.textContent ?? "",
}))"""


def proposed(name, *turns, kind="transcript"):
    """A turn is (speaker, {text: code, ...}) and perhaps a dict of more fields. A code of "skip" skips."""
    messages, segments = [], []
    for index, (speaker, pieces, *more) in enumerate(turns):
        message = {"speaker": speaker, "role": ROLES[speaker], "text": " ".join(pieces), **dict(*more)}
        start = 0
        for text, code in pieces.items():
            end = start + len(text)
            if code == "skip":
                message.setdefault("skip", []).append([start, end])
            else:
                segments.append({"message": index, "start": start, "end": end, "code": code})
            start = end + 1
        messages.append(message)
    codings = [{"coder": "model", "kind": "proposal", "segments": segments}]
    return {"id": name, "kind": kind, "messages": messages, "codings": codings}


def interview(name="first"):
    return proposed(
        name,
        (
            "Coach",
            {"Welcome back 😀 today.": "FI", "You walked, and it helped. What next?": "OQ"},
            {"start": 0},
        ),
        ("Client", {"I want to cook more.": "D+", "Takeaways cost too much.": "R+"}, {"start": 1}),
        ("Coach", {"You care about eating well.": "CR"}, {"start": 2, "end": 3}),
    )


def emails():
    quoted = "On Monday you wrote:\n> I skipped breakfast\n> and felt awful."
    first = {"sent": "2025-03-03T09:10:00-08:00", "subject": "Week one"}
    return proposed(
        "thread",
        ("Client", {"I skipped breakfast.": "R+", "I walked twice.": "D+"}, first),
        ("Coach", {"Well done for walking.": "AF", quoted: "skip", "What got in the way?": "OQ"}),
        kind="email",
    )


def disputed():
    """Two codings that differ on the first turn's boundaries and the last turn's code."""
    session = chat("one", coders=["kim"])
    first, second, third = session["codings"][0]["segments"]
    segments = [first | {"end": 18, "code": "FI"}, first | {"start": 19}, second]
    segments.append(third | {"code": "SR", "note": "Only repeats", "flag": True})
    session["codings"].append({"coder": "lee", "segments": segments, "memo": "A hard one"})
    return session


class Editor:
    def __init__(self, page, coding):
        self.page, self.coding = page, coding
        self.url = f"/codings/{coding.pk}/"
        self.selected = page.locator(".segment.selected")

    def open(self, query=""):
        self.page.goto(self.url + query)
        return self.ready()

    def reload(self):
        self.page.reload()
        return self.ready()

    def ready(self):
        self.page.locator("body[data-ready]").wait_for()
        return self

    def other_tab(self):
        return Editor(self.page.context.new_page(), self.coding).open()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def type(self, text):
        self.page.keyboard.type(text)

    def click(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def submit(self):
        """Confirm the open dialog."""
        with self.page.expect_navigation():
            self.page.locator("#submit-confirm").click()
        assert Coding.objects.get(pk=self.coding.pk).submitted

    def row(self, text):
        return self.page.locator(".segment").filter(has=self.page.locator(".text", has_text=text))

    def point(self, before, after):
        """The place on the screen between two pieces of text."""
        return self.row(before + after).evaluate(TEXT_BOX, [before, after])

    def is_on(self, text):
        expect(self.selected.locator(".text")).to_contain_text(text)

    def says(self, status):
        expect(self.page.locator("#saving")).to_have_attribute("data-status", status)

    def shown(self, *fields):
        rows = self.page.locator(".segment").evaluate_all(ROWS)
        return [tuple(row[field] for field in fields) if fields[1:] else row[fields[0]] for row in rows]

    def stored(self):
        return self.page.evaluate("Object.values(localStorage)")

    def draft(self):
        """What the server holds, once the page says that it has everything."""
        self.says("saved")
        return current_draft(Coding.objects.get(pk=self.coding.pk))

    def agrees_with_server(self):
        self.says("saved")
        saved = document(self.coding.member, Coding.objects.get(pk=self.coding.pk))
        labels = {code["id"]: code["code"] for code in saved["codes"]}
        assert self.shown("at", "code", "state", "flag", "note") == [
            (
                f"{message}:{mark['start']}",
                labels.get(mark["code"]),
                mark["origin"] if mark["code"] else "uncoded",
                mark.get("flag", False),
                mark.get("note", ""),
            )
            for message, marks in enumerate(saved["segments"])
            for mark in marks
        ]

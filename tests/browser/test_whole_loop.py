"""From an empty data folder to an exported corpus, with nothing but a browser, the server and its workers."""

import csv
import json
import re
from pathlib import Path

from playwright.sync_api import expect

from tests.browser.editor.driver import proposed
from tests.processes import Server, own_folder
from tests.study import jsonl

PASSWORD = "a long walk by the river"
TRANSCRIPT = (
    "Coach: Welcome back, Sam. What would you like to change?\nClient: I want to cook more. It costs less.\n"
)
TRAINING_MS = 300_000


def sign_up(page, link, name):
    page.goto(link)
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password again").fill(PASSWORD)
    page.get_by_role("button", name="Create account").click()


def go_to(page, name):
    page.get_by_role("navigation", name="Project").get_by_role("link", name=name, exact=True).click()


def upload(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def pilot(name):
    """Cut at each sentence end, so that the quick learner goes on proposing those."""
    value = proposed(
        name,
        ("Coach", {f"Welcome back, {name}.": "FI", "What would you like to change?": "OQ"}),
        ("Client", {"I want to cook more.": "D+", "Takeaways cost too much.": "R+"}),
    )
    value["codings"][0] |= {"coder": "pilot", "kind": "coding"}
    return value


def set_up_project(admin):
    admin.get_by_role("link", name="New project").click()
    admin.get_by_label("Name", exact=True).fill("Healthy eating")
    admin.get_by_label("MISC 2.5").check()
    admin.get_by_role("button", name="Create project").click()
    admin.get_by_role("link", name="Import sessions").click()
    coded = jsonl(*(pilot(f"earlier {n}") for n in range(7)))
    transcripts = [upload(f"visit {n}.txt", TRANSCRIPT.encode()) for n in (1, 2, 3)]
    admin.locator("input[type=file]").first.set_input_files([*transcripts, upload("pilot.jsonl", coded)])
    admin.get_by_role("button", name="Confirm import").click()
    expect(admin.get_by_text("Imported 10 sessions, 7 codings.")).to_be_visible()
    go_to(admin, "Team")
    admin.get_by_role("button", name="Create link").click()
    return admin.get_by_label("Invitation link").input_value()


def rows(page):
    return page.locator(".segment")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def skip_tour(page):
    expect(page.get_by_role("dialog")).to_be_visible()
    press(page, "Escape")
    expect(page.locator("#conversation")).to_be_focused()


def give(page, code):
    press(page, "Space")
    page.get_by_role("combobox").fill(code)
    press(page, "Enter")
    expect(page.locator("#conversation")).to_be_focused()


def submit(page):
    expect(page.locator("#saving")).to_have_attribute("data-status", "saved")
    here = page.url
    press(page, "Control+Enter")
    page.locator("#submit-confirm").click()
    page.wait_for_url(lambda url: url != here)


def correct_first_visit(coder):
    """Sentence ends are proposed. The coder merges, undoes, splits, and merges again."""
    expect(rows(coder)).to_have_count(4)
    press(coder, "Delete")
    expect(rows(coder)).to_have_count(3)
    press(coder, "Control+z")
    expect(rows(coder)).to_have_count(4)
    rows(coder).first.click(position={"x": 2, "y": 2})
    press(coder, "/", "Enter")
    expect(rows(coder)).to_have_count(5)
    press(coder, "Control+z")
    expect(coder.locator("#saving")).to_have_attribute("data-status", "saved")
    coder.goto(coder.url + "?at=1:0")
    press(coder, "Delete")
    expect(rows(coder)).to_have_count(3)
    press(coder, "ArrowUp", "ArrowUp")
    for code in ("Filler", "Open question", "D+"):
        give(coder, code)
    submit(coder)


def download(page, what, file_format):
    go_to(page, "Export")
    page.locator(f"[name=what][value={what}]").check()
    page.get_by_text("Other formats").click()
    page.locator(f"[name=format][value={file_format}]").check()
    with page.expect_download() as started:
        page.get_by_role("button", name="Download").click()
    return Path(started.value.path()).read_text("utf-8-sig")


def test_a_newcomer_sets_up_corrects_retrains_checks_and_exports(new_page, tmp_path):
    with Server(own_folder(tmp_path), "--demo") as server:
        admin, coder = new_page(server.url), new_page(server.url)
        sign_up(admin, re.search(r"http://\S+/join/\S+", server.output)[0], "ada")
        expect(admin.get_by_role("link", name=re.compile("^Demo"))).to_have_count(2)
        sign_up(coder, set_up_project(admin), "kim")
        project = coder.url

        coder.get_by_role("button", name="Code the next session").click()
        skip_tour(coder)
        correct_first_visit(coder)
        expect(coder.get_by_text("visit 2")).to_be_visible()

        go_to(admin, "Models")
        admin.get_by_role("button", name="Retrain").click()
        expect(admin.get_by_role("button", name="Cancel")).to_be_visible()
        expect(admin.get_by_text("Proposing now: version 1")).to_be_visible(timeout=TRAINING_MS)
        expect(admin.get_by_text(re.compile(r"Scored on \d held-out session"))).to_be_visible()
        expect(admin.locator(".job")).to_have_count(0, timeout=TRAINING_MS)

        go_to(admin, "Sessions")
        admin.get_by_role("link", name="visit 1").click()
        admin.get_by_role("button", name="Code this session").click()
        skip_tour(admin)
        expect(admin.get_by_text("you get no proposals")).to_be_visible()
        for code in ("Closed question", "D+"):
            give(admin, code)
        submit(admin)
        admin.goto(f"{project}agreement/")
        expect(admin.get_by_text("Krippendorff").first).to_be_attached()
        report = admin.request.get(f"{project}agreement/".replace("/projects/", "/api/projects/")).json()
        assert 0 < report["codes"]["cohen_kappa"]["value"] < 1
        assert report["boundaries"]["f1"]["value"] == 0

        proposals = map(json.loads, download(admin, "proposals", "jsonl").splitlines())
        proposed_by = {session["id"]: session["codings"][0]["coder"] for session in proposals}
        assert proposed_by == {
            "visit 1": "sentence rules + quick learner",
            "visit 2": "sentence rules + quick learner",
            "visit 3": "model version 1",
        }
        table = csv.DictReader(download(admin, "all", "csv").splitlines())
        assert [(row["text"], row["code"]) for row in table if row["coder"] == "kim"] == [
            ("Welcome back, Sam.", "FI"),
            ("What would you like to change?", "OQ"),
            ("I want to cook more. It costs less.", "D+"),
        ]
    assert "Traceback" not in server.output and "cook" not in server.output

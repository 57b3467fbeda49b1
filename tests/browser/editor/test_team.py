"""The editor in a team's work: adjudication, practice, unassisted coding, two passes and corrected text."""

import gzip
import json

import pytest
from playwright.sync_api import expect

from annotator.actions import accounts, adjudicating, assigning, qualifying, rewriting
from annotator.models import Project
from tests.browser.editor.driver import Editor, disputed
from tests.study import Study, chat, user

EDITS = "**/edits/"


@pytest.fixture
def editor_for(page_for):
    def opened(coding):
        accounts.finish_tour(user(coding.member.name))
        return Editor(page_for(coding.member.name), coding).open()

    return opened


def adjudication(study, name):
    return adjudicating.open_adjudication(study.member("rex"), study.session(name))


def final_segments(study):
    (coding,) = study.exported("final")[0]["codings"]
    assert coding["kind"] == "adjudication"
    return [(segment["message"], segment["start"], segment["code"]) for segment in coding["segments"]]


def test_an_adjudicator_sees_both_sides_and_takes_one_with_a_key(study, editor_for):
    study.add(disputed())
    editor = editor_for(adjudication(study, "one"))
    page = editor.page
    expect(page.locator("#progress-text")).to_have_text("0 of 2 differences settled")
    expect(page.locator(".aligned tbody tr")).to_contain_text(
        ["Welcome back, one. Open questionFiller", "What"]
    )
    expect(editor.row("You care")).to_contain_text("leeOnly repeats")
    editor.press("Shift+M")
    expect(page.locator("#sheets")).to_contain_text("A hard one")
    editor.press("Escape", "2")
    editor.is_on("You care")
    editor.press("Control+Enter")
    expect(page.locator("#submit-summary")).to_contain_text("1 difference not settled")
    expect(page.locator("#submit-confirm")).to_be_hidden()
    editor.press("Escape", "a", "Control+z")
    editor.row("You care").get_by_role("button", name="Complex reflection").click()
    editor.press("Control+Enter")
    editor.submit()
    assert final_segments(study) == [(0, 0, "FI"), (0, 19, "OQ"), (1, 0, "D+"), (2, 0, "CR")]


def test_an_open_adjudication_shows_the_differences_of_a_coding_that_is_submitted_again(study, editor_for):
    study.add(chat("one"))
    kims, lees = study.open("kim", "one"), study.open("lee", "one")
    study.recode(kims, 0, "AF")
    study.recode(lees, 0, "GI")
    study.submit(kims)
    study.submit(lees)
    editor = editor_for(adjudication(study, "one"))
    expect(editor.page.locator("#progress-text")).to_have_text("0 of 1 differences settled")
    editor.press("1")
    editor.agrees_with_server()
    assigning.reopen(lees, study.member("rex"))
    study.recode(lees, 2, "CR")
    study.submit(lees)
    editor.press("Control+Enter")
    editor.page.locator("#submit-confirm").click()
    expect(editor.page.locator("#submit-problem")).to_contain_text("look again")
    editor.press("Escape")
    expect(editor.page.locator("#progress-text")).to_have_text("1 of 2 differences settled")


def test_a_draft_that_can_no_longer_be_submitted_says_why_and_takes_no_edit(study, editor_for):
    study.add(disputed())
    draft = study.open("ada", "one")
    study.recode(draft, 0, "AF")
    assigning.reassign(study.member("ada").assignments.get(), None)
    adjudicating.open_next(study.member("rex"))
    editor = editor_for(draft)
    expect(editor.page.locator("#standing")).to_contain_text("gone to adjudication")
    expect(editor.page.locator("#submit")).to_be_hidden()
    expect(editor.page.locator("#revise")).to_be_hidden()
    editor.press("q", "Control+Enter")
    expect(editor.page.locator("#submit-dialog")).to_be_hidden()
    assert editor.shown("code")[0] == "AF"
    assert not editor.stored()
    assert draft.edits.count() == 1


@pytest.mark.parametrize(("corpus", "line"), [("bc3/three-coders", 0), ("annomi/ten-coders", 1)])
def test_a_real_corpus_is_adjudicated_by_keyboard(shared, editor_for, corpus, line):
    with gzip.open(shared / f"corpora/{corpus}.jsonl.gz", "rt", encoding="utf-8") as file:
        session = json.loads(file.readlines()[line])
    study = Study("Real", built_in=None)
    study.add(session)
    editor = editor_for(adjudication(study, session["id"]))
    differences = editor.page.request.get(f"/api{editor.url}").json()["comparison"]["differences"]
    assert len(differences) > 2
    # Siding with one coder throughout must give exactly their coding.
    chosen = session["codings"][-1]
    for difference in differences:
        editor.press(str([chosen["coder"] in side["coders"] for side in difference["sides"]].index(True) + 1))
    editor.press("Control+Enter")
    expect(editor.page.locator("#submit-summary")).to_contain_text(f"settled all {len(differences)}")
    editor.submit()
    assert final_segments(study) == [(s["message"], s["start"], s["code"]) for s in chosen["segments"]]


def test_a_trainee_codes_blind_then_steps_through_the_differences(study, editor_for):
    study.add(chat("lesson", coders=["ottoline"]))
    qualifying.add_to_training_set(study.session("lesson"))
    editor = editor_for(study.open("kim", "lesson"))
    expect(editor.page.locator("#standing")).to_contain_text("This is practice")
    editor.press("q", "d", "s", "Control+Enter")
    editor.submit()
    expect(editor.ready().page.locator("#progress-text")).to_have_text("2 differences")
    editor.press("Home", "ArrowRight", "2")
    expect(editor.selected).to_contain_text("Complex reflectionReference")
    assert editor.shown("code") == ["CQ", "D+", "SR"]
    editor.page.get_by_role("link", name="Go on").click()
    editor.page.wait_for_url(f"**{study.url}")


def test_an_unassisted_coding_says_why_and_is_cut_by_hand(study, editor_for):
    Project.objects.update(sample_unassisted=True)
    study.add(chat("one"))
    study.open("lee", "one")
    editor = editor_for(study.open("kim", "one"))
    expect(editor.page.locator("#standing")).to_contain_text("you get no proposals")
    assert editor.shown("state") == ["uncoded"] * 3
    editor.press("/", "Enter", "a", "o")
    assert editor.shown("text", "code")[:2] == [
        ("Welcome back, one.", "AF"),
        ("What would you like to change?", "OQ"),
    ]
    editor.agrees_with_server()


def test_one_person_parses_and_the_next_codes_those_boundaries(study, editor_for):
    Project.objects.update(two_pass=True)
    study.add(chat("one"))
    parser = editor_for(study.open("lee", "one"))
    parser.press("Delete")
    count = len(parser.shown("text"))
    parser.press(*["Enter"] * count, "Control+Enter")
    expect(parser.page.locator("#submit-summary")).to_have_text(f"You have reviewed all {count} segments.")
    cut = parser.shown("text")
    parser.submit()

    coder = editor_for(study.open("kim", "one"))
    coder.page.mouse.click(*coder.point("one. ", "What"))
    coder.press("/")
    expect(coder.page.locator("#toast")).to_contain_text("fixed in the first pass")
    coder.press("o")
    assert coder.shown("text") == cut
    coder.agrees_with_server()


@pytest.mark.parametrize("meanwhile", ["stays open", "is reloaded", "clashes"])
def test_an_offline_edit_lands_on_the_same_words_after_a_typo_is_fixed(study, edit, meanwhile):
    editor = edit()
    editor.page.route(EDITS, lambda route: route.abort())
    editor.press("ArrowDown", "/", "Enter", "a")
    editor.says("offline")
    if meanwhile == "clashes":
        study.recode(editor.coding, 0, "GI")
    text = "A warm welcome back 😀 today. You walked, and it helped. What next?"
    fields = {"speaker": "Coach", "role": "provider", "subject": "", "throughout": False}
    rewriting.fix_message(study.session("first"), 0, 0, text=text, **fields)
    if meanwhile == "is reloaded":
        assert editor.reload().shown("text")[1] == "You walked, and it helped. What next?"
    editor.page.unroute(EDITS)
    if meanwhile == "clashes":
        expect(editor.page.locator("#choice-mine")).to_contain_text("The text was corrected")
        editor.click("Keep the one made here")
    pieces = ["A warm welcome back 😀 today.", "You walked, and it helped.", "What next?"]
    expect(editor.page.locator(".turn").first.locator(".text")).to_have_text(pieces)
    assert editor.ready().shown("code")[:3] == ["FI", "AF", None]
    editor.agrees_with_server()

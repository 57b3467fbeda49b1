"""What surrounds the coding itself: notes, finding, the recording, the tour and submitting."""

import io
import wave

from django.core.files.base import ContentFile
from playwright.sync_api import expect

from annotator.actions import recordings
from tests.browser.editor.driver import Editor, emails, interview, proposed
from tests.processes import wait_until
from tests.study import user


def test_an_email_has_its_heading_and_folds_quoted_text_until_it_is_found(edit):
    editor = edit(emails())
    expect(editor.page.locator(".heading").first).to_have_text("Client3 Mar 2025, 09:10Week one")
    quoted = editor.page.get_by_text("felt awful")
    expect(quoted).to_be_hidden()
    editor.press("Control+f")
    editor.type("SKIPPED  break")
    expect(editor.page.locator("#find-count")).to_have_text("1 of 2")
    editor.press("Enter")
    expect(quoted).to_be_visible()
    editor.press("Escape", "End", "Backspace")
    expect(editor.page.locator("#toast")).to_contain_text("no segment just before")
    assert not editor.draft().heads


def test_typing_a_note_fires_no_keys_and_stays_text(edit):
    editor = edit()
    note = "q 1 / <img src=x> </script>"
    editor.press("Shift+N")
    editor.type(note)
    editor.press("Enter", "Shift+F")
    editor.agrees_with_server()
    assert editor.reload().shown("code", "state", "note", "flag")[0] == ("FI", "proposed", note, True)


def test_a_segment_links_to_the_earlier_one_that_it_answers(edit):
    editor = edit(emails())
    editor.press("End", "Shift+R", "ArrowUp", "Enter")
    expect(editor.selected.locator(".reply")).to_contain_text("I skipped breakfast.")
    editor.press("ArrowUp", "Shift+R")
    editor.row("What got in").click()
    expect(editor.page.locator("#toast")).to_contain_text("earlier")
    editor.row("I walked twice").click()
    editor.selected.locator(".reply").click()
    editor.is_on("I walked twice")
    editor.press("Backspace")
    expect(editor.page.locator(".reply")).to_contain_text(["I skipped breakfast. I walked twice."] * 2)
    assert [mark["reply"][0] for mark in editor.draft().segments[1]] == [0, 0]


def test_the_memo_and_ratings_are_saved(study, edit):
    scale = study.project.scales.first()
    editor = edit()
    editor.press("Shift+M")
    editor.page.get_by_role("group", name=scale.name).get_by_label("4").check()
    editor.page.locator("#memo-text").press_sequentially("Warm tone")
    editor.click("Done")
    assert (editor.draft().memo, editor.draft().ratings) == ("Warm tone", {str(scale.pk): 4})


def test_submit_says_what_is_open_then_goes_to_the_next_session(study, edit):
    editor = edit()
    study.add(interview("second"))
    editor.press("Enter", "Shift+X", "Control+Enter")
    summary = editor.page.locator("#submit-summary")
    expect(summary).to_contain_text("3 segments not reviewed")
    expect(summary).to_contain_text("1 segment without a code")
    editor.press("Enter", "o", "Enter", "Enter", "Enter", "Control+Enter")
    expect(summary).to_contain_text("You have reviewed all 5 segments.")
    editor.submit()
    expect(editor.page.get_by_role("heading", level=1)).to_have_text("second")

    editor.open().press("q")
    assert editor.shown("code")[0] == "FI"
    editor.click("Revise")
    editor.press("q")
    expect(editor.page.locator("#standing")).to_contain_text("Submit it again")
    editor.agrees_with_server()


def test_text_can_be_set_aside_and_taken_back(edit):
    editor = edit(emails())
    editor.press("d")
    editor.page.get_by_text("Quoted text, 3 lines").click()
    with editor.page.expect_navigation():
        editor.click("Code this text")
    editor.ready().is_on("felt awful")
    editor.page.once("dialog", lambda dialog: dialog.accept())
    with editor.page.expect_navigation():
        editor.press("End", "Shift+Q")
    assert editor.ready().shown("code") == ["D+", "D+", "AF", None]
    expect(editor.page.locator(".skip")).to_contain_text("What got in the way?")


def test_a_session_with_everything_set_aside_can_be_submitted(edit):
    editor = edit(proposed("quotes", ("Coach", {"Sent from my phone": None}), kind="email"))
    with editor.page.expect_navigation():
        editor.press("Shift+Q")
    editor.ready().press("Enter", "ArrowDown", "q", "/", "Control+Enter")
    editor.submit()


def test_a_reviewer_can_read_but_not_change(edit, page_for):
    coding = edit().coding
    reader = Editor(page_for("rex"), coding).open()
    reader.press("q", "Enter", "ArrowDown", "Backspace", "Control+Enter")
    reader.page.mouse.click(*reader.point("You ", "walked"))
    reader.is_on("You walked")
    expect(reader.page.locator("#standing")).to_contain_text("kim")
    assert reader.shown("state") == ["proposed"] * 5
    assert not reader.stored()


def test_the_tour_is_shown_once(study, page_for):
    study.add(interview())
    editor = Editor(page_for("lee"), study.open("lee", "first")).open()
    expect(editor.page.locator("#tour")).to_contain_text("1 of 6")
    editor.press(*["Enter"] * 6)
    wait_until(lambda: editor.page.title() and user("lee").has_seen_tour)
    editor.reload().press("Enter")
    assert editor.shown("state")[:2] == ["confirmed", "proposed"]


def test_a_turn_plays_alone_and_the_text_follows_the_recording(study, edit):
    sound = io.BytesIO()
    with wave.open(sound, "wb") as file:
        file.setparams((1, 1, 8000, 0, "NONE", ""))
        file.writeframes(b"\x80" * 8000 * 30)
    editor = edit()
    recordings.attach(study.session("first"), ContentFile(sound.getvalue(), "talk.wav"))
    audio = editor.reload().page.locator("audio")
    wait_until(lambda: audio.evaluate("(a) => a.readyState"))
    editor.press("ArrowDown", "ArrowDown", "]", "]", "'")
    wait_until(lambda: audio.evaluate("(a) => a.paused && a.currentTime > 1.9"))
    assert audio.evaluate("(a) => [a.played.start(0), a.playbackRate]") == [1, 1.5]
    editor.is_on("I want to cook")
    editor.press("Shift+P")
    editor.is_on("You care")

import random
from uuid import uuid4

import pytest
from django.contrib.sessions.models import Session as Login
from playwright.sync_api import expect

from annotator.models import Coding
from tests.browser.editor.driver import interview
from tests.processes import wait_until
from tests.study import user

EDITS = "**/edits/"


def cut_off(editor):
    editor.page.route(EDITS, lambda route: route.abort())


def codes_saved(study, editor):
    labels = dict(study.project.codes.values_list("pk", "code"))
    return [labels.get(mark["code"]) for marks in editor.draft().segments for mark in marks]


def test_unsent_edits_survive_a_reload_and_hold_no_conversation(edit):
    editor = edit()
    cut_off(editor)
    editor.press("q", "/", "Enter")
    editor.says("offline")
    before = editor.shown("text", "code")
    (record,) = editor.stored()
    assert not any(word in record for word in ("Welcome", "walked", "Coach", "first"))
    assert editor.reload().shown("text", "code") == before
    editor.page.unroute(EDITS)
    editor.agrees_with_server()
    assert not editor.stored()


def test_a_closed_tabs_edits_are_sent_from_any_page(study, edit):
    editor = edit()
    cut_off(editor)
    editor.press("q", "Shift+N")
    editor.type("Half a thou")
    other = editor.page.context.new_page()
    editor.page.close()
    other.goto(study.url)
    wait_until(lambda: not other.evaluate("localStorage.length"))
    assert editor.coding.edits.latest("pk").value[1]["note"] == "Half a thou"


def test_a_closed_tabs_clashing_edit_is_pointed_out_and_offered(study, edit):
    editor = edit()
    cut_off(editor)
    editor.press("q")
    study.recode(editor.coding, 0, "AF")
    editor.page.goto("about:blank")
    editor.page.unroute(EDITS)
    editor.page.goto(study.url)
    editor.page.get_by_role("link", name="Open that session to save them").click()
    editor.click("Keep the one made here")
    assert codes_saved(study, editor)[:2] == ["CQ", "OQ"]


def test_coding_carries_on_while_the_server_is_stopped(edit, server):
    editor = edit()
    server.kill()
    try:
        editor.press("q", "Space")
        editor.type("affirm")
        editor.press("Enter")
        editor.says("offline")
        expect(editor.page.locator("#trouble")).to_contain_text("kept in this browser")
    finally:
        server.start()
    editor.agrees_with_server()
    assert editor.shown("code")[:2] == ["CQ", "AF"]


def test_edits_wait_for_an_expired_login_to_be_renewed(study, edit):
    kim = user("kim")
    kim.set_password("a long password")
    kim.save()
    editor = edit()
    Login.objects.all().delete()
    editor.press("q")
    editor.says("signed-out")
    with editor.page.context.expect_page() as opened:
        editor.page.get_by_role("link", name="Sign in").click()
    opened.value.locator("[name=username]").fill("kim")
    opened.value.locator("[name=password]").fill("a long password")
    opened.value.keyboard.press("Enter")
    editor.says("saved")
    editor.press("a")
    assert codes_saved(study, editor)[:2] == ["CQ", "AF"]
    assert editor.coding.edits.count() == 2


def test_two_tabs_keep_edits_to_different_messages_and_submit_shows_both(study, edit):
    one = edit()
    two = one.other_tab()
    one.press("q")
    two.press("End", "a")
    two.says("saved")
    assert codes_saved(study, one) == ["CQ", "OQ", "D+", "R+", "AF"]
    one.click("Submit")
    one.page.locator("#submit-confirm").click()
    expect(one.page.locator("#submit-problem")).to_contain_text("another tab")
    one.agrees_with_server()
    one.submit()


@pytest.mark.parametrize(("button", "kept"), [("Keep the one made here", "AF"), ("Keep the saved one", "CQ")])
def test_two_tabs_on_one_message_show_both_versions_to_choose_from(study, edit, button, kept):
    one = edit()
    two = one.other_tab()
    one.press("q")
    one.says("saved")
    two.press("a")
    expect(two.page.locator("#choice-mine")).to_contain_text("Affirm")
    expect(two.page.locator("#choice-theirs")).to_contain_text("Closed question")
    two.press("Enter", "Escape", "End", "q")
    two.says("conflict")
    two.click("Choose")
    two.click(button)
    two.agrees_with_server()
    assert codes_saved(study, two) == [kept, "OQ", "D+", "R+", "CQ"]


def test_a_request_whose_answer_is_lost_is_applied_once(edit):
    editor = edit()
    editor.page.route(EDITS, lambda route: (route.fetch(), route.abort()), times=2)
    editor.press("q")
    editor.agrees_with_server()
    assert editor.coding.edits.count() == 1


def test_a_refused_edit_is_explained_and_does_not_hold_up_the_rest(study, edit):
    editor = edit()
    study.code("CQ").delete()
    editor.press("End", "a", "Home", "q")
    expect(editor.page.locator("#choice-why")).to_contain_text("not in this project's codebook")
    editor.click("Keep the saved one")
    assert codes_saved(study, editor) == ["FI", "OQ", "D+", "R+", "AF"]


def test_full_storage_is_said_plainly_and_edits_are_still_sent(edit):
    editor = edit()
    editor.page.evaluate("() => { Storage.prototype.setItem = () => { throw new DOMException() } }")
    cut_off(editor)
    editor.press("q")
    expect(editor.page.locator("#trouble")).to_contain_text("keep this tab open")
    editor.page.unroute(EDITS)
    editor.agrees_with_server()


def test_a_random_run_over_a_bad_connection_ends_with_browser_and_server_equal(edit):
    keys, network = random.Random(1), random.Random(2)
    moves = ["Enter", "1", "2", "q", "/ Enter", "/ / Enter", "Backspace", "Delete", ",", ".", "Shift+F"]
    moves += ["Shift+N x Enter", "ArrowUp", "ArrowUp", "Home", "Control+z", "Control+z", "Control+Shift+z"]

    def unreliable(route):
        fate = network.choice(["arrives", "arrives", "request lost", "answer lost"])
        if route.request.method == "GET" or fate == "arrives":
            return route.continue_()
        if fate == "answer lost":
            route.fetch()
        return route.abort()

    editor = edit(interview())
    start = editor.shown("text", "code", "state", "flag", "note")
    editor.page.route(EDITS, unreliable)
    for step in range(1, 121):
        editor.press(*keys.choice(moves).split())
        if step % 5 == 0:
            editor.page.evaluate("dispatchEvent(new Event('online'))")
        if step % 50 == 0:
            before = editor.shown("text", "code", "state", "flag", "note")
            assert editor.reload().shown("text", "code", "state", "flag", "note") == before
    editor.page.unroute_all(behavior="wait")
    editor.agrees_with_server()
    assert editor.coding.edits.count() > 40

    while editor.page.locator("#undo").get_attribute("aria-disabled") == "false":
        editor.press("Control+z")
    assert editor.shown("text", "code", "state", "flag", "note") == start
    editor.agrees_with_server()


@pytest.mark.parametrize(("key", "field"), [("Shift+M", "#memo-text"), ("Shift+N", "#note-text")])
def test_an_open_memo_or_note_does_not_write_over_another_tabs(edit, key, field):
    editor = edit()
    editor.press(key)
    other = editor.other_tab()
    other.press(key)
    other.page.locator(field).fill("From the other tab")
    other.press("Escape")
    other.agrees_with_server()
    editor.page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(editor.page.locator(field)).to_have_value("From the other tab")


def test_edits_do_not_land_on_another_coding_that_got_the_id_after_a_restore(study, edit):
    editor = edit()
    cut_off(editor)
    editor.press("q")
    editor.says("offline")
    Coding.objects.update(key=uuid4())
    editor.page.goto("about:blank")
    editor.page.unroute(EDITS)
    editor.page.goto(study.url)
    expect(editor.page.locator(".unsent")).to_contain_text("no longer open to you")
    assert not editor.coding.edits.exists()
    editor.page.on("dialog", lambda question: question.accept())
    editor.page.get_by_role("button", name="Discard them").click()
    assert not editor.stored()

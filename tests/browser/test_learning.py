"""Proposals from the first day, learning from a submission, and the review list."""

import re

from playwright.sync_api import expect

from annotator.actions import accounts
from annotator.models import Coding
from tests.browser import axe
from tests.browser.editor.driver import Editor
from tests.processes import Process, wait_until
from tests.study import run_jobs, session, user

SAYING = "The purple heron has landed."


def test_a_starter_proposes_and_the_next_session_follows_the_coders_corrections(
    encoder, study, page_for, same_database
):
    turns = [("Coach", SAYING), ("Client", "I see.")]
    study.add(session("first", *turns * 3), session("second", *turns))
    accounts.finish_tour(user("kim"))
    with Process(same_database, "worker", "--queue", "proposals"):
        wait_until(lambda: study.session("second").proposal, 300)
        page = page_for("kim")
        page.goto(study.url)
        page.get_by_role("button", name="Code the next session").click()
        editor = Editor(page, wait_until(Coding.objects.first)).ready()
        expect(page.locator("#likeliest")).to_have_text(re.compile(r"(\d%.*){3}", re.DOTALL))
        assert not {None, "WA"} & set(editor.shown("code"))

        for message in (0, 2, 4):
            editor.open(f"?at={message}:0").press("Space")
            page.get_by_role("combobox").fill("Warn")
            editor.press("Enter")
            editor.says("saved")
        editor.press("Control+Enter")
        editor.submit()
        assert editor.ready().shown("code", "state")[0] == ("WA", "proposed")


@axe.installed
def test_a_reviewer_finds_a_slip_opens_it_and_dismisses_it(study, page_for):
    turns = [("Coach", "What would you like to change?", "OQ"), ("Coach", "Well done.", "AF")] * 5
    slip = session("slip", *turns, ("Coach", "Well done.", "WA"), coders=["b"])
    study.add(*(session(f"s{n}", *turns, coders=["a"]) for n in range(6)), slip)
    accounts.finish_tour(user("rex"))
    page = page_for("rex")
    page.goto(study.url)
    page.get_by_role("link", name="Review list").click()
    page.get_by_role("button", name="Check the codings").click()
    expect(page.locator(".job")).to_be_visible()
    run_jobs()
    entries = page.locator("tbody tr")
    expect(entries).to_have_count(1)
    assert not axe.findings(page)

    entries.get_by_role("link", name="slip").click()
    expect(page.locator(".segment.selected")).to_have_attribute("data-at", "10:0")
    page.go_back()
    page.get_by_role("button", name="Dismiss").click()
    expect(entries).to_have_count(0)
    page.get_by_label("Only those dismissed").check()
    page.get_by_role("button", name="Filter").click()
    expect(entries).to_contain_text("Restore")

from playwright.sync_api import expect

from annotator.actions import accounts
from tests.browser.editor.driver import proposed
from tests.study import user

PASSWORD = "a long walk by the river"


def test_a_new_coder_joins_codes_and_submits_with_the_keyboard_alone(study, server, new_page):
    study.add(proposed("one", ("Coach", {"Welcome back.": "FI", "What would you change?": "CQ"})))
    page = new_page(server.url)
    page.goto(f"/join/{accounts.invite(study.project, role='coder', label='', given_by=user('ada'))}/")
    keys = page.keyboard
    expect(page.get_by_label("Username")).to_be_focused()
    for text, key in (("noor", "Tab"), (PASSWORD, "Tab"), (PASSWORD, "Enter")):
        keys.type(text)
        keys.press(key)
    for button in ("Code the next session", *["Next"] * 5, "Start coding"):
        expect(page.get_by_role("button", name=button, exact=True)).to_be_focused()
        keys.press("Enter")
    expect(page.locator("#tour")).to_be_hidden()
    for key in ("Enter", "o", "Control+Enter"):
        keys.press(key)
    expect(page.get_by_role("button", name="Rate the session")).to_be_focused()
    keys.press("Tab")
    keys.press("Enter")

    expect(page.get_by_role("heading", name="Nothing is waiting for you")).to_be_visible()
    [coding] = study.exported("final")[0]["codings"]
    assert [segment["code"] for segment in coding["segments"]] == ["FI", "OQ"]

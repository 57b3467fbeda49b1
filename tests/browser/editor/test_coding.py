import pytest
from playwright.sync_api import expect

from tests.browser.editor.driver import proposed

FIRST, SECOND = "Welcome back 😀 today.", "You walked, and it helped. What next?"


def test_one_key_accepts_or_recodes_and_moves_on(edit):
    editor = edit()
    editor.press("Enter", "q")
    editor.is_on("I want to cook")
    assert editor.shown("code", "state")[:3] == [("FI", "confirmed"), ("CQ", "changed"), ("D+", "proposed")]
    expect(editor.page.locator("#progress-text")).to_have_text("2 of 5 reviewed")
    expect(editor.page.locator("#speech")).to_contain_text(
        "Client: I want to cook more. Desire to change, proposed."
    )
    editor.agrees_with_server()


def test_a_held_enter_key_accepts_one_segment(edit):
    editor = edit()
    for _ in range(3):
        editor.page.keyboard.down("Enter")
    assert editor.shown("state").count("confirmed") == 1


def test_hints_give_the_likeliest_codes_splits_and_the_next_doubtful_segment(study, edit):
    likely = [[study.code(label).pk, chance] for label, chance in (("OQ", 0.4), ("AF", 0.3), ("SR", 0.1))]
    editor = edit(hints=[{"codes": {"22": likely}, "splits": [[34, 0.4]]}, None, None])
    editor.press("End", "ArrowRight")
    expect(editor.selected).to_have_attribute("data-state", "doubtful")
    expect(editor.page.locator("#likeliest")).to_contain_text("Affirm30%")
    editor.press("/", "Enter", "2", "3")
    assert editor.shown("text", "code")[1:3] == [("You walked,", "AF"), ("and it helped. What next?", "SR")]


def test_keys_split_move_boundaries_and_merge(edit):
    editor = edit()
    editor.press("ArrowDown", "/", "Enter")
    assert editor.shown("text", "code")[1:3] == [("You walked, and it helped.", "OQ"), ("What next?", None)]
    editor.press(",", ",", ".", "Shift+ArrowLeft", "Shift+ArrowLeft")
    assert editor.shown("text")[:3] == ["Welcome back", "😀 today. You walked, and it", "helped. What next?"]
    editor.press("Delete", "Backspace")
    assert editor.shown("text")[0] == f"{FIRST} {SECOND}"
    editor.press("/", "/", "ArrowRight", "Escape", "/", "/", "ArrowLeft", "Enter")
    assert editor.shown("text")[1] == "helped. What next?"
    editor.agrees_with_server()


def test_a_code_given_while_placing_a_split_goes_to_the_first_half(study, edit):
    likely = [[study.code(label).pk, chance] for label, chance in (("OQ", 0.4), ("AF", 0.3), ("SR", 0.1))]
    editor = edit(hints=[{"codes": {"22": likely}, "splits": [[34, 0.4]]}, None, None])
    editor.press("ArrowDown", "/", "2", "/", study.code("SR").key, "1")
    halves = [("You walked,", "AF"), ("and it helped.", "SR"), ("What next?", "OQ")]
    assert editor.shown("text", "code")[1:4] == halves
    editor.agrees_with_server()


def test_a_click_on_a_word_selects_and_one_between_words_splits(edit):
    editor = edit()
    editor.page.mouse.click(*editor.point("Take", "aways"))
    editor.is_on("Takeaways cost too much.")
    editor.page.mouse.click(*editor.point("😀 ", "today"))
    assert editor.shown("text")[:3] == ["Welcome back 😀", "today.", SECOND]
    assert [mark["start"] for mark in editor.draft().segments[0]] == [0, 15, 22]


def test_a_boundary_can_be_dragged_but_a_click_leaves_it(edit):
    editor = edit()
    grip = editor.row(SECOND).locator(".grip")
    grip.click()
    assert editor.shown("text")[:2] == [FIRST, SECOND]
    editor.page.mouse.down()
    editor.page.mouse.move(*editor.point("helped. ", "What"), steps=3)
    editor.page.mouse.up()
    assert editor.shown("text")[:2] == [f"{FIRST} You walked, and it helped.", "What next?"]


def test_right_to_left_and_unspaced_text_split_between_words(edit):
    editor = edit(
        proposed("x", ("Coach", {"ما الذي تريد تغييره؟": "OQ"}), ("Client", {"谢谢。今天很好": "D+"}))
    )
    editor.page.mouse.click(*editor.point("الذي ", "تريد"))
    editor.page.mouse.click(*editor.point("。", "今天"))
    assert editor.shown("text") == ["ما الذي", "تريد تغييره؟", "谢谢。", "今天很好"]
    editor.agrees_with_server()


def test_the_mouse_alone_can_code_and_the_keys_still_work_after_it(edit):
    editor = edit()
    for name in ("Split", "Enter Split here", "Flag", "Accept", "Merge with above", "Undo", "Redo"):
        editor.click(name)
    editor.page.locator("#code-keys").get_by_text("Affirm").click()
    editor.press("Enter")
    assert editor.shown("text", "code", "flag")[0] == (FIRST, "AF", True)
    assert editor.shown("state")[1] == "confirmed"


def test_the_palette_finds_the_speakers_codes_and_explains_them(study, edit):
    editor = edit()
    editor.press("Space")
    editor.type("compl")
    expect(editor.page.locator("#palette-detail")).to_contain_text(study.code("CR").definition)
    editor.press("Enter", "ArrowDown", "Space")
    editor.type("complex refl")
    expect(editor.page.get_by_role("option")).to_have_count(0)
    editor.press("Enter", "Escape", "g")
    expect(editor.page.locator("#toast")).to_contain_text("is for the provider")
    assert editor.shown("code") == ["CR", "OQ", "D+", "R+", "CR"]


@pytest.mark.parametrize(("key", "place", "code"), [("й", "KeyQ", "CQ"), ("a", "KeyQ", "AF")])
def test_code_keys_work_on_other_layouts(edit, key, place, code):
    editor = edit()
    editor.page.locator("#conversation").dispatch_event("keydown", {"key": key, "code": place})
    assert editor.shown("code")[0] == code


def test_undo_and_redo_survive_a_reload(edit):
    editor = edit()
    start = editor.shown("text", "code", "state")
    editor.press("q", "/", "Enter", "End", "a")
    end = editor.shown("text", "code", "state")
    editor.press("Control+z")
    editor.says("saved")
    editor.reload().is_on("You care")
    editor.press("Control+z", "Control+z")
    editor.is_on(FIRST)
    assert editor.shown("text", "code", "state") == start
    editor.reload().press(*["Control+Shift+z"] * 3)
    expect(editor.row("You care")).to_contain_text("Affirm")
    assert editor.shown("text", "code", "state") == end
    editor.agrees_with_server()


def test_a_long_session_opens_at_a_link_and_follows_far_jumps(edit):
    essay = " ".join(f"Sentence {n} of a long 😀 letter." for n in range(900))
    turns = [("Coach", {f"Question {n}?": "OQ", f"Remark {n}.": "GI"}) for n in range(400)]
    editor = edit(proposed("long", *turns, ("Client", {essay: "D+"})))
    editor.open("?at=300:16").is_on("Remark 300.")
    expect(editor.selected).to_be_in_viewport(ratio=1)
    editor.press("Control+f")
    editor.type("sentence 700 ")
    editor.press("Escape")
    editor.page.mouse.click(*editor.point("Sentence 700 ", "of"))
    editor.press("ArrowDown")
    expect(editor.selected.locator(".block").first).to_be_in_viewport()
    assert editor.draft().segments[400][1]["start"] == essay.index("700 of") + 4
    editor.press("Home")
    expect(editor.row("Question 0?")).to_be_in_viewport(ratio=1)
    expect(editor.page.locator(".segment")).to_have_count(802)

from playwright.sync_api import expect

from tests.browser.editor.driver import proposed

SECOND = "You walked, and it helped. What next?"


def hints(study):
    def likely(*chances):
        return [[study.code(label).pk, chance] for label, chance in chances]

    first, second = likely(("FI", 0.9), ("GI", 0.05)), likely(("OQ", 0.7), ("AF", 0.2), ("SR", 0.05))
    return [{"codes": {"0": first, "22": second}, "splits": []}, None, None]


def long_talk():
    return proposed("long", *[("Coach", {f"Question {n}?": "OQ", f"Remark {n}.": "GI"}) for n in range(30)])


def buttons(editor, text):
    editor.row(text).locator(".margin").hover()
    return editor.row(text).locator(".shortcuts button")


def test_one_click_gives_a_row_another_likely_code(study, edit):
    editor = edit(hints=hints(study))
    expect(buttons(editor, SECOND).first).to_have_attribute("data-says", "20% Affirm")
    buttons(editor, SECOND).first.click()
    assert editor.shown("code", "state")[:2] == [("FI", "proposed"), ("AF", "changed")]
    expect(editor.row(SECOND).locator(".tag")).to_be_visible()
    editor.press("Enter")
    assert editor.shown("state")[2] == "confirmed"
    editor.agrees_with_server()


def test_one_click_merges_and_the_longer_segments_code_stays(study, edit):
    editor = edit(hints=hints(study))
    expect(buttons(editor, "Welcome").last).not_to_have_attribute("data-command", "mergeUp")
    buttons(editor, SECOND).last.click()
    assert editor.shown("text", "code")[0] == (f"Welcome back 😀 today. {SECOND}", "OQ")
    editor.agrees_with_server()


def test_the_second_half_of_a_split_is_doubtful_until_it_is_accepted_as_a_change(study, edit):
    editor = edit(hints=hints(study))
    editor.page.mouse.click(*editor.point("helped. ", "What"))
    assert editor.shown("code", "state")[1:3] == [("OQ", "changed"), ("OQ", "doubtful")]
    editor.press("ArrowRight", "Enter")
    assert editor.shown("code", "state")[2] == ("OQ", "changed")
    editor.agrees_with_server()


def test_the_text_stays_still_under_the_mouse(edit):
    editor = edit(long_talk())
    row = editor.row("Remark 7.")
    before = row.bounding_box()

    def click(part):
        # By position, since a locator's own click may scroll.
        box = row.locator(part).first.bounding_box()
        editor.page.mouse.click(box["x"] + 8, box["y"] + 8)

    editor.page.mouse.move(before["x"] + 20, before["y"] + 15)
    click(".shortcuts button")
    editor.is_on("Question 8?")
    click(".tag")
    editor.page.get_by_role("option").get_by_text("Affirm").click()
    expect(row).to_contain_text("Affirm")
    assert row.bounding_box() == before


def test_a_submitted_coding_has_no_buttons_on_its_rows(study, edit):
    editor = edit()
    editor.press("Control+Enter")
    editor.submit()
    expect(buttons(editor.open(), SECOND)).to_have_count(0)


def test_a_screenful_is_accepted_but_nothing_unseen_and_one_undo_takes_it_back(edit):
    editor = edit(long_talk())
    seen = editor.page.locator(".segment > .text").evaluate_all(
        "(texts) => texts.filter((text) => text.getBoundingClientRect().bottom <= innerHeight).length"
    )
    assert 10 < seen < 30
    editor.press("q", "Shift+Enter")
    accepted = ["changed"] + ["confirmed"] * (seen - 1) + ["proposed"] * (60 - seen)
    assert editor.shown("state") == accepted
    editor.is_on(editor.shown("text")[seen])
    expect(editor.selected).to_be_in_viewport(ratio=1)
    editor.says("saved")
    editor.reload().press("Control+z")
    expect(editor.page.locator("#progress-text")).to_have_text("1 of 60 reviewed")
    editor.press("Control+Shift+z")
    assert editor.shown("state") == accepted
    editor.agrees_with_server()


def test_a_screenful_stops_at_a_segment_without_a_code(edit):
    editor = edit()
    editor.press("Shift+X", "End", "Shift+X", "Shift+Enter")
    assert editor.shown("state") == ["uncoded", "confirmed", "confirmed", "confirmed", "uncoded"]
    editor.is_on("Welcome back")


def test_long_code_names_can_be_told_apart_on_the_buttons_in_the_panel_and_in_the_palette(study, edit):
    for code in study.project.codes.exclude(code="OQ"):
        code.code = f"long-code-{code.pk}"
        code.name = f"Reflection of commitment to physical activity {code.pk}"
        code.save()
    last = study.project.codes.filter(role="provider").last()
    editor = edit(proposed("long", ("Coach", {"Welcome.": "OQ", "Well done.": last.code})))
    assert buttons(editor, "Well done.").first.bounding_box()["width"] > 100
    editor.row("Well done.").locator(".tag").click()
    expect(editor.page.get_by_role("option", selected=True)).to_be_in_viewport(ratio=0.9)
    for name in editor.page.locator("#likeliest button:visible bdi").all():
        assert name.evaluate("(name) => name.scrollHeight <= name.clientHeight + 2")

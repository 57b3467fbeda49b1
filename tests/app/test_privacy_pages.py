"""What an admin is shown before text goes for good."""

import re

from tests.study import chat, client_for, session


def test_erasing_needs_ticks_and_the_word_and_then_takes_just_what_was_listed(study):
    study.add(*(chat(name) | {"meta": {"site": "Leeds"}} for name in "ab"), chat("kept"))
    ada, url = client_for("ada"), f"{study.url}privacy/erase/"
    assert ada.post(url).url == f"{study.url}sessions/"

    listed = re.search(r'name="session" value="([^"]+)"', ada.post(url, {"participant": "leeds"}).text)[1]
    assert "nothing was erased" in ada.post(url, {"session": listed, "confirmation": "yes"}).text
    assert study.project.sessions.count() == 3
    ada.post(url, {"session": listed, "confirmation": "erase"})
    assert [each.name for each in study.project.sessions.all()] == ["kept"]


def test_the_redaction_preview_shows_whole_words_and_says_when_there_is_no_match(study):
    study.add(session("one", ("Client", "sometimes " * 9 + "we saw Jean there" + " afterwards" * 9)))

    def preview(words):
        return client_for("rex").post(f"{study.url}privacy/", {"words": words, "stand_in": "[P]"})

    [(_, place)] = preview("jean").context["places"]
    assert re.fullmatch("…(sometimes )+we saw Jean there( afterwards)+…", place)
    assert "check the spelling" in preview("Jeanne").text

"""What an admin is shown before text goes for good."""

import re

import pytest

from tests.app.test_import_preview import add
from tests.formats.mail.examples import ANA, JO, WILL, email, mbox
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


@pytest.mark.parametrize("typed", ["ana ferreira", "Ana77@example.com", "person 2"])
def test_a_masked_client_is_found_for_erasing_by_name_address_or_placeholder(study, typed):
    add(
        study,
        mbox(
            email(JO, ANA, 1, "Hi Ana, how was it?", "First"),
            email(ANA, JO, 2, "Hard.", "Re: First"),
            email(JO, ANA, 8, "Hi Ana, are you there?", "Unanswered"),
            email(JO, WILL, 9, "Hi Will, how was it?", "Another"),
            email(WILL, JO, 10, "I walked with Ana Ferreira.", "Re: Another"),
        ),
    )
    listed = client_for("ada").post(f"{study.url}privacy/erase/", {"participant": typed}).context["sessions"]
    assert [each.name.split()[0] for each in listed] == ["First", "Unanswered"]

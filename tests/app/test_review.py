"""The review list."""

import pytest

from annotator.actions import assigning, codebook, redacting
from annotator.models import Session
from annotator.views.review import ORDERS
from tests.study import chat, client_for, run_jobs, session

TURNS = [("Coach", "What would you like to change?", "OQ"), ("Coach", "Well done, Marguerite.", "AF")] * 5


def listed(study, who="rex", query=""):
    return client_for(who).get(f"{study.api}review/{query}").json()["results"]


def check(study):
    client_for("rex").post(f"{study.url}review/check/")
    run_jobs()


@pytest.fixture
def slipped(study):
    """Kim has coded one affirmation as a warning."""
    study.add(*(session(f"s{n}", *TURNS, coders=["a"]) for n in range(6)), session("slip", *TURNS))
    coding = study.open("kim", "slip")
    for index, (_, _, code) in enumerate(TURNS):
        study.recode(coding, index, "WA" if index == 3 else code)
    study.submit(coding)
    check(study)
    return study


def test_a_slip_is_listed_with_a_link_to_its_segment(slipped):
    (entry,) = listed(slipped)
    assert [entry[key] for key in ("session", "coder", "message", "text", "coded", "proposed")] == [
        "slip", "kim", 3, "Well done, Marguerite.", "WA", "AF",
    ]  # fmt: skip
    assert entry["before"] == "What would you like to change?"
    assert f"/{entry['coding']}/?at=3:0" in client_for("rex").get(f"{slipped.url}review/").text
    found = [
        len(listed(slipped, query=query)) for query in ("?code=AF", "?code=OQ", "?coder=kim", "?coder=a")
    ]
    assert found == [1, 0, 1, 0]


def test_a_reviewer_who_is_to_code_the_session_cannot_see_or_touch_its_entries(slipped):
    (entry,) = listed(slipped, "ada")
    assigning.assign(slipped.member("rex"), Session.objects.filter(name="slip"))
    assert (listed(slipped), len(listed(slipped, "ada"))) == ([], 1)
    assert "Marguerite" not in client_for("rex").get(f"{slipped.url}review/").text
    assert client_for("rex").post(f"{slipped.url}review/{entry['id']}/").status_code == 404


def test_a_dismissed_entry_stays_dismissed_until_it_is_restored(slipped):
    url = f"{slipped.url}review/{listed(slipped)[0]['id']}/"
    client_for("rex").post(url)
    check(slipped)
    assert (listed(slipped), len(listed(slipped, query="?dismissed=true"))) == ([], 1)
    client_for("rex").post(url, {"restore": ""})
    assert len(listed(slipped)) == 1


def test_an_entry_lapses_when_the_slip_is_put_right(slipped):
    coding = slipped.open("kim", "slip")
    slipped.recode(coding, 3, "AF")
    slipped.submit(coding)
    assert listed(slipped) == []


def test_an_entry_lapses_when_its_codes_are_merged(slipped):
    codebook.merge_code(slipped.code("WA"), slipped.code("AF"))
    assert listed(slipped) == []


def test_redacted_words_never_show(slipped):
    redacting.redact_everywhere(slipped.project, "Marguerite", "[NAME]")
    assert "Marguerite" not in client_for("rex").get(f"{slipped.url}review/").text
    check(slipped)
    assert [entry["text"] for entry in listed(slipped)] == ["Well done, [NAME]."]


def test_one_coded_session_is_too_few(study):
    study.add(chat("one", coders=["a"]))
    response = client_for("rex").post(f"{study.api}review/")
    assert (response.status_code, "two coded sessions" in response.json()["detail"]) == (400, True)


def test_the_page_lists_the_same_entries_in_every_order(slipped):
    def entries(**asked):
        return set(client_for("rex").get(f"{slipped.url}review/", asked).context["shown"])

    usual = entries()
    assert usual
    assert all(entries(order=f"-{order}") == usual for order in ORDERS)
    assert not entries(dismissed="on")

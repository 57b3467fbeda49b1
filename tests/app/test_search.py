import html
import re
from itertools import pairwise

import pytest

from annotator.actions import codebook
from annotator.queries.search import PAGE_SIZE
from tests.study import chat, client_for, session


def found(study, person, **criteria):
    hits = client_for(person).get(f"{study.api}search/", criteria).json()["hits"]
    return [(hit["session"], hit["coder"], hit["text"]) for hit in hits]


@pytest.fixture
def coded(study):
    study.add(chat("one", coders=["kim"]), chat("two", coders=["lee"]), chat("three"))
    return study


def test_segments_are_found_by_words_code_speaker_and_coder(coded):
    cooking = "I want to cook more. Takeaways cost too much."
    everywhere = [("one", "kim", cooking), ("two", "lee", cooking), ("three", None, cooking)]
    assert found(coded, "rex", words="COST cook") == found(coded, "rex", speaker="client") == everywhere
    assert found(coded, "rex", code="D+") == everywhere[:2]
    assert found(coded, "rex", code="D+", coder="lee") == everywhere[1:2]
    assert found(coded, "rex", words='"cost cook"') == found(coded, "rex", code="unknown") == []


def test_case_is_ignored_in_any_script_and_wildcards_are_text(study):
    study.add(session("one", ("Ärztin", "ПРИВЕТ, Straße"), ("B", "100% don’t"), ("B", "100 do_n't")))
    assert len(found(study, "kim", words="привет strasse", speaker="ÄRZTIN")) == 1
    assert found(study, "kim", words="100% don't") == [("one", None, "100% don’t")]


def test_a_code_finds_its_children_and_the_codes_merged_into_it(coded):
    child = coded.code("OQ")
    child.parent = coded.code("CQ")
    codebook.save_code(child)
    codebook.merge_code(coded.code("CR"), coded.code("CQ"))
    assert len(found(coded, "kim", code="CQ")) == 2


def test_flags_are_found_in_unsubmitted_and_revised_work(coded):
    coded.recode(coded.open("kim", "three"), 2, "AF", flag=True)
    coded.recode(coded.open("kim", "one"), 2, "AF", flag=True)
    assert [hit[0] for hit in found(coded, "kim", flagged=True)] == ["one", "three"]


def test_a_coder_finds_nothing_of_anothers_work(coded):
    coded.recode(coded.open("lee", "three"), 0, "AF", flag=True, note="private")
    assert found(coded, "kim", coder="lee") == found(coded, "kim", flagged=True) == []
    assert [hit[0] for hit in found(coded, "kim", code="OQ")] == ["one"]
    assert [hit[1] for hit in found(coded, "kim", words="welcome")] == ["kim", None, None]
    assert "private" not in client_for("kim").get(f"{coded.url}search/?words=welcome").text


def test_a_reviewer_is_blind_to_a_session_until_they_submit_it(coded):
    own, theirs = coded.open("rex", "one"), coded.session("one").codings.get(member__name="kim")
    assert found(coded, "rex", coder="kim") == []
    assert client_for("rex").get(f"/api/codings/{theirs.pk}/").status_code == 404
    coded.submit(own)
    assert len(found(coded, "rex", coder="kim")) == 3
    assert client_for("rex").get(f"/api/codings/{theirs.pk}/").status_code == 200


def test_paging_gives_every_hit_once(study):
    sizes = (PAGE_SIZE * 2 + 3, PAGE_SIZE - 3, 7)
    study.add(*(session(f"s{size}", *[("A", f"yes {n}") for n in range(size)]) for size in sizes))
    client, seen, after = client_for("kim"), [], {}
    while True:
        page = client.get(f"{study.api}search/", {"words": "yes", **after}).json()
        seen += [(hit["session"], hit["message"]) for hit in page["hits"]]
        if not page["following"]:
            break
        after = {"after": page["following"]}
    assert seen == [(f"s{size}", n) for size in sizes for n in range(size)]


def test_markup_in_a_result_stays_text(study):
    study.add(session("<i>", ("<u>", "a <b>bold</b> claim")))
    page = client_for("kim").get(f"{study.url}search/", {"words": "<b>"}).text
    assert "a <mark>&lt;b&gt;</mark>bold&lt;/b&gt; claim" in page
    assert "<i>" not in page and "<u>" not in page


@pytest.mark.parametrize(("order", "expected"), [("", "bCAa"), ("name", "AabC"), ("-name", "CbaA")])
def test_the_page_sorts_by_session_and_goes_forward_and_back(study, order, expected):
    size = PAGE_SIZE * 2 // 3
    study.add(*(session(name, *[("A", f"yes {name} {n}") for n in range(size)]) for name in "bCAa"))
    client, url = client_for("kim"), f"{study.url}search/"

    def follow(page, label):
        link = re.search(f'href="([^"]*)">{label}<', page.text)
        return link and client.get(url + html.unescape(link[1]))

    pages = [client.get(url, {"words": "yes", "order": order})]
    while following := follow(pages[-1], "Next"):
        pages.append(following)
    texts = [hit.text for page in pages for hit in page.context["results"].hits]
    assert texts == [f"yes {name} {n}" for name in expected for n in range(size)]
    assert f"{2 * PAGE_SIZE + 1}–{len(texts)} of {len(texts)}" in pages[-1].text
    assert follow(pages[0], "Previous") is None
    for earlier, later in pairwise(pages):
        assert follow(later, "Previous").context["results"] == earlier.context["results"]

import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from annotator.actions import assigning, opening, projects, team, training
from annotator.models import Assignment, Coding
from annotator.queries import dashboard, worklist
from annotator.queries.drafts import current_draft
from modelsvc.errors import UserError
from tests.study import Study, chat, client_for, run_jobs, session, user


def with_sample(study, sessions, share=20, more_coders=()):
    projects.set_workflow(study.project, double_share=share, sample_unassisted=True)
    for name in more_coders:
        team.add_member(study.project, user(name), "coder")
    if sessions:
        study.add(*(chat(f"s{n}") for n in range(sessions)))
    return study


def proposed_chat(name):
    value = chat(name, coders=["model"])
    value["codings"][0]["kind"] = "proposal"
    return value


def holders(rows):
    grouped = {}
    for name, coder in rows.values_list("session__name", "member__name"):
        grouped.setdefault(name, []).append(coder)
    return [tuple(sorted(coders)) for coders in grouped.values()]


def finish(study, coding):
    study.recode(coding, 0, "OQ")
    study.submit(coding)


def test_sharing_out_codes_a_fifth_twice_evenly_over_pairs_and_coders(study):
    with_sample(study, 60, more_coders=["max", "noor"])
    assert assigning.share_out(study.project) == 72
    groups = holders(Assignment.objects)
    assert sorted(Counter(group for group in groups if len(group) == 2).values()) == [2] * 6
    assert set(Counter(coder for group in groups for coder in group).values()) == {18}
    assert assigning.share_out(study.project) == 0


def test_pairs_stay_even_when_one_coder_is_much_quicker(study):
    with_sample(study, 12, share=50, more_coders=["max"])
    for name in ("kim", "lee", "max"):
        while coding := opening.open_next(study.member(name)):
            finish(study, coding)
    assert Counter(holders(Coding.objects)) == {("kim",): 6, ("kim", "lee"): 3, ("kim", "max"): 3}


def test_later_imports_join_the_draw_and_a_new_share_keeps_what_has_begun(study):
    with_sample(study, 10)
    assigning.draw_sample(study.project)
    study.add(*(chat(f"later {n}") for n in range(10)))
    assigning.draw_sample(study.project)
    sample = study.project.sessions.filter(in_sample=True)
    assert (sample.count(), sample.filter(name__startswith="later").count()) == (4, 2)
    begun = study.open("kim", sample.first().name).session
    projects.set_workflow(study.project, double_share=5)
    assert list(sample) == [begun]


def test_coders_who_press_next_at_once_never_collide(transactional_db):
    names = [f"coder{n}" for n in range(6)]
    study = with_sample(Study(), 6, share=0, more_coders=names)

    def press_next(member):
        try:
            return opening.open_next(member).session_id
        finally:
            connection.close()

    with ThreadPoolExecutor(len(names)) as pool:
        assert len(set(pool.map(press_next, [study.member(name) for name in names]))) == 6


def test_no_proposal_or_hint_of_a_sample_session_reaches_the_browser(study):
    with_sample(study, 0, share=100)
    study.add(proposed_chat("one"))
    for name in ("kim", "lee"):
        coding = opening.open_next(study.member(name))
        document = client_for(name).get(f"/api/codings/{coding.pk}/").json()
        assert document["segments"] == [[{"start": 0, "code": None, "origin": "proposed"}]] * 3
        assert (document["hints"], document["assisted"]) == (None, False)
        assert "reliability" in document["notice"]
        assert client_for(name).get(f"{study.api}search/?code=OQ").json()["hits"] == []


def test_a_project_with_one_coder_has_no_sample(study):
    with_sample(study, 0, share=100)
    team.change_member(study.member("lee"), "coder", active=False)
    study.add(proposed_chat("one"))
    assert opening.open_next(study.member("kim")).assisted
    assert Assignment.objects.count() == 1


def test_a_second_coding_by_hand_is_unassisted_too(study):
    with_sample(study, 0, share=0)
    study.add(proposed_chat("one"))
    assert study.open("kim", "one").assisted
    client_for("ada").post(
        f"{study.url}assignments/", {"coder": study.member("lee").pk, "session": study.session("one").pk}
    )
    assert not opening.open_next(study.member("lee")).assisted


def test_reassigning_and_deactivating_keep_the_draft_from_the_next_coder(study):
    study.add(chat("one"), chat("two"))
    draft = opening.open_next(study.member("kim"))
    study.recode(draft, 0, "AF", note="mine")
    assigning.reassign(Assignment.objects.get(), study.member("lee"))
    theirs = opening.open_next(study.member("lee"))
    assert theirs.session == draft.session and "mine" not in str(current_draft(theirs))
    assert opening.open_next(study.member("kim")).session.name == "two"
    team.change_member(study.member("kim"), "coder", active=False)
    assert [session.name for session in worklist.unassigned(study.member("rex"))] == ["two"]
    team.change_member(study.member("kim"), "coder", active=True)
    assert current_draft(study.open("kim", "one")).segments[0][0]["note"] == "mine"


def test_a_reopened_coding_counts_as_it_was_until_it_is_submitted_again(study):
    study.add(chat("one"))
    coding = study.open("kim", "one")
    finish(study, coding)
    client_for("rex").post(f"{study.url}codings/{coding.pk}/reopen/")
    assert "sent it back" in client_for("kim").get(study.url).text
    assert opening.open_next(study.member("kim")) == coding
    study.recode(coding, 0, "AF")
    assert study.exported()[0]["codings"][0]["segments"][0]["code"] == "OQ"
    study.submit(coding)
    assert study.exported()[0]["codings"][0]["segments"][0]["code"] == "AF"
    assert opening.open_next(study.member("kim")) is None


def test_a_reviewer_is_blind_from_assignment_until_they_submit(study):
    study.add(chat("one"))
    theirs = study.open("kim", "one")
    finish(study, theirs)
    assigning.assign(study.member("rex"), study.project.sessions.all())
    assert client_for("rex").get(f"/api/codings/{theirs.pk}/").status_code == 404
    own = opening.open_next(study.member("rex"))
    finish(study, own)
    assert client_for("rex").get(f"/api/codings/{theirs.pk}/").status_code == 200


def test_nothing_of_another_coders_work_is_on_any_page_of_a_coder(study):
    study.add(chat("one"))
    theirs = study.open("lee", "one")
    study.recode(theirs, 0, "AF", note="zanzibar", flag=True)
    study.edit(theirs, "memo", "zanzibar")
    study.submit(theirs)
    own, session = study.open("kim", "one"), study.session("one").pk
    pages = [
        "",
        "sessions/",
        f"sessions/{session}/",
        "search/?words=welcome",
        "search/?flagged=on",
        "codebook/",
    ]
    urls = [study.url + page for page in pages] + [
        f"{study.api}sessions/",
        f"{study.api}search/?words=welcome",
    ]
    for url in [*urls, f"/codings/{own.pk}/", f"/api/codings/{own.pk}/edits/"]:
        response = client_for("kim").get(url)
        assert response.status_code == 200
        assert not re.search(rf"zanzibar|\blee\b|codings/{theirs.pk}/", response.text), url


class TestTwoPasses:
    @pytest.fixture
    def parsed(self, study):
        study.add(chat("one"), chat("learned", coders=["a"]))
        projects.set_workflow(study.project, two_pass=True, parser=study.member("rex"))
        assert opening.open_next(study.member("kim")) is None
        with pytest.raises(UserError, match="waiting to be parsed"):
            study.open("kim", "one")
        parse = opening.open_next(study.member("rex"))
        starts = [{"start": at, "code": None, "origin": "changed", "note": "zanzibar"} for at in (0, 8)]
        study.edit(parse, 0, starts)
        study.submit(parse)
        return study

    def test_everyone_codes_the_parsers_boundaries_and_cannot_change_them(self, parsed):
        coding = opening.open_next(parsed.member("kim"))
        assert current_draft(coding).segments[0] == [
            {"start": at, "code": None, "origin": "proposed"} for at in (0, 8)
        ]
        with pytest.raises(AssertionError):
            parsed.recode(coding, 0, "OQ")
        parsed.recode(coding, 2, "CR")
        parsed.submit(coding)
        assert [coding["coder"] for coding in parsed.exported("final")[0]["codings"]] == ["kim"]
        assert not worklist.double_coded(parsed.project).exists()

    def test_a_tagger_proposes_codes_for_the_finished_parse(self, parsed):
        training.request_training(parsed.project, None, *training.named_settings("none", "quick"))
        run_jobs()
        marks = current_draft(opening.open_next(parsed.member("kim"))).segments[0]
        assert [mark["start"] for mark in marks] == [0, 8]
        assert all(mark["code"] for mark in marks)


def test_the_dashboard_counts_each_coders_work_and_time(study):
    study.add(chat("one"), chat("two"), chat("old", coders=["kim"]))
    finish(study, opening.open_next(study.member("kim")))
    study.member("kim").codings.get(imported=False).snapshots.update(seconds=90)
    opening.open_next(study.member("kim"))
    kim, lee = dashboard.paces(study.project)
    assert (kim.assigned, kim.submitted, kim.recent) == (1, 2, 1)
    assert (kim.minutes_a_session, kim.segments_an_hour, lee.segments_an_hour) == (1.5, 160, None)
    assert "2 of 3" in client_for("rex").get(f"{study.url}dashboard/").text
    study.member("kim").codings.filter(imported=False).update(kind="adjudication")
    assert dashboard.paces(study.project)[0].segments_an_hour is None


def test_a_reviewer_who_gives_a_session_back_is_no_longer_blind_to_it(study):
    study.add(chat("one") | {"meta": {"arm": "zanzibar"}})
    own, client = study.open("rex", "one"), client_for("rex")
    page = f"{study.url}sessions/{own.session_id}/"
    assert "zanzibar" not in client.get(page).text
    client.post(f"{study.url}assignments/{Assignment.objects.get().pk}/")
    theirs = opening.open_next(study.member("kim"))
    assert client.get(f"/api/codings/{theirs.pk}/").status_code == 200
    assert "zanzibar" in client.get(page).text
    finish(study, own)
    assert not own.independent


def test_a_late_sample_is_drawn_from_sessions_that_nobody_coded_with_proposals(study):
    study.add(*(proposed_chat(f"s{n}") for n in range(10)))
    for _ in range(8):
        finish(study, opening.open_next(study.member("kim")))
    projects.set_workflow(study.project, double_share=20)
    assert {session.name for session in study.project.sessions.filter(in_sample=True)} == {"s8", "s9"}


def test_a_parse_can_pass_to_somebody_other_than_the_named_parser(study):
    study.add(chat("one"))
    projects.set_workflow(study.project, two_pass=True, parser=study.member("kim"))
    late = opening.open_next(study.member("kim"))
    assigning.reassign(Assignment.objects.get(), study.member("lee"))
    parse = opening.open_next(study.member("lee"))
    study.submit(parse)
    study.submit(opening.open_next(study.member("lee")))
    assert opening.open_next(study.member("lee")) is None
    for refused in (lambda: study.submit(late), lambda: assigning.reopen(parse, study.member("rex"))):
        with pytest.raises(UserError, match="Coders have begun"):
            refused()


@pytest.mark.parametrize("address", ["/codings/{}/", "/api/codings/{}/"])
def test_whoever_has_read_a_coding_is_not_given_its_session(study, address):
    study.add(chat("one"))
    first = study.open("kim", "one")
    finish(study, first)
    with_sample(study, 0, share=100)
    assert worklist.for_second_coding(study.member("rex")).exists()
    assert client_for("rex").get(address.format(first.pk)).status_code == 200
    team.change_member(study.member("lee"), "coder", active=False)
    team.change_member(study.member("rex"), "reviewer", active=True, also_codes=True)
    rex = study.member("rex")
    assert opening.open_next(rex) is opening.open_next(rex, second_coding=True) is None
    assert assigning.share_out(study.project) == assigning.assign(rex, study.project.sessions.all()) == 0
    assert opening.open_next(study.member("ada")).session == first.session


def test_a_draft_that_was_given_back_is_not_independent_after_reading_another_coding(study):
    study.add(chat("one", coders=["old"]))
    draft = study.open("rex", "one")
    assigning.reassign(Assignment.objects.get(), None)
    client_for("rex").get(f"/codings/{Coding.objects.get(imported=True).pk}/")
    finish(study, study.open("rex", "one"))
    draft.refresh_from_db()
    assert draft.submitted and not draft.independent


def test_reading_boundaries_proposals_or_ones_own_work_leaves_a_session_open(study):
    study.add(session("parsed", ("Coach", "Hello."), coders=["parser"]), proposed_chat("proposed"))
    for coding in Coding.objects.all():
        assert client_for("rex").get(f"/codings/{coding.pk}/").status_code == 200
    for name in ("parsed", "proposed"):
        client_for("rex").get(f"/codings/{study.open('rex', name).pk}/")
        finish(study, study.open("rex", name))
    assert worklist.finished_codings().filter(member__name="rex", independent=True).count() == 2

"""Agreement rests on what coders submitted before they could know another coding."""

import io
import json
import zipfile

import pytest
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from annotator.actions import (
    adjudicating,
    assigning,
    codebook,
    opening,
    projects,
    qualifying,
    redacting,
    rewriting,
    team,
)
from annotator.models import AgreementReport, Coding, Job, Snapshot, Unblinding
from annotator.queries import worklist
from annotator.queries.exports import Export
from modelsvc.agreement import wording
from modelsvc.errors import UserError
from tests.study import Study, chat, client_for, run_jobs

KIMS, DIFFERENT = ("OQ", "D+", "CR"), ("CQ", "D+", "AF")


def coded(study, coder, name, labels=KIMS):
    coding = study.open(coder, name)
    for message, label in enumerate(labels):
        study.recode(coding, message, label)
    study.submit(coding)
    return coding


def report(study):
    Job.objects.exclude(kind="agreement").delete()
    run_jobs()
    return AgreementReport.objects.get(project=study.project).figures


def same(study):
    return report(study)["codes"]["percent_agreement"]["value"]


def look(study, person, page="search/?words=welcome"):
    response = client_for(person).get(study.url + page)
    assert response.status_code == 200
    return response.getvalue().decode()


@pytest.fixture
def one(study):
    study.add(chat("one"))
    coded(study, "kim", "one")
    return study


@pytest.mark.parametrize(
    "page", ["search/?code=&words=cook", "review/", "analysis/", "export/download/?what=all&format=jsonl"]
)
def test_whoever_was_shown_codes_is_not_given_the_session_nor_compared_on_it(one, page):
    look(one, "ada", page)
    ada = one.member("ada")
    assert opening.open_next(ada, second_coding=True) is None
    assert assigning.assign(ada, one.project.sessions.all()) == 0
    assert "would be left out of agreement" in look(one, "ada", f"sessions/{one.session('one').pk}/")
    own = coded(one, "ada", "one")
    assert "left out of agreement" in client_for("ada").get(f"/api/codings/{own.pk}/").json()["notice"]
    assert not worklist.double_coded(one.project).exists()
    coded(one, "lee", "one", DIFFERENT)
    figures = report(one)
    assert figures["coders"] == ["kim", "lee"]
    assert "leave out 1 coding" in wording.methods(figures, "all")


def test_a_lead_who_has_not_looked_can_check_a_coder(one):
    for page in ("", "sessions/", f"sessions/{one.session('one').pk}/", "search/", "dashboard/", "export/"):
        look(one, "ada", page)
    assert opening.open_next(one.member("ada"), second_coding=True)
    coded(one, "ada", "one", DIFFERENT)
    assert same(one) == pytest.approx(1 / 3)


def test_a_report_counts_only_for_the_sessions_in_it(one):
    one.add(chat("twice", coders=["a", "b"]), chat("reported", coders=["a"]))
    report(one)
    look(one, "rex", "agreement/")
    look(one, "rex", f"analysis/sessions/{one.session('reported').pk}/")
    assert [session.name for session in worklist.for_second_coding(one.member("rex"))] == ["one"]


def test_a_lead_who_shares_the_coding_is_blind_to_the_sample_that_still_wants_a_coder(one):
    team.change_member(one.member("lee"), "coder", active=False)
    projects.set_workflow(one.project, double_share=100)
    team.change_member(one.member("ada"), "admin", active=True, also_codes=True)
    theirs = Coding.objects.get()
    assert f"codings/{theirs.pk}/" not in look(one, "ada")
    assert b"OQ" not in client_for("ada").get(f"{one.api}export/?what=all").getvalue()
    assert not any(row.uses for row in client_for("ada").get(f"{one.url}codebook/").context["shown"])
    assert client_for("ada").get(f"/codings/{theirs.pk}/").status_code == 404
    assert opening.open_next(one.member("ada")).session.name == "one"
    coded(one, "ada", "one", DIFFERENT)
    assert f"codings/{theirs.pk}/" in look(one, "ada")
    assert same(one) == pytest.approx(1 / 3)


def test_a_lead_who_shares_the_coding_sees_no_metadata_of_a_session_that_is_still_to_be_coded(study):
    study.add(*(chat(name, coders) | {"meta": {"arm": "zanzibar"}} for name, coders in ("aa", ("b", ()))))
    team.change_member(study.member("ada"), "admin", active=True, also_codes=True)
    shown = ["zanzibar" in look(study, "ada", f"sessions/{study.session(name).pk}/") for name in "ab"]
    assert shown == [True, False]


def test_a_lead_who_joins_the_coding_late_gets_a_sample_that_they_have_not_seen(study):
    team.change_member(study.member("lee"), "coder", active=False)
    projects.set_workflow(study.project, double_share=20)
    study.add(*(chat(f"s{n}", coders=["kim"] * (n < 12)) for n in range(15)))
    look(study, "ada")
    team.change_member(study.member("ada"), "admin", active=True, also_codes=True)
    assert {each.name for each in study.project.sessions.filter(in_sample=True)} == {"s12", "s13", "s14"}


def test_having_seen_an_abandoned_draft_does_not_leave_its_session_uncoded(study):
    study.add(chat("one"))
    study.recode(study.open("kim", "one"), 0, "OQ")
    look(study, "ada")
    team.change_member(study.member("kim"), "coder", active=False)
    assert opening.open_next(study.member("ada")).session.name == "one"


def test_a_coding_that_is_not_independent_leaves_the_samples_place_open(one):
    look(one, "ada")
    projects.set_workflow(one.project, double_share=100)
    coded(one, "ada", "one")
    assert opening.open_next(one.member("lee")).session.name == "one"


def test_a_revision_counts_until_the_reviewer_has_read_another_coding(one):
    coded(one, "rex", "one", ("CQ", "R+", "AF"))
    coded(one, "rex", "one", DIFFERENT)
    assert same(one) == pytest.approx(1 / 3)
    client_for("rex").get(f"/codings/{one.member('kim').codings.get().pk}/")
    coded(one, "rex", "one", KIMS)
    assert same(one) == pytest.approx(1 / 3)
    assert "Changes made to 1 coding" in wording.methods(report(one), "all")
    cell = look(one, "ada", f"agreement/codes/{one.code('OQ').pk}/{one.code('CQ').pk}/")
    assert "What would you like" in cell


@pytest.fixture
def sent_back(one):
    assigning.reopen(coded(one, "lee", "one", DIFFERENT), one.member("rex"))
    coded(one, "lee", "one", KIMS)
    return one


def test_what_a_coder_is_sent_back_to_change_is_adjudicated_but_not_compared(sent_back):
    assert same(sent_back) == pytest.approx(1 / 3)
    settled = adjudicating.open_next(sent_back.member("rex"))
    assert client_for("rex").get(f"/api/codings/{settled.pk}/").json()["comparison"]["differences"] == []


def test_no_export_passes_a_revision_off_as_independent(sent_back):
    export = Export(sent_back.project, "all")
    assert b",OQ,CQ,no," in b"".join(export.chunks("coders-csv"))
    assert "Not independent: 1 coding" in export.statement("jsonl")
    with zipfile.ZipFile(io.BytesIO(b"".join(export.chunks("bundle")))) as bundle:
        (name,) = (name for name in bundle.namelist() if name.endswith("reliability.json"))
        assert json.loads(bundle.read(name))["codes"]["percent_agreement"]["value"] == pytest.approx(1 / 3)
    copy = Study("Copy")
    copy.add(*sent_back.exported())
    assert copy.exported() == sent_back.exported()
    assert not worklist.double_coded(copy.project).exists()


def test_revising_an_imported_coding_does_not_make_it_independent(sent_back):
    copy = Study("Copy")
    copy.add(*sent_back.exported())
    revised = coded(copy, "lee", "one", DIFFERENT)
    assert not worklist.double_coded(copy.project).exists()
    assert "left out of agreement" in client_for("lee").get(f"/api/codings/{revised.pk}/").json()["notice"]


@pytest.fixture
def split_before(one):
    """Agreement reads a boundary before “Takeaways” that no draft or current coding has any more."""
    coding = one.open("lee", "one")
    halves = ((0, "D+"), (21, "R+"))
    one.edit(coding, 1, [{"start": at, "code": one.code(c).pk, "origin": "changed"} for at, c in halves])
    one.submit(coding)
    assigning.reopen(coding, one.member("rex"))
    coded(one, "lee", "one")
    return one


def test_a_redaction_keeps_the_boundaries_that_agreement_reads(split_before):
    redacting.redact_everywhere(split_before.project, "more. Takeaways cost too much.")
    compared = Snapshot.objects.get(coding__member__name="lee", compared=True)
    assert [mark["code"] for mark in compared.segments[1]] == [split_before.code(c).pk for c in ("D+", "R+")]


def test_a_fix_cannot_delete_a_segment_that_agreement_reads(split_before):
    row = split_before.session("one")
    fields = {"speaker": "Client", "role": "client", "subject": "", "throughout": False}
    with pytest.raises(UserError, match="delete the whole of a segment"):
        rewriting.fix_message(row, 1, row.revision, text="I want to cook more.", **fields)


def test_a_redaction_keeps_the_boundaries_of_a_reference_that_has_since_been_revised(study):
    study.add(chat("one"))
    coding = study.open("kim", "one")
    study.edit(coding, 1, [{"start": at, "code": study.code("D+").pk, "origin": "changed"} for at in (0, 21)])
    study.submit(coding)
    qualifying.add_to_training_set(study.session("one"))
    coded(study, "kim", "one")
    redacting.redact_everywhere(study.project, "more. Takeaways cost too much.")
    assert len(study.session("one").reference.segments[1]) == 2


def test_having_compared_boundaries_does_not_bar_a_lead_from_the_samples_codes(db):
    study = Study(built_in=None)
    team.change_member(study.member("lee"), "coder", active=False)
    team.change_member(study.member("ada"), "admin", active=True, also_codes=True)
    projects.set_workflow(study.project, double_share=100)
    study.add(chat("one"))
    for person in ("kim", "ada"):
        study.submit(study.open(person, "one"))
    report(study)
    look(study, "ada", "agreement/")
    codebook.apply_built_in(study.project, "misc")
    coded(study, "kim", "one")
    assert opening.open_next(study.member("ada"))
    coded(study, "ada", "one", DIFFERENT)
    assert same(study) == pytest.approx(1 / 3)


def test_a_lead_is_not_kept_blind_to_a_session_that_they_practised_on(one):
    projects.set_workflow(one.project, double_share=100)
    team.change_member(one.member("ada"), "admin", active=True, also_codes=True)
    qualifying.add_to_training_set(one.session("one"))
    coded(one, "ada", "one")
    qualifying.remove_from_training_set(one.session("one"))
    assert opening.open_next(one.member("ada")) is None
    assert client_for("ada").get(f"/codings/{one.member('kim').codings.get().pk}/").status_code == 200


def test_the_upgrade_finds_earlier_revisions_and_assumes_that_reviewers_have_looked(one):
    one.add(chat("held", coders=["a"]))
    one.open("ada", "held")
    for labels in (DIFFERENT, KIMS):
        coded(one, "rex", "one", labels)
    coded(one, "kim", "one", KIMS)
    assert same(one) == 1
    Snapshot.objects.update(compared=True)
    loader, name = MigrationLoader(connection), ("annotator", "0007_fill_independence")
    for operation in loader.get_migration(*name).operations:
        operation.code(loader.project_state().apps, None)
    assert same(one) == pytest.approx(1 / 3)
    assert Snapshot.objects.filter(compared=True, coding__member__name="kim").get().current
    seen = set(Unblinding.objects.values_list("member__name", "session__name"))
    assert seen == {("ada", "one"), ("rex", "one"), ("rex", "held")}


def test_a_lead_is_told_where_codings_are_hidden_and_can_give_the_session_back(one):
    ada = client_for("ada")

    def told():
        return [
            "Others hidden from you" in ada.get(f"{one.url}sessions/").text,
            "Give it back" in ada.get(f"{one.url}sessions/{one.session('one').pk}/").text,
        ]

    assert told() == [False, False]
    one.open("ada", "one")
    assert told() == [True, True]
    assert "you have yet to code yourself" in ada.get(f"{one.url}search/?words=welcome").text


def test_an_analysis_counts_as_a_look_at_all_but_the_sessions_that_it_left_out(study):
    study.add(chat("held", coders=["kim"]))
    study.open("ada", "held")

    def seen_after_looking():
        assert client_for("ada").get(f"{study.url}analysis/").status_code == 200
        return set(study.member("ada").unblindings.values_list("session__name", flat=True))

    assert seen_after_looking() == set()
    study.add(chat("later", coders=["kim"]))
    assert seen_after_looking() == {"later"}


def test_a_lead_is_blind_to_just_the_sample_sessions_that_they_could_be_given(study):
    coders = {
        "uncoded": [],
        "once": ["kim"],
        "twice": ["kim", "lee"],
        "seen": ["kim"],
        "own": [],
        "held": ["kim"],
    }
    study.add(*(chat(name, coders=own) for name, own in coders.items()))
    team.change_member(study.member("ada"), "admin", active=True, also_codes=True)
    lead = study.member("ada")
    coded(study, "ada", "own")
    study.open("lee", "held")
    Unblinding.objects.create(member=lead, session=study.session("seen"))
    study.project.sessions.update(in_sample=True)
    lead.project.double_share = 100
    for found in (worklist.sample_open_to(lead), worklist.open_to(lead)):
        assert {session.name for session in found} == {"uncoded", "once"}

"""A project's home page names the next useful step, in every state."""

import re

from django.core.files.uploadedfile import SimpleUploadedFile

from annotator import access
from annotator.actions import accounts, adjudicating, codebook, projects, qualifying, team
from annotator.queries import overview
from tests.study import Study, chat, client_for, jsonl, run_jobs, session, user


def heading(study, who):
    return re.search(r'card next">.*?<h2>(.*?)</h2>', client_for(who).get(study.url).text, re.DOTALL)[1]


def others(study, who):
    return [step.label for step in client_for(who).get(study.url).context["steps"]]


def finish(study, who, name):
    coding = study.open(who, name)
    for message, label in enumerate(["OQ", "D+", "CR"]):
        study.recode(coding, message, label)
    study.submit(coding)


def test_a_lead_is_taken_from_an_empty_project_to_the_export(db):
    study = Study(built_in=None)
    assert heading(study, "ada") == heading(study, "kim") == "No sessions yet"
    assert others(study, "ada") == ["Choose a codebook"]

    ada = client_for("ada")
    sent = {"files": SimpleUploadedFile("one.jsonl", jsonl(chat("one")))}
    preview = ada.post(f"{study.url}import/", sent, follow=True)
    assert heading(study, "ada") == "An import is unfinished"
    ada.post(preview.request["PATH_INFO"], {"job": preview.context["job"].pk, "confirm": ""})
    assert heading(study, "ada") == "No codes yet"

    codebook.apply_built_in(study.project, "misc")
    assert heading(study, "ada") == heading(study, "rex") == "Follow the coding"
    assert heading(study, "kim") == "1 session is waiting"
    study.open("kim", "one")
    assert (heading(study, "kim"), heading(study, "lee")) == (
        "Carry on with one",
        "Every session has a coder",
    )
    assert heading(study, "ada") == "Follow the coding"

    for coder in ("kim", "lee"):
        finish(study, coder, "one")
    assert heading(study, "kim") == "Nothing is waiting for you"
    assert heading(study, "ada") == heading(study, "rex") == "Settle the differences"

    study.submit(adjudicating.open_next(study.member("rex")))
    assert heading(study, "ada") == "The coding is finished. Export the corpus"
    assert heading(study, "rex") == "The coding is finished. See what the codes show"
    assert others(study, "ada") == ["See agreement", "See the analysis"]
    assert others(study, "kim") == []

    # Having adjudicated does not make a reviewer a coder.
    study.add(chat("two"))
    assert heading(study, "rex") == "Follow the coding"


def test_an_admin_who_codes_is_sent_to_code_and_offered_a_training_only_once_it_could_help(study):
    team.change_member(study.member("ada"), role="admin", active=True, also_codes=True)
    study.add(chat("new"), *(chat(f"coded {n}", ["x"]) for n in range(4)))
    assert heading(study, "ada") == "1 session is waiting"
    assert "Retrain" not in others(study, "ada")
    study.add(chat("fifth", ["x"]))
    assert "Retrain" in others(study, "ada")


def test_the_page_says_while_the_first_proposals_are_being_made(db, monkeypatch):
    monkeypatch.setattr(overview, "unserved_queues", list)
    study = Study(built_in=None)
    study.add(chat("one"))
    assert "proposals are being made" in client_for("kim").get(study.url).text
    run_jobs()
    assert "proposals are being made" not in client_for("kim").get(study.url).text


def test_recordings_are_suggested_for_transcripts_with_times(study):
    timed = session("timed", ("Coach", "Hello."))
    timed["messages"][0] |= {"start": 1.0, "end": 2.0}
    study.add(timed)
    assert "Attach" in others(study, "ada")
    sent = {"recordings": SimpleUploadedFile("timed.wav", b"sound")}
    client_for("ada").post(f"{study.url}import/recordings/", sent)
    assert "Attach" not in others(study, "ada")


def test_an_admin_hears_of_a_coder_who_failed_the_training_and_has_no_more_to_try(study):
    study.add(chat("reference", ["x"]), chat("new"))
    qualifying.add_to_training_set(study.session("reference"))
    assert heading(study, "ada") == "Follow the coding"
    study.submit(study.open("kim", "reference"))
    assert heading(study, "kim") == "You have not qualified yet"
    assert heading(study, "ada") == "1 coder did not qualify"
    assert (
        "This practice is submitted"
        in client_for("kim").get(f"/codings/{study.open('kim', 'reference').pk}/").text
    )
    qualifying.waive(study.member("kim"))
    assert heading(study, "ada") == "Follow the coding"


def with_one_coder(study):
    for member in study.project.members.filter(role="coder").exclude(name="kim"):
        team.change_member(member, role="coder", active=False)
    projects.set_workflow(study.project, double_share=50)
    study.add(*(chat(name) for name in "abcd"))


def test_a_lead_who_codes_beside_one_coder_is_told_that_nothing_will_be_coded_twice(study):
    with_one_coder(study)
    assert (heading(study, "ada"), others(study, "ada")) == ("Follow the coding", ["See the team"])
    study.open("ada", "a")
    assert heading(study, "ada") == "No session is due to be coded twice"
    assert "once two people share the coding" in client_for("ada").get(f"{study.url}agreement/").text

    team.change_member(study.member("ada"), role="admin", active=True, also_codes=True)
    assert heading(study, "ada") == "Carry on with a"
    assert "The reliability sample has 2 sessions" in client_for("ada").get(f"{study.url}agreement/").text


def test_a_coder_who_joins_late_gets_the_sample_that_the_lead_had_seen_too_much_to_code(study):
    with_one_coder(study)
    for name in "abcd":
        finish(study, "kim", name)
    client_for("ada").get(f"{study.url}search/?words=cook")
    team.change_member(study.member("ada"), role="admin", active=True, also_codes=True)
    for name in ("agreement", "dashboard"):
        assert "The reliability sample is empty" in client_for("ada").get(f"{study.url}{name}/").text

    accounts.accept(access.invitation(accounts.invite(study.project, "coder")), user("new"))
    assert heading(study, "new") == "2 sessions are waiting"
    assert "some wait for a second coder" in client_for("ada").get(study.url).text

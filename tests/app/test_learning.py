"""Training and proposing through the app, with the real models on tiny data."""

import csv
import io
import json
import shutil

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.actions import (
    codebook,
    model_files,
    proposal_jobs,
    rewriting,
    training,
    vector_files,
    versioning,
)
from annotator.models import Job, Proposal
from annotator.queries import corpus
from annotator.queries.codebook import ProjectCodes
from modelsvc.errors import UserError
from modelsvc.training import train as really_train
from tests.study import Study, chat, client_for, run_jobs, session, user


def train(study, segmenter="crf", tagger="bilstm"):
    job = training.request_training(study.project, None, *training.named_settings(segmenter, tagger))
    run_jobs()
    job.refresh_from_db()
    assert job.state == "done", job.error
    study.project.refresh_from_db()
    return study.project.version


def proposed(study, name):
    (found,) = [each for each in study.exported("proposals") if each["id"] == name]
    return [segment["code"] for segment in found["codings"][0]["segments"]]


def split_chat(name):
    """A chat whose coder cut the first turn in two."""
    value = chat(name, coders=["a"])
    first, cut = value["codings"][0]["segments"][0], value["messages"][0]["text"].index(" What")
    value["codings"][0]["segments"][:1] = [first | {"end": cut, "code": "FI"}, first | {"start": cut + 1}]
    return value


@pytest.fixture
def coded(study):
    study.add(*(split_chat(f"coded {n}") for n in range(8)), chat("waiting"), chat("opened"))
    return study


def test_until_there_is_a_model_sentence_ends_are_proposed(study):
    study.add(chat("one"))
    proposal = study.open("kim", "one").proposal
    assert [[mark["start"] for mark in marks] for marks in proposal.segments] == [[0, 19], [0, 21], [0]]


def test_a_new_version_proposes_only_for_sessions_that_nobody_has_opened(coded):
    pinned = coded.open("kim", "opened").proposal
    version = train(coded, "crnn")
    assert proposed(coded, "waiting") == ["FI", "OQ", "D+", "CR"]
    assert coded.open("lee", "opened").proposal == pinned
    assert coded.open("lee", "coded 0").proposal.source == Proposal.RULES
    assert coded.open("lee", "waiting").assisted
    assert 0 < len(version.tagger.scores["sessions"]) < 8
    page = client_for("ada").get(f"{coded.url}models/{version.pk}/").text
    assert "Boundary F1" in page and "before that" in page


def test_a_session_opened_while_the_model_works_keeps_what_its_coder_saw(coded, monkeypatch):
    still_due = proposal_jobs._still_due

    def open_first(*arguments):
        coded.open("kim", "opened")
        return still_due(*arguments)

    monkeypatch.setattr(proposal_jobs, "_still_due", open_first)
    train(coded, tagger="none")
    assert Proposal.objects.get(session=coded.session("opened")).source == Proposal.RULES


def test_one_session_is_enough_and_a_role_without_codes_gets_none(db):
    study = Study(built_in="miti")
    turns = [("Coach", "What brings you here?", "Q"), ("Client", "My knee."), ("Coach", "It hurts.", "SR")]
    study.add(session("one", *turns, coders=["a"]), session("two", *turns))
    train(study, "crnn")
    assert proposed(study, "two") == ["Q", None, "SR"]
    assert "There is no score yet" in client_for("ada").get(f"{study.url}models/").text


def test_proposals_keep_a_parse_and_follow_renames_merges_and_retirements(coded):
    train(coded)
    renamed, retired = coded.code("OQ"), coded.code("D+")
    renamed.code, retired.retired = "Open", True
    codebook.save_code(renamed)
    codebook.save_code(retired)
    codebook.merge_code(coded.code("CR"), coded.code("SR"))
    parse = chat("parsed", coders=["parser"])
    for segment in parse["codings"][0]["segments"]:
        segment["code"] = None
    coded.add(chat("later"), parse)
    run_jobs()
    assert proposed(coded, "waiting") == proposed(coded, "later") == ["FI", "Open", None, "SR"]
    assert len(proposed(coded, "parsed")) == 3


def test_none_carries_a_half_over_and_one_click_rolls_back(coded):
    first = train(coded)
    second = train(coded, "whole", "none")
    assert second.tagger == first.tagger
    assert len(proposed(coded, "waiting")) == 3
    client_for("ada").post(f"{coded.url}models/{first.pk}/use/")
    run_jobs()
    assert len(proposed(coded, "waiting")) == 4


def test_a_session_trains_through_its_adjudication_and_never_through_practice(study):
    settled = chat("settled", coders=["a", "b", "judge", "learner"])
    settled["codings"][2]["kind"], settled["codings"][3]["kind"] = "adjudication", "practice"
    study.add(settled, chat("twice", coders=["a", "b"]), chat("uncoded"))
    learned = corpus.training_set(study.project, ProjectCodes(study.project.pk))
    assert [[coding.coder for coding in each.value.codings] for each in learned] == [["judge"], ["a", "b"]]


def test_with_nothing_submitted_training_is_refused(study):
    study.add(chat("one"))
    response = client_for("ada").post(f"{study.api}train/")
    assert (response.status_code, Job.objects.filter(kind="train").count()) == (400, 0)
    assert "nothing to learn from" in response.json()["detail"]


def test_the_version_before_stands_in_for_a_damaged_one_and_the_admin_is_told(coded):
    train(coded)
    second = train(coded, "whole", "none")
    shutil.rmtree(default_storage.path(second.segmenter.folder))
    model_files.load.cache_clear()
    coded.add(chat("later"))
    run_jobs()
    assert [len(proposed(coded, name)) for name in ("waiting", "later")] == [3, 4]
    assert coded.session("later").proposal.source == "model version 1"
    page = client_for("ada").get(f"{coded.url}models/").text
    assert "files are missing" in page and "Version 1 stands in" in page
    assert train(coded, "none").segmenter.settings["method"] == "crf"


def test_an_admin_goes_back_to_the_starters(coded):
    train(coded)
    client_for("ada").post(f"{coded.url}models/starters/")
    run_jobs()
    assert coded.session("waiting").proposal.version is None
    assert client_for("ada").get(f"{coded.api}proposals/").json()["version"] is None


def test_auto_shows_its_comparison_and_makes_no_version_when_nothing_is_better(coded):
    version = train(coded, "auto", "auto")
    assert not any(half.named for half in version.halves)
    assert [entrant["won"] for entrant in version.contests["tagger"]["entrants"]][:2] == [True, False]
    assert "coded 0" not in json.dumps(version.contests)
    client = client_for("ada")
    assert "F1 for each code" in client.get(f"{coded.url}models/{version.pk}/").text
    assert train(coded, "auto", "auto") == version
    assert "no version was made" in client.get(f"{coded.url}models/").text


def test_a_session_whose_typo_was_fixed_is_not_new_to_the_model_that_learned_it(coded, monkeypatch):
    version = train(coded, tagger="none")
    fields = {"speaker": "Coach", "role": "provider", "subject": "", "throughout": False}
    rewriting.fix_message(coded.session("coded 0"), 2, 0, text="You care about eating better.", **fields)
    seen = set()

    def watched(*arguments, present, **options):
        seen.update(present.seen)
        return really_train(*arguments, present=present, **options)

    monkeypatch.setattr("modelsvc.training.train", watched)
    train(coded, tagger="none")
    assert seen == {f"coded {n}" for n in range(8)}
    other = Study("Clinic")
    scoring = training.request_evaluation(
        coded.project, user("ada"), versioning.borrow_version(other.project, version)
    )
    run_jobs()
    scoring.refresh_from_db()
    assert "learned from every coded session" in scoring.error


def test_it_retrains_after_every_so_many_submissions_with_the_methods_that_were_named(coded):
    train(coded, "crf", "none")
    client = client_for("ada")
    assert (
        client.patch(f"{coded.api}proposals/", {"retrain_every": -1}, "application/json").status_code == 400
    )
    client.patch(f"{coded.api}proposals/", {"retrain_every": 2}, "application/json")
    waiting = coded.project.jobs.filter(kind="train", state="queued")
    coded.submit(coded.open("kim", "waiting"))
    assert not waiting.exists()
    coded.submit(coded.open("lee", "opened"))
    params = waiting.get().params
    assert (params["segmenter"]["method"], params["tagger"]) == ("crf", "auto")
    waiting.update(state="done")
    coded.submit(coded.open("lee", "waiting"))
    assert not waiting.exists()


def test_only_an_encoder_that_the_operator_lists_can_be_chosen_over_the_web(coded):
    client, asked = client_for("ada"), {"tagger": "encoder", "encoder": "/somewhere/else"}
    assert client.post(f"{coded.api}train/", asked, "application/json").status_code == 400
    assert "from the lists" in client.post(f"{coded.url}models/train/", asked, follow=True).text
    assert not coded.project.jobs.filter(kind="train").exists()


def test_the_training_set_says_which_codings_were_made_with_proposals(study):
    study.add(chat("helped"), chat("unaided"), chat("imported", coders=["a"]))
    unaided = study.open("kim", "unaided")
    run_jobs()
    for coding in (study.open("kim", "helped"), unaided):
        study.submit(coding)
    learned = corpus.training_set(study.project, ProjectCodes(study.project.pk))
    assert [each.value.codings[0].assisted for each in learned] == [True, False, False]


def test_an_admin_of_two_projects_scores_and_uses_ones_model_in_the_other(coded):
    version = train(coded)
    other = Study("Clinic")
    other.add(split_chat("coded 0"), split_chat("new"), chat("waiting"))
    client = client_for("ada")
    client.post(f"{other.url}models/elsewhere/", {"version": version.pk})
    run_jobs()
    result = other.project.jobs.get(kind="evaluate").result
    assert (result["scores"]["sessions"], result["left_out"]) == (["new"], 1)
    client.post(f"{other.url}models/elsewhere/", {"version": version.pk, "use": ""})
    run_jobs()
    assert proposed(other, "waiting") == proposed(coded, "waiting")
    assert "leaving out 1 that it learned from" in client.get(f"{other.url}models/").text
    coded.project.members.filter(name="ada").update(role="reviewer")
    assert client.post(f"{other.url}models/elsewhere/", {"version": version.pk}).status_code == 404


def test_an_experiment_gives_tables_and_charts_and_any_row_can_be_put_into_use(coded):
    client = client_for("ada")
    choices = {"contexts": ["0", "1+tags"], "speakers": "False", "embeddings": "random", "sizes": 50}
    choices["methods"] = ["bilstm", "quick"]
    url = client.post(f"{coded.url}experiments/new/tagger/", choices | {"folds": 2, "seed": 3}).url
    run_jobs()
    assert "Gold context</th>" in client.get(url).text
    rows = list(csv.reader(io.StringIO(b"".join(client.get(f"{url}tables/scores.csv")).decode("utf-8-sig"))))
    assert (len(rows), rows[3][0]) == (4, "Quick learner")
    assert b"<svg" in client.get(f"{url}charts/precision-recall.svg").content
    assert client.get(f"{url}charts/precision-recall.png").content.startswith(b"\x89PNG")
    client.post(f"{url}rows/1/train/")
    run_jobs()
    coded.project.refresh_from_db()
    assert (coded.project.version.tagger.title, coded.project.version.tagger.seed) == (rows[2][0], 3)


def test_a_vectors_file_is_checked_and_then_used(coded):
    plan = {"methods": ["mlp"], "embeddings": ["file"], "folds": 2}
    client = client_for("ada")
    assert client.post(f"{coded.api}experiments/", plan, "application/json").status_code == 400
    with pytest.raises(UserError):
        vector_files.replace(coded.project, SimpleUploadedFile("notes.txt", b"these are\nnot vectors at all"))
    glove = SimpleUploadedFile("glove.txt", b"cook 0.1 0.2 0.3\nwant 0.3 0.1 -0.2\n")
    client.post(f"{coded.url}experiments/vectors/", {"vectors": glove})
    queued = client.post(f"{coded.api}experiments/", plan, "application/json").json()
    run_jobs()
    (row,) = client.get(f"{coded.api}experiments/{queued['id']}/").json()["result"]["rows"]
    assert "vectors from a file" in row["label"]

"""Proposals before any training: starters, the quick learner, the queue's order, and who waits for what."""

import threading
import weakref

import pytest
from django.db import connection

from annotator.actions import (
    codebook,
    fitting,
    opening,
    projects,
    proposal_jobs,
    proposer,
    proposing,
    running,
    workers,
)
from annotator.api.codings import expect_submission
from annotator.models import Job, Proposal
from annotator.queries import editor, worklist
from annotator.queries.codebook import ProjectCodes
from modelsvc.corpus import GRAINS
from modelsvc.starters import loading
from modelsvc.starters.catalogue import CARDS
from tests.processes import wait_until
from tests.study import Study, chat, client_for, run_jobs, session

SAYING = "The purple heron has landed."


def saying(name, **options):
    return session(name, ("Coach", SAYING, "WA"), ("Client", "Good.", "FN"), **options)


def first_code(study, proposal):
    return ProjectCodes(study.project.pk).labels[proposal.segments[0][0]["code"]]


def teach(study, coder="kim"):
    """Submit a session in which the saying is a warning, as no model would guess."""
    coding = opening.open_next(study.member(coder))
    for message in range(coding.session.message_count):
        study.recode(coding, message, "FN" if message % 2 else "WA")
    study.submit(coding)
    return coding


@pytest.fixture
def sayings(study):
    lesson = session("lesson", *[("Coach", SAYING), ("Client", "Good.")] * 4)
    study.add(lesson, *(saying(f"s{n}") for n in range(proposal_jobs.SESSIONS_AHEAD + 2)))
    run_jobs()
    return study


def test_a_starter_proposes_straight_after_an_import_and_survives_a_renaming(db, encoder):
    study = Study(built_in="rare-da")
    study.add(session("one", ("Doctor", "where do you live"), ("Patient", "in the north of the city")))
    renamed = study.code("qw")
    renamed.code = "WH"
    codebook.save_code(renamed)
    run_jobs()
    coding = study.open("kim", "one")
    assert (coding.proposal.source, first_code(study, coding.proposal), coding.assisted) == (
        "starter",
        "WH",
        True,
    )
    assert "speech starter" in client_for("ada").get(f"{study.url}models/").text


def test_a_merged_code_passes_its_starters_chance_on(db, encoder):
    study = Study(built_in="rare-da")
    study.add(session("one", ("Doctor", "where do you live"), ("Patient", "in the north of the city")))
    codebook.merge_code(study.code("qw"), study.code("bh"))
    run_jobs()
    assert first_code(study, study.session("one").proposal) == "bh"


def test_a_worker_holds_no_network_once_it_has_released_its_memory(encoder):
    # A training worker has made no proposals.
    proposer.forget_models()
    network = weakref.ref(loading.reader("prose").network)
    assert network()
    fitting.release_memory()
    assert network() is None


def test_every_grain_has_proposals_straight_after_an_import(db, encoder):
    text = "I walked to the shop, because the bus was late. It took an hour. How do you get there?"
    counts = {}
    for grain in GRAINS:
        study = Study(grain, built_in="annomi")
        projects.set_grain(study.project, grain)
        study.add(session("one", ("Coach", text)))
        run_jobs()
        proposal = study.session("one").proposal
        assert proposal.source == "starter"
        assert all(mark["code"] for mark in proposal.segments[0])
        counts[grain] = len(proposal.segments[0])
    assert counts["clause"] > counts["thought"] > counts["turn"] == 1 < counts["act"]


@pytest.mark.parametrize("name", CARDS)
def test_a_starters_model_card_can_be_read(study, name):
    page = client_for("ada").get(f"{study.url}models/starters/{name}/").text
    assert "<h1>" in page and "<table>" in page


def test_without_the_encoder_coding_goes_on_and_the_admin_is_told_how_to_supply_it(sayings):
    assert sayings.open("kim", "s0").proposal.source == Proposal.RULES
    pages = [("ada", "models/"), ("ada", ""), ("kim", "")]
    told = ["TURNMARK_ENCODER_FOLDER" in client_for(who).get(sayings.url + path).text for who, path in pages]
    assert told == [True, True, False]


def test_proposals_are_made_again_once_the_encoder_is_there(sayings, encoder):
    client = client_for("ada")
    client.post(f"{sayings.url}models/refresh/")
    run_jobs()
    assert sayings.session("s0").proposal.source.startswith("starter")
    assert "TURNMARK_ENCODER_FOLDER" not in client.get(f"{sayings.url}models/").text


def test_the_notice_goes_even_when_no_session_is_waiting(study, request):
    study.add(chat("one"))
    run_jobs()
    study.open("kim", "one")
    request.getfixturevalue("encoder")
    client = client_for("ada")
    assert client.get(f"{study.api}proposals/").json()["lacks_encoder"]
    client.post(f"{study.api}proposals/")
    run_jobs()
    assert client.get(f"{study.api}proposals/").json()["problems"] == []


def test_a_codes_examples_shape_the_proposals_before_any_coding(encoder, sayings):
    assert first_code(sayings, sayings.session("s0").proposal) != "WA"
    warning = sayings.code("WA")
    warning.examples = SAYING
    codebook.save_code(warning)
    run_jobs()
    assert first_code(sayings, sayings.session("s0").proposal) == "WA"


def test_a_submission_reaches_the_coders_next_sessions_and_leaves_distant_ones_until_asked(sayings):
    last = f"s{proposal_jobs.SESSIONS_AHEAD + 1}"
    distant = sayings.session(last).proposal
    teach(sayings)
    run_jobs()
    assert first_code(sayings, sayings.session("s0").proposal) == "WA" != first_code(sayings, distant)
    assert sayings.session(last).proposal == distant
    proposing.refresh_all(sayings.project)
    run_jobs()
    assert first_code(sayings, sayings.session(last).proposal) == "WA"


def test_a_second_coder_gets_nothing_that_was_learned_from_the_first(sayings):
    first = teach(sayings)
    proposing.refresh_all(sayings.project)
    run_jobs()
    assert sayings.open("lee", "lesson").proposal == first.proposal


def test_a_coding_that_is_imported_later_never_reaches_its_own_sessions_proposal(sayings):
    sayings.add(saying("s0", coders=["expert"]), saying("new", coders=["expert"]))
    proposing.refresh_all(sayings.project)
    run_jobs()
    codes = [first_code(sayings, sayings.open("kim", name).proposal) for name in ("s0", "new", "s1")]
    assert codes == [None, None, "WA"]


def test_saving_keeps_the_proposals_worker_awake(sayings):
    worker, coding = workers.sign_on(Job.Queue.PROPOSALS), sayings.open("kim", "s0")
    expect_submission.cache_clear()
    client_for("kim").post(f"/api/codings/{coding.pk}/edits/", {"edits": []}, "application/json")
    worker.refresh_from_db()
    assert worker.wanted


def test_unassisted_and_practice_codings_get_no_hints(sayings):
    sayings.add(saying("reference", coders=["expert"]))
    projects.set_workflow(sayings.project, double_share=100, sample_unassisted=True)
    unassisted = sayings.open("kim", "s0")
    reference = sayings.session("reference")
    reference.reference = reference.codings.get().snapshots.get()
    reference.save()
    for coding in (unassisted, sayings.open("lee", "reference")):
        document = editor.document(coding.member, coding)
        assert document["hints"] is None
        assert all(mark["code"] is None for marks in document["segments"] for mark in marks)


def test_an_imported_proposal_outlasts_the_starters_but_not_a_later_parse(study):
    given = chat("one", coders=["their tool"])
    given["codings"][0]["kind"] = "proposal"
    study.add(given)
    projects.set_grain(study.project, "clause")
    run_jobs()
    assert study.session("one").proposal.imported
    projects.set_workflow(study.project, two_pass=True)
    study.submit(study.open("kim", "one"))
    assert study.session("one").proposal is None


def test_a_long_refresh_lets_a_coders_request_go_first(sayings, monkeypatch):
    monkeypatch.setattr(proposal_jobs, "WORDS_AT_ONCE", 1)
    projects.set_grain(sayings.project, "act")
    long = sayings.project.jobs.get(state="queued")
    proposing.learn_from(sayings.member("kim"))
    running.run(long.pk, workers.sign_on(Job.Queue.PROPOSALS))
    assert list(sayings.project.jobs.order_by("-finished").values_list("kind", "state")[:2]) == [
        ("propose", "done"),
        ("adapt", "done"),
    ]


def test_the_session_that_opens_after_a_submission_has_already_learned_from_it(transactional_db):
    study = Study()
    study.add(session("lesson", *[("Coach", SAYING), ("Client", "Good.")] * 4), saying("next"))
    run_jobs()
    submitted = teach(study)
    workers.sign_on(Job.Queue.PROPOSALS)

    def work():
        wait_until(lambda: any(job.params.get("sessions") for job in Job.objects.filter(kind="adapt")))
        run_jobs()
        connection.close()

    worker = threading.Thread(target=work)
    worker.start()
    following = opening.open_after(submitted)
    worker.join()
    assert first_code(study, following.proposal) == "WA"


def test_a_worker_that_does_not_answer_leaves_the_coder_with_sentence_rules(transactional_db, monkeypatch):
    monkeypatch.setattr(proposing, "FIRST_WAIT_SECONDS", 0.1)
    study = Study()
    study.add(chat("one"))
    workers.sign_on(Job.Queue.PROPOSALS)
    coding = opening.open_next(study.member("kim"))
    assert (coding.proposal.source, coding.assisted) == (Proposal.RULES, False)


class TestQueueOrder:
    @pytest.fixture
    def mixed(self, study):
        usual = [("Coach", "Good morning.", "FI"), ("Client", "I work shifts.", "FN")]
        rare = ("Coach", SAYING, "WA")
        strange = [("Coach", "Quartz vexes jumbled fjords."), ("Client", "Zinc oboes thaw.")]
        study.add(
            *(session(f"coded {n}", *usual * 10, rare, rare, coders=["a"]) for n in range(3)),
            session("usual", *usual * 3),
            session("strange", *strange, *usual),
            session("rare", *usual, *[rare] * 4),
        )
        run_jobs()
        return study

    @pytest.mark.parametrize(
        ("order", "first"), [("imported", "usual"), ("informative", "strange"), ("rare", "rare")]
    )
    def test_the_next_session_follows_the_projects_order(self, mixed, order, first):
        client_for("ada").post(f"{mixed.url}models/settings/", {"queue_order": order, "retrain_every": 0})
        run_jobs()
        assert worklist.unassigned(mixed.member("kim")).first().name == first
        client_for("ada").post(f"{mixed.api}assign/", {}, "application/json")
        mixed.project.members.get(name="lee").assignments.update(member=mixed.member("kim"))
        assert opening.open_next(mixed.member("kim")).session.name == first

    def test_sessions_that_have_no_score_yet_come_last(self, mixed):
        projects.set_learning(mixed.project, "rare", 0)
        run_jobs()
        mixed.add(chat("new"))
        assert worklist.unassigned(mixed.member("kim")).last().name == "new"

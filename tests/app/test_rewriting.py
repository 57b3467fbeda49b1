"""Typos, skips, redaction and erasure."""

import uuid
from pathlib import Path

import pytest
from django.apps import apps
from django.conf import settings

from annotator.actions import (
    editing,
    jobs,
    proposal_jobs,
    redacting,
    running,
    set_aside,
    training,
    versioning,
)
from annotator.models import Job, TrainedModel
from annotator.queries.drafts import current_draft
from modelsvc.errors import UserError
from tests.study import Study, chat, client_for, run_jobs, session

TEXT = "Helo Zanzibar. How is Zanzibarian food?\n> old mail"


def mail(name="one"):
    value = session(name, ("Coach", TEXT), ("Client", "Fine."), kind="email")
    value["messages"][0] |= {"skip": [[40, 50]], "subject": "For ZANZIBAR"}
    return value


def marks(study, *pairs, **extras):
    return [{"start": at, "code": study.code(label).pk, "origin": "changed", **extras} for at, label in pairs]


def code(study, coder, name="one"):
    coding = study.open(coder, name)
    study.edit(coding, 0, marks(study, (0, "FI"), (15, "OQ")))
    study.edit(coding, 1, marks(study, (0, "D+"), reply=[0, 15]))
    return coding


def reading(study, coder="kim"):
    """The submitted coding as (text, code) pairs."""
    (exported,) = (each for each in study.exported() if "codings" in each)
    (coding,) = (each for each in exported["codings"] if each["coder"] == coder)
    return [
        (exported["messages"][s["message"]]["text"][s["start"] : s["end"]], s["code"])
        for s in coding["segments"]
    ]


def fix(study, text, **fields):
    row = study.session("one")
    form = {
        "speaker": "Coach",
        "role": "provider",
        "text": text,
        "revision": row.revision,
        "fix": "",
        **fields,
    }
    return client_for("rex").post(f"{study.url}sessions/{row.pk}/messages/0/", form)


def flip(study, person, span, skipped):
    set_aside.set_skipped(
        study.member(person), study.session("one"), 0, span, skipped, study.session("one").revision
    )


@pytest.fixture
def coded(study):
    study.add(mail())
    study.submit(code(study, "kim"))
    return study


def test_a_typo_fix_keeps_every_codings_boundaries_links_and_history(coded):
    draft = code(coded, "lee")
    fix(coded, TEXT.replace("Helo", "Hello there,").replace("\n", "\r\n"), speaker="Dr Coach")
    assert reading(coded) == [
        ("Hello there, Zanzibar.", "FI"),
        ("How is Zanzibarian food?", "OQ"),
        ("Fine.", "D+"),
    ]
    draft.refresh_from_db()
    assert current_draft(draft).segments[1][0]["reply"] == [0, 23]
    history = client_for("lee").get(f"/api/codings/{draft.pk}/edits/").json()
    assert [mark["start"] for mark in history["start"]["0"]] == [0, 23]
    assert len(client_for("rex").get(f"{coded.api}search/?words=hello&speaker=dr").json()["hits"]) == 2


def test_an_edit_made_on_the_old_text_lands_on_the_same_words(coded):
    draft = coded.open("lee", "one")
    fix(coded, f"Well. {TEXT}")
    late = editing.Change(uuid.uuid4(), "0", marks(coded, (0, "FI"), (22, "CQ")), None, revision=0)
    assert editing.save_edits(draft, [late]).revision == 1
    coded.submit(draft)
    assert reading(coded, "lee")[1] == ("Zanzibarian food?", "CQ")


def test_a_fix_may_not_delete_a_coded_segment_or_overwrite_another_fix(coded):
    before = coded.exported()
    assert "whole of a segment" in fix(coded, "Helo Zanzibar.\n> old mail").text
    assert "just changed" in fix(coded, f"Well. {TEXT}", revision=7).text
    assert coded.exported() == before


def test_a_coder_flips_a_skip_until_somebody_else_has_coded_the_session(coded):
    flip(coded, "kim", (40, 50), skipped=False)
    assert reading(coded)[1:3] == [("How is Zanzibarian food?", "OQ"), ("> old mail", None)]
    coded.open("lee", "one")
    with pytest.raises(UserError, match="only a reviewer"):
        flip(coded, "kim", (0, 14), skipped=True)
    flip(coded, "rex", (0, 14), skipped=True)
    assert reading(coded)[0] == ("How is Zanzibarian food?", "OQ")
    assert coded.exported()[0]["messages"][0]["text"] == TEXT


def test_text_with_a_note_on_it_is_not_set_aside(coded):
    coded.edit(coded.open("lee", "one"), 0, marks(coded, (0, "FI"), (15, "OQ"), note="Ask Ada"))
    with pytest.raises(UserError, match="would be lost"):
        flip(coded, "rex", (0, 14), skipped=True)


def test_a_passage_across_a_boundary_leaves_a_stand_in_on_each_side(coded):
    redacting.redact_passage(coded.session("one"), 0, "zanzibar. how is")
    assert reading(coded)[:2] == [("Helo [redacted]", "FI"), ("[redacted] Zanzibarian food?", "OQ")]


def stored_anywhere(word):
    rows = (str(row) for model in apps.get_models() for row in model.objects.values_list())
    files = (path.read_bytes().lower() for path in Path(settings.DATA_DIR).rglob("*") if path.is_file())
    return any(word in row.lower() for row in rows) or any(word.encode() in content for content in files)


def trained(study):
    training.request_training(study.project, None, *training.named_settings("none", "auto"))
    run_jobs()
    study.project.refresh_from_db()
    return study.project.version


def test_a_redacted_term_is_gone_from_every_table_and_file(transactional_db):
    # Unlike any word of another test, since they share the data folder.
    name, study, other = "Quillon", Study(), Study("Borrower")
    text = f"Hello {name}. How is {name.upper()}'s knee?"
    value = session(f"{name}-1", (name, text), ("Client", "Fine."), meta={"who": f"Mr {name}"})
    study.add(value, chat("waiting"))
    coding = study.open("kim", f"{name}-1")
    study.edit(coding, 0, marks(study, (0, "FI"), (15, "OQ"), note=f"Is {name} a name?"))
    study.submit(coding)
    study.edit(coding, "memo", f"About {name}")
    study.edit(coding, 0, marks(study, (0, "FI"), (15, "CQ")))
    study.submit(coding)
    versioning.borrow_version(other.project, trained(study))
    assert stored_anywhere("quillon")

    page = client_for("rex").post(f"{study.url}privacy/", {"words": name, "stand_in": "[P]"})
    assert "in 5 places in 1 session" in page.text
    client_for("rex").post(f"{study.url}privacy/", {"words": name, "stand_in": "[P]", "confirm": ""})
    assert not TrainedModel.objects.exists()
    assert not stored_anywhere("quillon")
    assert reading(study)[:2] == [("Hello [P].", "FI"), ("How is [P]'s knee?", "CQ")]
    run_jobs()
    study.project.refresh_from_db()
    assert (study.project.version.number, stored_anywhere("quillon")) == (2, False)


def test_a_term_is_matched_as_a_whole_word_however_it_is_typed(study):
    study.add(session("one", ("A", "Zoe\u0308, ZOË and Zoëlla; 我是王芳。 O’Neil7")))
    for term in ("zoë", "王芳", "O'Neil"):
        redacting.redact_everywhere(study.project, term, "#")
    assert study.exported()[0]["messages"][0]["text"] == "#, # and Zoëlla; 我是#。 #7"


def test_a_training_that_read_the_old_text_starts_again(coded):
    job = training.request_training(coded.project, None, *training.named_settings("none", "auto"))
    Job.objects.filter(pk=job.pk).update(state="running")
    redacting.redact_everywhere(coded.project, "Zanzibar")
    job.refresh_from_db()
    assert job.state == "queued"


def test_erasing_a_participant_removes_their_sessions_and_what_learned_from_them(transactional_db):
    study = Study()
    theirs = session("Vantorel-1", ("Coach", "How is Vantorel?", "OQ"), coders=["a", "b"], meta={"id": "P7"})
    study.add(theirs, chat("stays", coders=["a"]))
    study.open("kim", "Vantorel-1")
    trained(study)
    client = client_for("ada")
    assert "Erase 1 session?" in client.post(f"{study.url}privacy/erase/", {"participant": "p7"}).text
    assert stored_anywhere("vantorel")
    client.post(
        f"{study.url}privacy/erase/", {"session": study.session("Vantorel-1").pk, "confirmation": "Erase"}
    )
    assert not stored_anywhere("vantorel")
    run_jobs()
    assert [each["id"] for each in study.exported()] == ["stays"]
    assert TrainedModel.objects.get().session_ids == [study.session("stays").pk]


def test_codes_come_back_with_text_that_was_set_aside(coded):
    draft, before = code(coded, "lee"), reading(coded)
    flip(coded, "rex", (0, 14), skipped=True)
    fix(coded, TEXT.replace("Helo", "Hello"))
    flip(coded, "rex", (0, 15), skipped=False)
    assert reading(coded) == [("Hello Zanzibar.", "FI"), *before[1:]]
    draft.refresh_from_db()
    assert current_draft(draft).segments[0][0]["code"] == coded.code("FI").pk


def test_a_page_that_was_open_cannot_save_a_redacted_note_again(coded):
    draft = coded.open("lee", "one")
    noted = marks(coded, (0, "FI"), note="Ask ZEBEDEE, not Zebedees")
    coded.edit(draft, 0, noted)
    redacting.redact_everywhere(coded.project, "Zebedee")
    late = editing.Change(uuid.uuid4(), "0", noted, uuid.UUID(current_draft(draft).heads["0"]), revision=0)
    assert editing.save_edits(draft, [late]).saved
    assert current_draft(draft).segments[0][0]["note"] == "Ask [redacted], not Zebedees"


def test_a_model_that_read_the_text_as_it_now_is_survives_a_redaction_elsewhere(coded):
    fix(coded, TEXT.replace("Helo", "Hello"))
    trained(coded)
    assert redacting.redact_everywhere(coded.project, "Nobody") == redacting.Removed(sessions=0, models=0)


def test_a_proposal_for_text_that_changed_meanwhile_is_not_stored(study, monkeypatch):
    study.add(mail())
    still_due = proposal_jobs._still_due

    def fix_first(*arguments):
        fix(study, "Hi.\n> old mail")
        return still_due(*arguments)

    monkeypatch.setattr(proposal_jobs, "_still_due", fix_first)
    running.run(jobs.enqueue(study.project, "propose", {}).pk)
    assert study.session("one").proposal is None

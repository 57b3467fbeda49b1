import io
import os
import shutil
from datetime import timedelta

import pytest
from django.apps import apps
from django.core import serializers
from django.core.files.base import ContentFile
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.utils import timezone

from annotator.actions import importing, metadata, projects, redacting, uploads
from annotator.actions.import_staging import Known, Staging
from annotator.formats.choices import Choices
from annotator.models import Message, Project, Session, Upload
from annotator.storage import store
from modelsvc.errors import UserError
from tests.formats.mail.examples import ANA, COACHING, JO, OUTLOOK_THREAD, email, mbox
from tests.study import chat, client_for, jsonl, run_jobs, session

MAILBOX = mbox(*COACHING)
SECRETS = ("ferreira", "ana77", "okafor", "marsh", "07700 900123", "recipes.example")


def has_files(preview):
    return bool(store("uploads").contents(preview.upload.folder))


def add(study, data, name="mail.mbox", **choices):
    return importing.import_files(study.project, [(name, io.BytesIO(data))], Choices(**choices))


def leaks():
    rows = [row for model in apps.get_models() for row in model.objects.all()]
    everything = serializers.serialize("json", rows).lower()
    return [secret for secret in SECRETS if secret in everything]


class Preview:
    """An admin on the import page."""

    def __init__(self, study, files, **fields):
        self.client = client_for("ada")
        sent = [SimpleUploadedFile(name, data) for name, data in files.items()]
        self.page = self.client.post(f"{study.url}import/", {"files": sent, **fields}, follow=True)
        self.url, self.upload = self.page.request["PATH_INFO"], self.page.context["upload"]

    def press(self, **fields):
        self.page = self.client.post(self.url, {"job": self.page.context["job"].pk, **fields}, follow=True)
        return self.page.text


def test_mail_through_the_page_is_stored_only_on_confirm_and_leaves_no_name_or_file(study):
    preview = Preview(study, {"Ana Ferreira.mbox": MAILBOX})
    assert "stored as Person 1" in preview.page.text
    assert not Session.objects.exists()
    assert not study.project.placeholders.exists()
    assert "Imported 3 sessions" in preview.press(confirm="")
    assert not leaks()
    assert not has_files(preview)
    assert study.exported()[2]["id"] == "Recipes for Person 2 (2025-03-08)"


def test_mail_is_masked_by_default_in_the_api_and_the_command(study, tmp_path):
    response = client_for("ada").post(f"{study.api}import/", {"files": [SimpleUploadedFile("a", MAILBOX)]})
    assert response.json()["sessions"] == 3
    (tmp_path / "a").write_bytes(MAILBOX)
    call_command("import", "Other", str(tmp_path / "a"), "--group", "correspondent")
    names = Project.objects.get(name="Other").sessions.values_list("name", flat=True)
    assert sorted(names) == ["Person 2", "Person 3"]
    assert not leaks()


def test_the_same_mail_adds_nothing_however_it_is_grouped_and_later_mail_keeps_its_placeholders(study):
    add(study, MAILBOX)
    assert add(study, MAILBOX, group="correspondent", terms=["cook"]).sessions == 0
    later = email(ANA, JO, 9, "It is still 07700 900123, Jo.", "Re: Week 1", In_Reply_To="<1@c>")
    assert add(study, mbox(later, *COACHING)).sessions == 1
    last = Message.objects.latest("pk")
    assert (last.speaker, last.text) == ("Person 2", "It is still [Phone 1], [Person 1].")
    assert Message.objects.count() == len(COACHING) + 1
    add(study, email(JO, ANA, 20, "Still there?", "Week 3"))
    assert Message.objects.latest("pk").details["role"] == "provider"


def test_a_client_is_masked_in_another_clients_emails_too(study):
    add(study, mbox(*COACHING, email(JO, ANA, 9, "Like you, Okafor walks. Will Okafor runs too.", "Tip")))
    will = Message.objects.get(text__startswith="I will walk").speaker
    assert Message.objects.latest("pk").text == f"Like you, [{will}] walks. [{will}] runs too."


def test_a_client_of_an_earlier_import_is_masked_in_later_mail(study):
    add(study, MAILBOX)
    will = Message.objects.get(text__startswith="I will walk").speaker
    add(study, email(JO, ANA, 20, "Ask Will Okafor. Okafor will know.", "Tip"))
    assert Message.objects.latest("pk").text == f"Ask [{will}]. [{will}] will know."


def stored_text(study, name, text, **choices):
    add(study, jsonl(session(name, ("Coach", text, "AF"), coders=["a"])), "a.jsonl", **choices)
    return Message.objects.get(session__name=name).text


def test_terms_are_masked_in_later_imports_until_they_are_kept(study):
    stored_text(study, "one", "At Acme Foods.", terms=["Acme Foods", "St. Mary's", "Okafor", "北京"])
    text = "ACME\n> foods, st. mary’s and Okafor, 在北京住, not Acme or Acme Foodstuffs."
    assert stored_text(study, "two", text) == (
        "[Term 1], [Term 2] and [Term 3], 在[Term 4]住, not Acme or Acme Foodstuffs."
    )
    assert not leaks()
    stored_text(study, "three", "Hello.", keep=["acme foods"])
    assert stored_text(study, "four", "Acme Foods, Okafor.") == "Acme Foods, [Term 3]."


def test_a_session_imports_again_as_nothing_new_after_more_terms_were_given(study):
    assert stored_text(study, "one", "Leeds or York.", terms=["Leeds"]) == "[Term 1] or York."
    stored_text(study, "two", "York.", terms=["York"])
    assert stored_text(study, "one", "Leeds or York.") == "[Term 1] or York."


def test_a_term_that_was_redacted_everywhere_does_not_come_back_with_the_next_import(study):
    stored_text(study, "one", "Ask Okafor.")
    redacting.redact_everywhere(study.project, "Okafor")
    assert stored_text(study, "two", "Okafor again.") == "[Term 1] again."


def test_remembered_terms_are_masked_in_a_metadata_sheet_with_their_numbers(study, tmp_path):
    stored_text(study, "one", "Ask Okafor.", terms=["Okafor", "Marsh"])
    redacting.redact_everywhere(study.project, "Ferreira")
    sheet = b"session,site,Seen by Marsh\none,ferreira House,with Okafor\n"
    metadata.add_sheet(study.project, "a.csv", io.BytesIO(sheet))
    assert study.session("one").meta == {"site": "[Term 2] House", "Seen by [Term 3]": "with [Term 1]"}
    assert stored_text(study, "two", "Marsh.") == "[Term 3]."
    assert not leaks()
    (tmp_path / "a.csv").write_text("session,town\ntwo,Leeds\n")
    (tmp_path / "terms").write_text("Leeds")
    call_command("import", "Study", metadata=tmp_path / "a.csv", terms=tmp_path / "terms")
    assert study.session("two").meta == {"town": "[Term 4]"}


def test_a_term_is_found_alike_in_its_own_import_and_in_later_ones(study):
    text = "Ask Rene\u0301e at St.Mary."
    assert stored_text(study, "one", text, terms=["Renée", "St. Mary"]) == "Ask [Term 1] at [Term 2]."
    assert stored_text(study, "two", text) == "Ask [Term 1] at [Term 2]."


def test_a_metadata_sheet_cannot_name_the_people_who_were_masked(study):
    add(study, COACHING[0])
    session = study.project.sessions.get()
    sheet = (
        "session,Arm,name,email,address,DOB,remark\n"
        f"{session.name},weekly,Ana Ferreira,ana77@example.com,Rose Cottage,3.4.61,Seen by Jo Marsh\n"
    )
    metadata.add_sheet(study.project, "a.csv", io.BytesIO(sheet.encode()))
    metadata.add_sheet(study.project, "a.csv", io.BytesIO(f"Record ID,ARM\n{session.name},daily".encode()))
    assert study.session(session.name).meta == {
        "Arm": "daily",
        "name": "[Person 2]",
        "email": "[Email 1]",
        "address": "[Address 1]",
        "DOB": "[Id 1]",
        "remark": "Seen by [Person 1]",
    }


def test_an_import_that_was_overtaken_by_another_does_not_reuse_its_numbers(study):
    staging = Staging(Known.of(study.project), Choices())
    with importing.prepared(staging, [("a", io.BytesIO(COACHING[1]))]) as ready:
        add(study, COACHING[0])
        with pytest.raises(UserError, match="changed during"):
            importing.store(study.project, ready)


def test_other_formats_are_kept_as_they_are_until_one_click_masks_them(study):
    turns = ("Coach", "Hello Ana Ferreira.", "AF"), ("Ana Ferreira", "Ring 07700 900123.", "D+")
    preview = Preview(study, {"a.jsonl": jsonl(session("one", *turns, coders=["a"]))})
    assert "2 identifiers not masked" in preview.page.text
    assert "not masked" not in preview.press(mask="all")
    preview.press(confirm="")
    assert study.exported() == [
        session(
            "one", ("Coach", "Hello [Person 1].", "AF"), ("Person 1", "Ring [Phone 1].", "D+"), coders=["a"]
        )
    ]


def test_columns_and_roles_are_changed_in_the_preview_and_a_change_is_shown_before_it_is_stored(study):
    preview = Preview(study, {"a.csv": b"Wer,Was\nA,Hallo.\nB,Tag.\n"})
    assert "1 problem" in preview.page.text
    preview.press(**{"columns-0": "speaker", "columns-1": "text"})
    assert "Nothing has been imported yet" in preview.press(confirm="", **{"speakers-0": "provider"})
    preview.press(confirm="")
    assert study.exported()[0]["messages"] == [
        {"speaker": "A", "role": "provider", "text": "Hallo."},
        {"speaker": "B", "text": "Tag."},
    ]


def test_every_problem_is_listed_and_its_files_can_be_left_out(study):
    unknown = jsonl(chat("two"), session("three", ("Coach", "Hello.", "XYZ"), coders=["a"]))
    preview = Preview(study, {"good.jsonl": jsonl(chat("one")), "codes.jsonl": unknown, "a.pdf": b"%PDF-"})
    assert "codes.jsonl, line 2" in preview.page.text
    assert "This is a PDF" in preview.page.text
    assert "no problems" in preview.press(confirm="")
    preview.press(leave_out="")
    preview.press(confirm="")
    assert [each["id"] for each in study.exported()] == ["one"]


def test_a_conflict_that_arises_after_the_preview_is_shown_and_stores_nothing(study):
    preview = Preview(study, {"a.jsonl": jsonl(chat("one"), chat("two"))})
    study.add(session("two", ("Coach", "Other words.")))
    assert "a.jsonl, line 2" in preview.press(confirm="")
    assert Session.objects.count() == 1


def test_pasted_text_is_imported_under_the_given_id(study):
    Preview(study, {}, text=OUTLOOK_THREAD, title="P07").press(confirm="")
    assert study.session("P07").message_count == 2
    assert not leaks()


def test_uploads_are_deleted_when_discarded_abandoned_or_their_project_goes(study):
    discarded, abandoned, waiting = (Preview(study, {"a": MAILBOX}) for _ in range(3))
    discarded.client.post(f"{discarded.url}discard/")
    long_ago = timezone.now() - timedelta(hours=2)
    Upload.objects.filter(pk=abandoned.upload.pk).update(touched=long_ago)
    study.project.jobs.update(finished=long_ago)
    stray = store("uploads").path(store("uploads").save("stray/0", ContentFile(b"")))
    os.utime(stray, (0, 0))
    uploads.delete_abandoned()
    assert [has_files(each) for each in (discarded, abandoned, waiting)] == [False, False, True]
    assert not store("uploads").exists("stray")
    projects.delete_project(study.project)
    assert not has_files(waiting)


def test_the_api_previews_changes_and_confirms_through_jobs(study):
    client = client_for("ada")
    sent = {"files": [SimpleUploadedFile("a", MAILBOX)], "terms": ["cook"], "roles.Will Okafor": "none"}
    url = f"{study.api}uploads/{client.post(f'{study.api}uploads/', sent).json()['id']}/"
    assert client.post(f"{url}confirm/").status_code == 400
    client.patch(url, {"group": "correspondent"}, "application/json")
    run_jobs()
    assert client.get(url).json()["preview"]["sessions"] == 2
    assert client.post(f"{url}confirm/").status_code == 202
    run_jobs()
    assert client.get(url).json()["imported"]["sessions"] == 2
    assert Message.objects.filter(text__contains="[Term 1]").count() == 1
    assert "role" not in Message.objects.get(speaker="Person 3").details


def test_the_command_previews_without_storing_and_refuses_a_mistyped_speaker(db, tmp_path, capsys):
    (path := tmp_path / "a").write_bytes(MAILBOX)
    call_command("import", "New", str(path), "--preview")
    assert "“07700 900123” becomes Phone 1" in capsys.readouterr().out
    with pytest.raises(CommandError, match="No file has a speaker"):
        call_command("import", "New", str(path), "--role", "Joe=provider")
    assert not Project.objects.exists()


def save_tiny_name_model(folder):
    """A real model, whose weights make “Kwame” the only name."""
    from transformers import BertConfig, BertForTokenClassification, BertTokenizer

    vocabulary = {word: n for n, word in enumerate(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "Kwame"])}
    sizes = {"vocab_size": 6, "hidden_size": 2, "num_hidden_layers": 0, "num_attention_heads": 1}
    model = BertForTokenClassification(BertConfig(**sizes, id2label={0: "O", 1: "B-PER"})).requires_grad_(
        False
    )
    words = model.bert.embeddings.word_embeddings.weight
    words[:, 0], words[5, 1] = 1, 2
    model.classifier.weight.zero_().fill_diagonal_(5)
    model.save_pretrained(folder)
    BertTokenizer(vocab=vocabulary, do_lower_case=False).save_pretrained(folder)


def test_the_name_model_runs_in_the_training_worker_and_only_from_safetensors(study, settings, tmp_path):
    save_tiny_name_model(tmp_path / "safe")
    shutil.copytree(tmp_path / "safe", tmp_path / "pickled")
    (tmp_path / "pickled/model.safetensors").rename(tmp_path / "pickled/pytorch_model.bin")
    preview = Preview(study, {"a": email(text="I walked with Kwame today.")})
    for folder, shown in [("pickled", "could not be loaded"), ("safe", "with [Person 2] today")]:
        settings.NAME_MODEL = str(tmp_path / folder)
        uploads.choose(study.member("ada"), preview.upload, Choices(find_names=True))
        assert preview.upload.job.queue == "training"
        run_jobs()
        assert shown in preview.client.get(preview.url).text


def test_a_second_adjudication_is_refused(study):
    def adjudicated(coder):
        return chat("one") | {"codings": [chat("one", [coder])["codings"][0] | {"kind": "adjudication"}]}

    study.add(adjudicated("a"))
    with pytest.raises(UserError, match="has an adjudication here already"):
        study.add(adjudicated("b"))


def test_a_metadata_sheet_is_added_by_session_id(study):
    study.add(chat("007") | {"meta": {"site": "Leeds", "arm": "?"}}, chat("P2"), chat("P3"))
    sheet = b"Arms\n\nSession ID;arm;site\n7;Weekly;\np2;weekly;York\nP9;Weekly;\n"
    response = client_for("ada").post(
        f"{study.url}import/metadata/", {"sheet": SimpleUploadedFile("a.csv", sheet)}, follow=True
    )
    assert "No session matches 1 row: “P9”" in response.text
    assert [each["meta"] for each in study.exported()] == [
        {"site": "Leeds", "arm": "Weekly"},
        {"site": "York", "arm": "Weekly"},
        {},
    ]


@pytest.mark.parametrize(
    ("sheet", "cause"),
    [("id,arm\none,a\none,b\n", "line 3"), ("id,arm\ntwo,a\n", "such as “one”"), ("a,b\n1,2\n", "“session”")],
)
def test_a_bad_metadata_sheet_changes_nothing(study, sheet, cause):
    study.add(chat("one"))
    with pytest.raises(UserError, match=cause):
        metadata.add_sheet(study.project, "a.csv", io.BytesIO(sheet.encode()))
    assert study.session("one").meta == {}

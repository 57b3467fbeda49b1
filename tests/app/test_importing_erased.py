import io

import pytest
from django.core.management import call_command

from annotator.actions import importing, redacting
from annotator.actions.import_staging import Known, Staging
from annotator.formats.choices import Choices
from modelsvc.errors import UserError
from tests.app.test_import_preview import MAILBOX, Preview, add, leaks
from tests.formats.mail.examples import ANA, JO, WILL, email, mbox
from tests.study import Study, chat, jsonl, session


def erase(study, **which):
    redacting.erase(study.project, study.project.sessions.filter(**which))


def test_an_erased_client_stays_out_with_their_later_mail_until_they_are_brought_back(study):
    add(study, MAILBOX)
    erase(study, messages__text__contains="cook more")
    assert str(add(study, MAILBOX)) == "Nothing new. Left out 1 erased session."
    later = mbox(email(ANA, JO, 20, "Me again.", "News"), email(WILL, JO, 21, "I walked.", "Walks"))
    imported = add(study, later)
    assert (imported.sessions, imported.erased_left_out) == (1, 1)
    assert not study.project.sessions.filter(messages__text="Me again.").exists()
    assert not leaks()
    assert add(study, MAILBOX, include_erased=True).sessions == 1
    assert add(study, later).sessions == 1


def test_erasing_one_of_a_clients_threads_does_not_keep_out_their_others(study):
    add(study, MAILBOX)
    add(study, email(ANA, JO, 20, "Me again.", "News"))
    erase(study, name__startswith="News")
    assert add(study, email(ANA, JO, 21, "And again.", "More")).sessions == 1


def test_an_erased_transcript_is_known_however_it_was_masked_or_is_named(study):
    turn = ("Ana Ferreira", "Ring 07700 900123.")
    add(study, jsonl(session("Ana Ferreira", turn)), "a.jsonl", mask="all")
    (export,) = study.exported()
    erase(study)
    again = [session("Ana Ferreira", turn), export | {"id": "copy"}, chat(export["id"])]
    assert str(study.add(*again, chat("new"))) == "Imported 1 session. Left out 3 erased sessions."
    assert not leaks()
    assert Study("Other").add(*again).sessions == 3


def test_a_masked_session_of_the_first_release_is_known_when_it_is_masked_again(study):
    data = jsonl(session("Ana Ferreira", ("Ana Ferreira", "Ring 07700 900123.")))
    add(study, data, "a.jsonl", mask="all")
    study.project.sessions.update(source_key="")
    erase(study)
    assert str(add(study, data, "a.jsonl", mask="all")) == "Nothing new. Left out 1 erased session."


def test_the_preview_and_the_command_bring_erased_sessions_back_only_when_asked(study, tmp_path, capsys):
    study.add(chat("one"), chat("two"))
    erase(study)
    preview = Preview(study, {"a.jsonl": jsonl(chat("one"))})
    assert "1 erased session left out" in preview.page.text
    assert "will be brought back" in preview.press(include_erased="on")
    assert "Imported 1 session." in preview.press(include_erased="on", confirm="")
    (tmp_path / "a.jsonl").write_bytes(jsonl(chat("one"), chat("two")))
    call_command("import", "Study", str(tmp_path / "a.jsonl"))
    assert "--include-erased" in capsys.readouterr().err
    assert study.project.sessions.count() == 1
    call_command("import", "Study", str(tmp_path / "a.jsonl"), "--include-erased")
    assert study.project.sessions.count() == 2


def test_an_import_that_an_erasure_overtook_stores_nothing(study):
    study.add(chat("one"))
    staging = Staging(Known.of(study.project), Choices())
    with importing.prepared(staging, [("a.jsonl", io.BytesIO(jsonl(chat("one"))))]) as ready:
        erase(study)
        with pytest.raises(UserError, match="changed during"):
            importing.store(study.project, ready)

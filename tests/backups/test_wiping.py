"""Redaction and erasure reach backups and the database's own files."""

import os
import subprocess
from pathlib import Path

import psycopg
import pytest
from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction

from annotator.actions import backups, projects, recordings, redacting, running, wiping
from annotator.backups import making, tables, upgrading
from annotator.models import Job, Message
from annotator.storage import store
from tests.backups.installations import inside, rows
from tests.processes import own_folder, turnmark
from tests.study import Study, run_jobs, session, user


@pytest.fixture
def study(transactional_db, clean_storage):
    study = Study()
    study.add(session("one", ("Coach", "Hello Wexlomar.")))
    return study


@pytest.mark.parametrize(
    "remove",
    [
        lambda study: redacting.redact_everywhere(study.project, "Wexlomar"),
        lambda study: redacting.redact_passage(study.session("one"), 0, "Wexlomar"),
        lambda study: redacting.erase(study.project, study.project.sessions.all()),
    ],
)
def test_backups_within_reach_are_deleted_and_later_ones_stay(study, tmp_path, remove):
    running.run(backups.request(user("ada")).pk)
    upgrading.folder().mkdir()
    (copy := upgrading.folder() / "before.sqlite3").write_text("Wexlomar")
    (settings.DATA_DIR / "mine").mkdir(exist_ok=True)
    kept, later = settings.DATA_DIR / "mine" / "monday", settings.DATA_DIR / "mine" / "tuesday"
    making.to_path(kept)
    making.to_path(tmp_path / "elsewhere")
    assert backups.ready()
    remove(study)
    assert (backups.ready(), copy.exists(), kept.exists()) == (None, False, False)
    making.to_path(later)
    run_jobs()
    assert later.exists() and (tmp_path / "elsewhere").exists()
    made_again = store("backups").path(backups.ready().result["file"])
    assert "Wexlomar" not in str(rows(made_again, "annotator_message"))


def test_a_deleted_project_does_not_live_on_in_the_copy_from_before_an_upgrade(study):
    running.run(backups.request(user("ada")).pk)
    upgrading.folder().mkdir()
    (copy := upgrading.folder() / "before.sqlite3").write_text("Wexlomar")
    projects.delete_project(study.project)
    assert backups.ready() and not copy.exists()


def test_a_backup_that_is_being_made_starts_again_without_the_words(study, monkeypatch):
    monkeypatch.setattr(running, "REPORT_EVERY_SECONDS", 0)
    waiting = [lambda: redacting.redact_everywhere(study.project, "Wexlomar")]
    running.run(backups.request(user("ada")).pk, watcher=lambda *_: waiting and waiting.pop()())
    assert (backups.latest().state, store("backups").contents()) == ("queued", [])
    run_jobs()
    (message,) = rows(store("backups").path(backups.ready().result["file"]), "annotator_message")
    assert message["text"] == "Hello [redacted]."


def test_a_worker_finishes_what_a_crash_just_after_the_commit_left(study):
    recordings.attach(study.session("one"), SimpleUploadedFile("a.mp3", b"sound"))
    stray, new = (store().save(f"models/{name}/model.json", ContentFile(b"{}")) for name in ("stray", "new"))
    os.utime(store().path(stray), (0, 0))
    running.run(backups.request(user("ada")).pk)
    with transaction.atomic():
        redacting.erase(study.project, study.project.sessions.all())
        connection.run_on_commit.clear()
    assert (old := backups.ready()) and len(store().contents()) == 3
    run_jobs()
    assert (store("backups").exists(old.result["file"]), store().contents()) == (False, [new])


def test_old_pages_are_cleared_once_a_reader_has_finished(study, monkeypatch):
    monkeypatch.setattr(wiping, "PATIENCE_SECONDS", 0)
    wipes = Job.objects.filter(kind="wipe", state="queued")
    with tables.snapshot() as snapshot:
        snapshot.describe(Message)
        redacting.redact_everywhere(study.project, "Wexlomar")
        running.run((first := wipes.get()).pk)
        assert wipes.get() != first
    run_jobs()
    assert not Job.objects.filter(kind="wipe").exclude(state="done").exists()
    if connection.vendor == "sqlite":
        assert not turns_up_in(settings.DATA_DIR.glob("turnmark.sqlite3*"), "Wexlomar")


def turns_up_in(paths, word):
    # In another process, since closing a SQLite file here would drop this one's locks on it.
    return subprocess.run(["grep", "-qai", word, *paths]).returncode == 0


def test_a_redacted_word_leaves_the_files_of_postgresql(postgresql, empty_postgresql, older_backup, tmp_path):
    env = own_folder(tmp_path) | {"DATABASE_URL": empty_postgresql}

    def is_on_disk():
        with psycopg.connect(empty_postgresql, autocommit=True) as database:
            database.execute("CHECKPOINT")
            (path,) = database.execute("SELECT pg_relation_filepath('annotator_message')").fetchone()
        return turns_up_in(Path(postgresql.folder, "data", path).parent.iterdir(), "porridge")

    turnmark(env, "restore", older_backup)
    with psycopg.connect(empty_postgresql, autocommit=True) as database:
        database.execute("ANALYZE")
    inside(env, "redact('porridge')")
    assert is_on_disk()
    assert inside(env, "run_jobs('wipe')") == ["done"]
    assert not is_on_disk()

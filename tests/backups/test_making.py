"""Making a backup, in the tests' own database, while things change."""

import stat

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection

from annotator.actions import backups, jobs, projects, recordings, running
from annotator.backups import making, tables
from annotator.models import Act, AuditEvent, Edit, Job, User
from annotator.storage import store
from modelsvc.errors import UserError
from tests.backups.inside import EXAMPLES
from tests.backups.installations import files, rows
from tests.study import Study, chat, client_for, run_jobs, user


@pytest.fixture
def study(transactional_db, clean_storage):
    study = Study()
    study.add(chat("one"))
    recordings.attach(study.session("one"), SimpleUploadedFile("a.mp3", b"first"))
    return study


def once(action):
    """A `Progress` that acts at its first report, which comes after the snapshot is taken."""
    waiting = [action]
    return lambda share, step: waiting and waiting.pop()()


def test_no_table_column_or_kind_of_field_is_missing_from_backups(study, tmp_path):
    held = making.to_path(tmp_path / "b")["tables"]
    with connection.cursor() as cursor:
        real = {
            name: {column.name for column in connection.introspection.get_table_description(cursor, name)}
            for name in connection.introspection.table_names()
            if name != "django_migrations"
        }
    assert {name: set(table["columns"]) for name, table in held.items()} == real
    fields = [field for model in apps.get_models() for field in model._meta.concrete_fields]
    assert {field.get_internal_type() for field in fields} <= EXAMPLES.keys()
    kept = [field for field in fields if field.model._meta.label_lower not in tables.LEFT_OUT]
    pointing_out = [f for f in kept if f.is_relation and f.related_model._meta.label_lower in tables.LEFT_OUT]
    assert all(field.null for field in pointing_out)


def test_coders_go_on_saving_and_the_backup_is_of_one_moment(study, tmp_path):
    coding = study.open("kim", "one")
    study.recode(coding, 0, "OQ")

    def work():
        study.recode(coding, 1, "D+")
        study.submit(coding)

    making.to_path(tmp_path / "b", once(work))
    assert (len(rows(tmp_path / "b", "annotator_edit")), Edit.objects.count()) == (1, 2)
    assert rows(tmp_path / "b", "annotator_snapshot") == []
    assert [each["submitted"] for each in rows(tmp_path / "b", "annotator_coding")] == [None]
    assert stat.S_IMODE((tmp_path / "b").stat().st_mode) == 0o600


def test_a_recording_that_is_replaced_meanwhile_matches_its_row(study, tmp_path):
    replace = once(lambda: recordings.attach(study.session("one"), SimpleUploadedFile("b.mp3", b"second")))
    assert making.to_path(tmp_path / "b", replace)["missing"] == []
    (session,) = rows(tmp_path / "b", "annotator_session")
    assert files(tmp_path / "b") == {session["recording"]: b"second"}


def test_a_file_that_was_lost_is_reported_and_the_rest_is_backed_up(study, tmp_path):
    store().delete(name := study.session("one").recording.name)
    assert making.to_path(tmp_path / "b")["missing"] == [name]


def test_only_a_backup_of_the_same_installation_is_replaced(study, tmp_path, older_backup):
    making.to_path(tmp_path / "b")
    study.add(chat("two"))
    making.to_path(tmp_path / "b")
    assert len(rows(tmp_path / "b", "annotator_session")) == 2
    (tmp_path / "thesis.docx").write_text("Chapter 1")
    for path, message in [
        (older_backup, "another installation"),
        (tmp_path / "thesis.docx", "is not a backup"),
        (tmp_path, "is not a backup"),
        (tmp_path / "nowhere" / "b", "There is no folder"),
    ]:
        with pytest.raises(UserError, match=message):
            making.to_path(path)


def test_a_database_with_no_project_never_replaces_a_backup_that_has_one(study, tmp_path):
    """As on a new machine that has the secret key already, or under a cron that lacks DATABASE_URL."""
    making.to_path(tmp_path / "b")
    projects.delete_project(study.project)
    with pytest.raises(UserError, match="has no project"):
        making.to_path(tmp_path / "b")
    assert len(rows(tmp_path / "b", "annotator_session")) == 1


def test_a_site_admin_makes_downloads_and_deletes_a_backup(study, tmp_path):
    User.objects.filter(pk=user("root").pk).update(is_superuser=True)
    client, url = client_for("root"), "/site/backups/"
    for _ in range(2):
        client.post(url)
        assert "Waiting for a worker" in client.post(url, follow=True).text
        run_jobs()
    assert (Job.objects.filter(kind="backup").count(), len(store("backups").contents())) == (2, 1)
    assert client.get(url, headers={"HX-Request": "true"})["HX-Refresh"] == "true"
    assert "Ready to download" in client.get(url).text
    (tmp_path / "b").write_bytes(b"".join(client.get(f"{url}download/")))
    assert list(files(tmp_path / "b").values()) == [b"first"]
    assert rows(tmp_path / "b", "django_session") == []
    logged = AuditEvent.objects.filter(actor="root", act__in=[Act.BACKED_UP, Act.EXPORTED]).order_by("pk")
    assert [each.act for each in logged] == [Act.BACKED_UP, Act.BACKED_UP, Act.EXPORTED]
    assert client_for("ada").get(f"{url}download/").status_code == 403
    client.post(url, {"delete": ""})
    assert (client.get(f"{url}download/").status_code, store("backups").contents()) == (404, [])


def test_a_cancelled_backup_leaves_no_file(study, monkeypatch):
    monkeypatch.setattr(running, "REPORT_EVERY_SECONDS", 0)
    job = backups.request(user("ada"))
    running.run(job.pk, watcher=once(lambda: jobs.cancel(job)))
    assert (backups.latest().state, store("backups").contents()) == ("cancelled", [])

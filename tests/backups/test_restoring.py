import hashlib
import json
import random
import sqlite3
import zipfile
from contextlib import closing

import psycopg
import pytest

from annotator.backups import archive
from modelsvc.errors import UserError
from tests.backups.installations import inside, released, stored_files
from tests.processes import own_folder, turnmark

LEFT_BEHIND = {
    *("annotator.Upload", "annotator.Worker", "annotator.CacheEntry", "sessions.Session"),
    *("axes.AccessAttempt", "axes.AccessAttemptExpiration", "axes.AccessFailureLog", "axes.AccessLog"),
}


def rewritten(source, target, change):
    """A backup with sound checksums, whose members or manifest `change` has altered."""
    with zipfile.ZipFile(source) as old:
        members = {name: old.read(name) for name in old.namelist()}
    marker, manifest = members.pop(archive.MARKER), json.loads(members.pop(archive.MANIFEST))
    change(members, manifest)
    manifest["sha256"] = {name: hashlib.sha256(data).hexdigest() for name, data in members.items()}
    with zipfile.ZipFile(target, "w") as new:
        for name, data in {archive.MARKER: marker, **members, archive.MANIFEST: json.dumps(manifest)}.items():
            new.writestr(name, data)
    return target


def without_projects(members, manifest):
    members["tables/annotator_project.jsonl"] = b""


def test_every_row_and_file_survives_a_move_to_postgresql_and_back(tmp_path, empty_postgresql):
    first, last = released(tmp_path / "first"), own_folder(tmp_path / "last")
    middle = own_folder(tmp_path / "middle") | {"DATABASE_URL": empty_postgresql}
    inside(first, "fill_empty_tables()")
    before = inside(first, "rows()")
    turnmark(first, "backup", tmp_path / "up.zip")
    assert "Restored 1 project, 22 sessions" in turnmark(middle, "restore", tmp_path / "up.zip").stdout
    turnmark(middle, "backup", tmp_path / "down.zip")
    turnmark(last, "restore", tmp_path / "down.zip")

    assert all(before.values())
    earlier = list(map(json.loads, before.pop("annotator.Job")))
    events = before.pop("annotator.AuditEvent")
    for env in (middle, last):
        after = inside(env, "rows()")
        for was, job in zip(earlier, map(json.loads, after.pop("annotator.Job")), strict=True):
            if was["state"] in ("queued", "running"):
                state = "cancelled" if was["kind"] == "preview" else "queued"
                assert (job["state"], job["worker_id"]) == (state, None)
            else:
                assert job == was
        assert after.pop("annotator.AuditEvent")[: len(events)] == events
        assert after == before | {label: [] for label in LEFT_BEHIND}
        assert stored_files(env) == stored_files(first)
    assert {("preview", "queued"), ("agreement", "running")} <= {(j["kind"], j["state"]) for j in earlier}
    # The newest session had been erased, and its number must not be given out again.
    assert inside(middle, "carry_on()") == inside(last, "carry_on()") == (25, 16)
    keys = {(tmp_path / name / "secret-key").read_text() for name in ("first", "middle", "last")}
    assert len(keys) == 1
    assert not (tmp_path / "last" / "uploads").exists()


def test_moving_up_can_keep_the_data_folder(older_backup, tmp_path, empty_postgresql):
    env = released(tmp_path) | {"DATABASE_URL": empty_postgresql}
    files = stored_files(env)
    broken = rewritten(older_backup, tmp_path / "broken.zip", without_projects)
    assert "rows that it does not hold" in turnmark(env, "restore", broken, check=False).stderr
    with psycopg.connect(empty_postgresql) as database:
        assert not database.execute("SELECT FROM pg_tables WHERE schemaname = 'public'").fetchall()
    assert stored_files(env) == files
    assert "redaction cannot reach it" in turnmark(env, "restore", older_backup).stderr


def test_a_late_failure_changes_nothing_and_an_unused_installation_counts_as_empty(older_backup, tmp_path):
    env = own_folder(tmp_path / "data")
    turnmark(env, "export", "Nothing", check=False)

    def state():
        with closing(sqlite3.connect(tmp_path / "data" / "turnmark.sqlite3")) as database:
            return (
                list(database.iterdump()),
                stored_files(env),
                (tmp_path / "data" / "secret-key").read_text(),
            )

    before = state()
    broken = rewritten(older_backup, tmp_path / "broken.zip", without_projects)
    assert "This backup is damaged" in turnmark(env, "restore", broken, check=False).stderr
    assert state() == before
    turnmark(env, "restore", older_backup)
    restored = state()
    again = turnmark(env, "restore", older_backup, check=False)
    assert (again.returncode, "never overwrites data" in again.stderr) == (1, True)
    assert state() == restored


def test_another_secret_key_in_the_environment_is_refused(older_backup, tmp_path):
    env = own_folder(tmp_path) | {"TURNMARK_SECRET_KEY": "another" * 10}
    assert "Set TURNMARK_SECRET_KEY to" in turnmark(env, "restore", older_backup, check=False).stderr


def test_a_backup_with_a_later_migration_is_refused(older_backup, tmp_path):
    def later(members, manifest):
        manifest["turnmark"] = "9.0"
        manifest["migrations"].append(["annotator", "9999_later"])

    done = turnmark(
        own_folder(tmp_path), "restore", rewritten(older_backup, tmp_path / "b", later), check=False
    )
    assert "made by a newer Turnmark (9.0)" in done.stderr


def checked(path):
    with archive.reading(path) as backup:
        for name in backup.checksums:
            backup.verify(name)
        return backup.manifest


@pytest.mark.parametrize(
    "name", ["files/../secret-key", "../x", "/x", "files//x", "files/a\\..\\x", "uploads/x"]
)
def test_a_name_that_leads_elsewhere_is_refused(older_backup, tmp_path, name):
    path = rewritten(older_backup, tmp_path / "b", lambda members, _: members.update({name: b"x"}))
    with pytest.raises(UserError, match="names a file outside"):
        checked(path)


def test_a_later_format_and_other_files_are_told_apart(older_backup, tmp_path):
    with pytest.raises(UserError, match="newer Turnmark"):
        checked(rewritten(older_backup, tmp_path / "b", lambda _, manifest: manifest.update(format=2)))
    (tmp_path / "notes.txt").write_text("PK, who is not a backup")
    with pytest.raises(UserError, match="is not a Turnmark backup"):
        checked(tmp_path / "notes.txt")


def test_a_file_that_is_cut_short_anywhere_says_so(older_backup, tmp_path):
    data = older_backup.read_bytes()
    for length in (50, len(data) // 2, len(data) - 1):
        (tmp_path / "b").write_bytes(data[:length])
        with pytest.raises(UserError, match="cut short"):
            checked(tmp_path / "b")


def test_a_changed_byte_is_reported_unless_it_changes_nothing_that_is_restored(older_backup, tmp_path):
    data, whole, chance = older_backup.read_bytes(), checked(older_backup), random.Random(0)
    # The end holds the manifest and the directory, where most kinds of damage are possible.
    places = [*chance.sample(range(len(data)), 30), *chance.sample(range(len(data) - 9000, len(data)), 120)]
    refused = 0
    for place in places:
        (tmp_path / "b").write_bytes(data[:place] + bytes([data[place] ^ 0xFF]) + data[place + 1 :])
        try:
            assert checked(tmp_path / "b") == whole
        except UserError:
            refused += 1
    assert refused > len(places) / 2

"""What earlier releases stored opens whole in this one."""

import json
import lzma
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from tests.backups.installations import PROJECT, RELEASED_BACKUP, inside, released
from tests.processes import own_folder, turnmark


def lines(data):
    return [json.loads(line) for line in data.splitlines()]


def expected(folder, what):
    return lines((folder / "expected" / f"{what}.jsonl").read_bytes())


def dumped(path):
    with closing(sqlite3.connect(path)) as database:
        return list(database.iterdump())


def test_it_exports_the_same_corpus_and_proposes_the_same_with_its_models(tmp_path):
    env = released(tmp_path)
    for what, exported in inside(env, "exports()").items():
        assert lines(exported) == expected(tmp_path, what)
    assert inside(env, "forget_proposals()") > 2
    turnmark(env, "propose", PROJECT)
    proposed = lines(turnmark(env, "export", PROJECT, "--what", "proposals").stdout)
    assert proposed == expected(tmp_path, "proposals")
    assert {each["codings"][0]["coder"] for each in proposed} >= {"model version 1"}


def test_its_backup_is_restored_into_the_tables_of_today(older_backup, empty_postgresql, tmp_path):
    env = own_folder(tmp_path) | {"DATABASE_URL": empty_postgresql}
    turnmark(env, "restore", older_backup)
    turnmark(env, "migrate", "--check", "--skip-checks")
    for what, exported in inside(env, "exports()").items():
        assert lines(exported) == expected(older_backup.parent / "data", what)


def test_a_backup_file_of_the_second_release_is_restored_and_analysed_again(tmp_path):
    released(tmp_path / "first")
    backup, env = tmp_path / "backup.zip", own_folder(tmp_path / "data")
    backup.write_bytes(lzma.decompress(RELEASED_BACKUP.read_bytes()))
    turnmark(env, "restore", backup)
    for what, exported in inside(env, "exports()").items():
        assert lines(exported) == expected(tmp_path / "first", what)
    analysed = json.loads(turnmark(env, "analyze", PROJECT, "--json").stdout)["sessions"]
    assert [each["id"] for each in analysed] == [each["id"] for each in expected(tmp_path / "first", "final")]


def test_it_is_copied_before_it_is_migrated_and_only_three_copies_are_kept(tmp_path):
    env, copies = released(tmp_path), tmp_path / "backups" / "upgrades"
    before = dumped(tmp_path / "turnmark.sqlite3")
    copies.mkdir(parents=True)
    for name in "abc":
        (copies / name).touch()
    notice = turnmark(env, "export", PROJECT).stderr
    (copy,) = copies.glob("before-*.sqlite3")
    assert str(copy) in notice
    assert dumped(copy) == before
    assert (len(list(copies.iterdir())), copy.stat().st_mode & 0o777) == (3, 0o600)


def test_a_database_of_a_newer_release_is_left_alone(tmp_path):
    env = released(tmp_path)
    with closing(sqlite3.connect(tmp_path / "turnmark.sqlite3")) as database, database:
        database.execute(
            "INSERT INTO django_migrations VALUES (999, 'annotator', '9999_later', '2040-01-01')"
        )
    for arguments in (["export", PROJECT], ["backup", Path(tmp_path, "backup.zip")]):
        assert "last used by a newer Turnmark" in turnmark(env, *arguments, check=False).stderr


def test_machines_that_start_together_migrate_one_after_the_other(empty_postgresql, tmp_path):
    machines = [own_folder(tmp_path / name) | {"DATABASE_URL": empty_postgresql} for name in "ab"]
    with ThreadPoolExecutor() as pool:
        for done in pool.map(lambda env: turnmark(env, "export", PROJECT, check=False), machines):
            assert "There is no project" in done.stderr

"""Whole installations, reached as real processes, and what their backups hold."""

import ast
import json
import tarfile
import zipfile
from pathlib import Path

from tests.processes import own_folder, turnmark

# A data folder written by release 0.1.0, with a row in every table, from made-up conversations. Its tagger's
# largest weights were rounded so that it compresses. expected/ holds what that release exported from it.
RELEASE = Path(__file__).with_name("release-0.1.0.tar.xz")
# The same, as release 0.2.0 backed it up after analysing it.
RELEASED_BACKUP = Path(__file__).with_name("backup-0.2.0.zip.xz")
PROJECT = "Kitchen talk"


def released(folder):
    with tarfile.open(RELEASE) as archive:
        archive.extractall(folder, filter="data")
    return own_folder(folder)


def inside(env, function):
    """What a function of `tests.backups.inside` returns, in that installation."""
    script = f"from tests.backups import inside; print(repr(inside.{function}))"
    return ast.literal_eval(turnmark(env, "shell", "--no-imports", "-c", script).stdout)


def stored_files(env):
    folder = Path(env["TURNMARK_DATA_DIR"], "files")
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def rows(path, table):
    with zipfile.ZipFile(path) as backup:
        columns = json.loads(backup.read("manifest.json"))["tables"][table]["columns"]
        lines = backup.read(f"tables/{table}.jsonl").splitlines()
    return [dict(zip(columns, json.loads(line), strict=True)) for line in lines]


def files(path):
    with zipfile.ZipFile(path) as backup:
        return {name[6:]: backup.read(name) for name in backup.namelist() if name.startswith("files/")}

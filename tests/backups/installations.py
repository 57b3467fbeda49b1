"""Whole installations, reached as real processes."""

import ast
import tarfile
from pathlib import Path

from tests.processes import own_folder, turnmark

# A data folder written by release 0.1.0, with a row in every table, from made-up conversations. Its tagger's
# largest weights were rounded so that it compresses. expected/ holds what that release exported from it.
RELEASE = Path(__file__).with_name("release-0.1.0.tar.xz")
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

"""The one folder that holds the embedded database, the secret key, uploads and models."""

import os
import secrets
import shutil
import stat
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path

# Named so, because old files in it are deleted, and an operator may choose a folder that holds other things.
SCRATCH = "turnmark-scratch"
# Longer than any job or upload holds a temporary file.
SCRATCH_SECONDS = 24 * 3600


def data_dir() -> Path:
    folder = Path(os.environ.get("TURNMARK_DATA_DIR") or user_data_path("turnmark")).expanduser().resolve()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        _make_private(folder)
        (folder / SCRATCH).mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        raise SystemExit(f"Cannot use {folder} as the data folder: {error.strerror}.") from None
    return folder


def _make_private(folder: Path) -> None:
    """For one that was made or copied beforehand. One that others use too, such as /tmp, is left alone."""
    found = folder.stat()
    if found.st_mode & 0o077 and not found.st_mode & stat.S_ISVTX:
        owners = {found.st_uid, *(entry.lstat().st_uid for entry in folder.iterdir())}
        if owners == {os.getuid()}:
            # Some mounted file systems have no permissions to change.
            with suppress(PermissionError):
                folder.chmod(0o700)


def write_privately() -> None:
    """Whatever this process writes holds confidential text, even the temporary files of its libraries."""
    os.umask(0o077)
    tempfile.tempdir = os.environ["TMPDIR"] = str(data_dir() / SCRATCH)


def clear_old_scratch() -> None:
    """A process that is killed leaves its temporary files behind."""
    for path in (data_dir() / SCRATCH).iterdir():
        with suppress(FileNotFoundError):
            if path.lstat().st_mtime < time.time() - SCRATCH_SECONDS:
                (shutil.rmtree if path.is_dir() else os.unlink)(path)


def secret_key(folder: Path) -> str:
    path = folder / "secret-key"
    if not path.exists():
        # Linked into place whole, so that processes starting together all read the same key.
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.fsync(draft.fileno())
            os.link(draft.name, path)
    return path.read_text()

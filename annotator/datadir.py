"""The one folder that holds the embedded database, the secret key, uploads and models."""

import os
import secrets
import stat
import tempfile
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path


def data_dir() -> Path:
    folder = Path(os.environ.get("TURNMARK_DATA_DIR") or user_data_path("turnmark")).expanduser().resolve()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        _make_private(folder)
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


def secret_key(folder: Path) -> str:
    path = folder / "secret-key"
    if not path.exists():
        # Linked into place whole, so that processes starting together all read the same key.
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.link(draft.name, path)
    return path.read_text()

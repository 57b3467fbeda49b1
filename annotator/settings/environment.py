"""What the other settings start from."""

import os
from pathlib import Path
from urllib.parse import SplitResult, urlsplit

from annotator.datadir import data_dir

PACKAGE = Path(__file__).resolve().parent.parent
# A wheel carries templates/ and static/ inside the package; a checkout keeps them beside it.
ASSETS = PACKAGE.parent if (PACKAGE.parent / "manage.py").exists() else PACKAGE
DATA_DIR = data_dir()

LOOPBACK = ("localhost", "127.0.0.1", "::1")


def setting(name: str, default: str = "") -> str:
    """An empty variable, as Compose passes for one that is not set, is the default."""
    return os.environ.get(name, "").strip() or default


def address(name: str) -> SplitResult | None:
    if not setting(name):
        return None
    found = urlsplit(setting(name).rstrip("/"))
    if found.scheme not in ("http", "https") or not found.hostname:
        raise SystemExit(f"{name} must be a whole address, such as https://example.org.")
    return found


def is_private(url: SplitResult) -> bool:
    """Whether nobody on the network can read what is sent there."""
    return url.scheme == "https" or url.hostname in LOOPBACK

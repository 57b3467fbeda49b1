"""The database and the stored files."""

from pathlib import Path
from typing import Any

from environ import Env

from annotator.settings.environment import DATA_DIR, setting

if setting("DATABASE_URL"):
    DATABASES = {"default": Env().db()}
else:
    DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "turnmark.sqlite3"}}
DATABASES["default"]["CONN_MAX_AGE"] = None
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["OPTIONS"] = {
        # FULL puts an edit on disk before it is acknowledged. IMMEDIATE makes writers queue, not fail.
        # secure_delete overwrites what is redacted or erased, rather than leaving it in free pages.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON",
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
    }
else:
    DATABASES["default"]["CONN_HEALTH_CHECKS"] = True
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

_place = setting("TURNMARK_STORAGE")
if _place and not setting("TURNMARK_SECRET_KEY"):
    # Each machine would make up its own, and a worker's hashes of names would then match nobody else's.
    raise SystemExit(
        "With TURNMARK_STORAGE, set TURNMARK_SECRET_KEY to the same value on every machine. "
        f"An installation that is already in use has its key in {DATA_DIR / 'secret-key'}."
    )


def _storage(part: str) -> dict[str, Any]:
    if _place.startswith("s3://"):
        bucket, _, prefix = _place.removeprefix("s3://").partition("/")
        options = {"bucket_name": bucket, "location": f"{prefix.rstrip('/')}/{part}".lstrip("/")}
        return {"BACKEND": "annotator.storage.bucket.Bucket", "OPTIONS": options}
    folder = Path(_place or DATA_DIR).expanduser().resolve()
    if not folder.is_dir():
        # It is not made, since a share that is not mounted would then fill up one machine's own disk.
        raise SystemExit("TURNMARK_STORAGE must be a folder that exists, or s3://BUCKET/PREFIX.")
    return {"BACKEND": "annotator.storage.folder.Folder", "OPTIONS": {"location": folder / part}}


STORAGES = {
    "default": _storage("files"),
    "uploads": _storage("uploads"),
    "backups": _storage("backups"),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
DATA_UPLOAD_MAX_MEMORY_SIZE = 64 * 2**20
DATA_UPLOAD_MAX_NUMBER_FILES = 1000

"""The least that a visitor must be for backups."""

LEAST = {"site admin": "backups download-backup"}
EMPTY_HANDED = "download-backup"


def arguments(study):
    return {}

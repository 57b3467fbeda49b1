"""The least that a visitor must be for backups."""

LEAST = {}


def arguments(study):
    return {}

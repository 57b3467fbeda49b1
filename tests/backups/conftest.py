import uuid

import psycopg
import pytest
from django.core.files.storage import default_storage

from annotator.storage import store
from tests import services
from tests.backups.installations import released
from tests.processes import turnmark


@pytest.fixture(scope="session")
def postgresql():
    with services.PostgreSQL() as server:
        yield server


@pytest.fixture
def empty_postgresql(postgresql):
    name = f"d{uuid.uuid4().hex}"
    with psycopg.connect(postgresql.url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{postgresql.url.rpartition('/')[0]}/{name}"


@pytest.fixture(scope="session")
def older_backup(tmp_path_factory):
    """Of a database that has not been migrated since the first release."""
    folder = tmp_path_factory.mktemp("older")
    turnmark(released(folder / "data"), "backup", folder / "backup.zip")
    return folder / "backup.zip"


@pytest.fixture
def clean_storage():
    """Tests share one data folder, and row numbers start again in each."""
    for each in (default_storage, store("backups")):
        each.delete_folder("")

import os
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from django.conf import settings
from django.db import connection
from hypothesis import settings as hypothesis_settings

from modelsvc.encoder.locating import FOLDER_VARIABLE, EncoderMissing, locate
from modelsvc.methods import DEFAULT_ENCODER
from tests.study import Study

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of public corpora and sample files, whose licences keep them out of the repository."""
    if not os.environ.get("TURNMARK_SHARED"):
        pytest.skip("TURNMARK_SHARED does not name the folder of corpora")
    return Path(os.environ["TURNMARK_SHARED"]).resolve()


@pytest.fixture
def encoder(monkeypatch):
    """The real encoder's folder, which this test and the processes that it starts then use."""
    monkeypatch.setenv(FOLDER_VARIABLE, settings.SUPPLIED_ENCODER)
    try:
        return locate(DEFAULT_ENCODER)
    except EncoderMissing:
        pytest.skip("The default encoder cannot be had")


@pytest.fixture
def study(db):
    return Study()


@pytest.fixture(scope="session")
def same_database(django_db_setup):
    """The environment for a real process that shares the tests' database. Use with `transactional_db`."""
    if connection.vendor == "sqlite":
        return {}
    url = urlsplit(os.environ["DATABASE_URL"])
    return {"DATABASE_URL": url._replace(path=f"/{connection.settings_dict['NAME']}").geturl()}


def pytest_configure(config):
    config.addinivalue_line("markers", "database: uses the database that DATABASE_URL chooses")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Marks the tests that are worth running on both databases."""
    for item in items:
        if "django_db_setup" in item.fixturenames or item.get_closest_marker("django_db"):
            item.add_marker("database")


def pytest_sessionfinish(session):
    """Continuous integration installs everything, so there a skipped test is a fault."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("TURNMARK_NO_SKIPS") and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED

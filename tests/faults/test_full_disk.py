"""A database that cannot grow. tests/backups/test_storage.py has files that cannot."""

import errno
import uuid
from contextlib import contextmanager

import pytest
from django.db import connection

from annotator import access
from annotator.models import Edit
from tests.study import Study, chat, client_for

NO_ROOM = """
CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
CREATE TRIGGER no_room BEFORE INSERT ON annotator_edit EXECUTE FUNCTION no_room();
"""


@contextmanager
def no_room():
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            # Without free pages, and allowed no more than it has.
            cursor.execute("VACUUM")
            fill, free = "PRAGMA max_page_count = 1", "PRAGMA max_page_count = 4294967294"
        else:
            fill, free = NO_ROOM, "DROP FUNCTION no_room CASCADE"
        cursor.execute(fill)
        try:
            yield
        finally:
            cursor.execute(free)


def test_a_save_is_refused_with_the_cause_and_goes_through_once_there_is_room(transactional_db):
    study = Study()
    study.add(chat("one"))
    address, client = f"/api/codings/{study.open('kim', 'one').pk}/edits/", client_for("kim")
    client.raise_request_exception = False
    edit = {"id": str(uuid.uuid4()), "target": "memo", "value": "long " * 10_000, "after": None}
    with no_room():
        refused = client.post(address, {"edits": [edit]}, "application/json")
        assert client.get(address).json()["edits"] == []
    assert (refused.status_code, "disk is full" in refused.json()["detail"]) == (500, True)
    assert client.post(address, {"edits": [edit]}, "application/json").json()["saved"] == [edit["id"]]
    assert Edit.objects.get().value == edit["value"]


@pytest.mark.parametrize(("number", "is_full"), [(errno.ENOSPC, True), (errno.EACCES, False)])
def test_a_page_names_a_full_disk_and_no_other_cause(study, monkeypatch, number, is_full):
    def fail(*_):
        raise OSError(number, "zanzibar")

    monkeypatch.setattr(access, "member_of", fail)
    client = client_for("kim")
    client.raise_request_exception = False
    page = client.get(study.url)
    assert (page.status_code, "disk is full" in page.text, "zanzibar" in page.text) == (500, is_full, False)

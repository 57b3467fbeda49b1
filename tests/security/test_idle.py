import uuid
from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session as LoginSession
from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext

from annotator.actions import jobs
from tests.security.people import is_signed_in, sign_in, with_password
from tests.study import chat, client_for


def wait(minutes):
    LoginSession.objects.update(expire_date=F("expire_date") - timedelta(minutes=minutes))


def test_half_an_hour_of_nothing_signs_out_and_work_puts_that_off(study):
    client = client_for("kim")
    for _ in range(3):
        wait(29)
        assert client.get(study.url).status_code == 200
    wait(31)
    assert not is_signed_in(client)


@pytest.mark.parametrize("header", ["HX-Request", "Turnmark-Background"])
def test_a_page_that_polls_by_itself_keeps_nobody_signed_in(study, header):
    client, job = client_for("ada"), jobs.enqueue(study.project, "agreement", {})
    wait(20)
    assert client.get(f"{study.url}jobs/{job.pk}/", headers={header: "true"}).status_code == 200
    wait(11)
    assert not is_signed_in(client)


def test_a_session_from_before_the_limit_was_lowered_is_brought_down_to_it(study):
    client = client_for("kim")
    wait(-10_000)
    client.get(study.url)
    wait(31)
    assert not is_signed_in(client)


def test_a_save_writes_nothing_but_the_edit_and_once_a_minute_the_session(study):
    study.add(chat("one"))
    coding, client = study.open("kim", "one"), client_for("kim")

    def writes(target):
        value = [{"start": 0, "code": study.code("CQ").pk, "origin": "changed"}]
        edits = [{"id": str(uuid.uuid4()), "target": target, "value": value, "after": None}]
        with CaptureQueriesContext(connection) as queries:
            receipt = client.post(f"/api/codings/{coding.pk}/edits/", {"edits": edits}, "application/json")
        assert receipt.json()["saved"]
        statements = [query["sql"] for query in queries if query["sql"].startswith(("INSERT", "UPDATE"))]
        return [table for table in ("django_session", "auditevent") for sql in statements if table in sql]

    assert writes("0") == []
    wait(2)
    assert writes("1") == ["django_session"]
    assert writes("2") == []


def test_the_cookie_goes_when_the_browser_closes_and_dead_sessions_are_cleared(study):
    client_for("lee")
    wait(31)
    with_password("kim")
    cookie = sign_in("kim").cookies["sessionid"]
    assert (cookie["expires"], cookie["httponly"], cookie["samesite"]) == ("", True, "Lax")
    assert LoginSession.objects.get().pk == cookie.value

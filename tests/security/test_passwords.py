"""What wrong passwords leave behind, and what a signed-in browser alone can do."""

from datetime import timedelta

from axes.models import AccessAttempt
from django.db.models import F
from django.test import Client

from annotator.actions import accounts
from annotator.models import ApiToken
from tests.security.people import PASSWORD, is_signed_in, sign_in, site_admin, with_password
from tests.study import client_for

NEW = "a different river"


def test_nothing_that_was_typed_is_stored_with_a_failure(db):
    with_password("kim")
    change = {"old_password": PASSWORD[:-1], "new_password1": NEW, "new_password2": NEW}
    assert "not your present password" in sign_in("kim").post("/account/", change).text
    Client().post("/login/?next=/search/?words=river", {"username": PASSWORD, "password": "kim"})
    stored = list(AccessAttempt.objects.values())
    assert len(stored) == 2
    assert "river" not in str(stored)


def test_a_lockout_ends_after_ten_minutes_however_often_one_tries(db):
    def wait(minutes):
        AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=minutes))

    with_password("kim")
    for _ in range(10):
        sign_in("kim", "a guess")
    wait(6)
    assert not is_signed_in(sign_in("kim"))
    wait(6)
    assert is_signed_in(sign_in("kim"))


def test_an_unattended_browser_gives_no_token(db):
    client = client_for(with_password("kim").username)
    confirm = client.post("/account/", {"label": "script"}).url
    assert confirm.startswith("/account/confirm/")
    client.post(confirm, {"password": "a guess"})
    assert not ApiToken.objects.exists()
    assert "Copy the token now" in client.post(confirm, {"password": PASSWORD}).text
    assert ApiToken.objects.get().label == "script"


def test_lifting_a_suspension_does_not_sign_old_browsers_in_again(db):
    kim = with_password("kim")
    client, other = sign_in("kim"), client_for("lee")
    for active in (False, True):
        accounts.change_standing(site_admin(), kim, active=active, site_admin=False)
    assert (is_signed_in(client), is_signed_in(other)) == (False, True)

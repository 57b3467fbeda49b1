import pytest
from django.test import Client

from annotator.actions import accounts, resetting
from tests.security.people import (
    PASSWORD,
    is_signed_in,
    logged,
    phone_code,
    set_up_phone,
    sign_in,
    site_admin,
    with_password,
)
from tests.study import client_for, user

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def phone():
    with_password("kim")
    return set_up_phone(sign_in("kim"))


def gets_in(code, password=PASSWORD):
    client = sign_in("kim", password)
    client.post("/login/code/", {"code": code})
    return is_signed_in(client)


def test_the_password_alone_no_longer_signs_in(phone):
    client = sign_in("KIM", next="/account/")
    assert not is_signed_in(client)
    assert client.post("/login/code/", {}).status_code == 200
    assert client.post("/login/code/", {"code": phone_code(phone[0])}).url == "/account/"
    assert is_signed_in(client)
    assert logged("detail", act="signed-in") == ["Password", "Password and a code"]


def test_a_code_works_once_and_only_for_about_a_minute(phone):
    key, _ = phone
    code = phone_code(key)
    assert not gets_in(phone_code(key, seconds_ago=120))
    assert gets_in(f"{code[:3]} {code[3:]}")
    assert not gets_in(code)
    assert logged("person", "detail", act="sign-in-failed") == [("kim", "Wrong code")] * 2


def test_guessing_codes_locks_the_account_in_every_browser(phone):
    assert not any(gets_in(f"guess {n}") for n in range(5))
    assert not gets_in(phone_code(phone[0]))


def test_a_recovery_code_works_once_and_new_ones_replace_the_old(phone):
    _, codes = phone
    client = sign_in("kim")
    client.post("/login/code/", {"code": codes[0]})
    assert not gets_in(codes[0])
    assert codes[1] not in client.get("/account/recovery-codes/").text
    new = client.post("/account/recovery-codes/new/", follow=True).context["unused_codes"]
    assert not gets_in(codes[1])
    assert gets_in(new[0])


def test_a_browser_left_signed_in_cannot_turn_it_off_without_the_password(phone):
    client = client_for("kim")
    asked = client.post("/account/two-factor/off/").url
    assert client.post(asked, {"password": "a guess"}).status_code == 200
    assert accounts.has_two_factor(user("kim"))
    client.post(asked, {"password": PASSWORD})
    client.post("/account/two-factor/off/")
    assert is_signed_in(sign_in("kim"))
    assert logged("detail", act="account") == ["Two-factor login turned on", "Two-factor login turned off"]


def test_signing_in_over_somebody_else_signs_them_out_first(phone):
    client = client_for("lee")
    client.post("/login/", {"username": "kim", "password": PASSWORD})
    assert not is_signed_in(client)
    client.post("/login/code/", {"code": phone_code(phone[0])})
    assert client.get("/account/").context["user"].username == "kim"


@pytest.mark.parametrize("lost_device", [False, True])
def test_a_reset_link_ends_it_only_if_it_was_made_for_a_lost_phone(phone, lost_device):
    token = resetting.give_link(site_admin(), user("kim"), lost_device)
    Client().post(f"/reset/{token}/", dict.fromkeys(["new_password1", "new_password2"], "a different river"))
    assert is_signed_in(sign_in("kim", "a different river")) == lost_device


def test_where_it_is_required_nothing_opens_until_it_is_set_up(settings):
    settings.REQUIRE_TWO_FACTOR = True
    with_password("kim")
    client, other_browser = sign_in("kim"), sign_in("kim")
    assert client.get("/").url == client.post("/account/", {"label": "a"}).url == "/account/two-factor/on/"
    assert client.get("/api/projects/").status_code == 403
    set_up_phone(client)
    assert is_signed_in(client)
    assert other_browser.get("/").url == "/login/?next=/"
    client.post("/account/two-factor/off/")
    assert client.get("/").url == "/account/two-factor/on/"

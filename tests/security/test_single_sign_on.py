"""A real server, signing people in through a provider on loopback."""

from urllib.parse import urlsplit

import pytest
import requests
from allauth.mfa.totp.internal.auth import TOTP
from allauth.socialaccount.models import SocialAccount

from annotator.actions import accounts, resetting
from annotator.models import User
from tests.processes import Server
from tests.security.people import PASSWORD, logged, phone_code, with_password
from tests.security.provider import Provider
from tests.study import Study, client_for, user

NOOR = {"sub": "1001", "preferred_username": "noor", "email": "noor@example.org", "email_verified": True}


@pytest.fixture
def quick_hashes():
    """Not here: the server has to know the hash."""


@pytest.fixture(scope="module")
def provider():
    with Provider() as running:
        yield running


@pytest.fixture(scope="module")
def server(provider, same_database):
    with Server(same_database | provider.env, "--no-workers") as running:
        yield running


@pytest.fixture
def study(transactional_db, server):
    return Study()


@pytest.fixture
def visitor(study, server, provider):
    class Visitor(requests.Session):
        def __init__(self, signed_in_as=None):
            super().__init__()
            if signed_in_as:
                key = client_for(signed_in_as).cookies["sessionid"].value
                self.cookies.set("sessionid", key, domain="127.0.0.1")

        def send_form(self, path, **fields):
            self.get(server.url + path)
            return self.post(server.url + path, fields | {"csrfmiddlewaretoken": self.cookies["csrftoken"]})

        def leave(self, path, claims, **fields):
            """The address at the provider that the button leads to."""
            provider.claims = claims
            return self.send_form(path, sso="", **fields).headers["Refresh"].removeprefix("0; url=")

        def through(self, path, claims, **fields):
            return self.get(self.leave(path, claims, **fields))

        def name(self):
            answer = self.get(f"{server.url}/account/presence/", allow_redirects=False)
            return User.objects.get(key=answer.text).username if answer.status_code == 200 else None

    return Visitor


def invitation(study):
    return f"/join/{accounts.invite(study.project, 'coder')}/"


def connect(visitor, name):
    """In a browser that was signed in a while ago, so the password is asked for again."""
    member = visitor(with_password(name).username)
    asked = urlsplit(member.through("/account/", NOOR).url).path
    assert not SocialAccount.objects.exists()
    return member.send_form(asked, password=PASSWORD)


def test_an_invited_person_joins_with_no_password_and_signs_in_again(study, visitor):
    assert urlsplit(visitor().through(invitation(study), NOOR).url).path == study.url
    assert study.member("noor").role == "coder"
    assert not user("noor").has_usable_password()
    assert not study.project.invitations.exists()
    again = visitor()
    assert again.through("/login/", NOOR, next=f"{study.url}search/").url.endswith("/search/")
    assert again.name() == "noor"
    assert logged("actor", "detail", act="signed-in") == [("noor", "Single sign-on")] * 2
    assert (user("noor").email, SocialAccount.objects.get().extra_data) == ("", {})


def test_being_known_to_the_provider_gives_no_account(study, visitor):
    stranger = visitor()
    assert "No account is connected" in stranger.through("/login/", NOOR).text
    assert stranger.name() is None
    assert User.objects.count() == 4
    assert logged("detail", act="sign-in-failed") == ["No account for this single sign-on"]


def test_the_same_email_address_and_name_do_not_lead_into_an_account(study, visitor):
    User.objects.filter(username="ada").update(email="ada@example.org")
    claims = {"sub": "666", "preferred_username": "Ada", "email": "ada@example.org", "email_verified": True}
    namesake = visitor()
    namesake.through("/login/", claims)
    assert namesake.name() is None
    namesake.through(invitation(study), claims)
    assert namesake.name() == "Ada-2"


def test_an_invitation_that_is_revoked_on_the_way_lets_nobody_in(study, visitor):
    guest = visitor()
    at_provider = guest.leave(invitation(study), NOOR)
    accounts.revoke_invitation(study.project.invitations.get())
    assert "no longer works" in guest.get(at_provider).text
    assert User.objects.count() == 4


def test_a_member_connects_their_account_and_nobody_else_can_take_the_connection(study, visitor):
    assert "Connected" in connect(visitor, "kim").text
    assert "belongs to another account" in visitor("lee").through("/account/", NOOR).text
    returning = visitor()
    returning.through("/login/", NOOR)
    assert returning.name() == "kim"


def test_a_password_reset_undoes_a_connection_that_an_intruder_made(study, visitor):
    connect(visitor, "kim")
    assert SocialAccount.objects.exists()
    link = f"/reset/{resetting.give_link(None, user('kim'))}/"
    visitor().send_form(link, new_password1="a different river", new_password2="a different river")
    assert "No account is connected" in visitor().through("/login/", NOOR).text


def test_two_factor_login_and_suspension_hold_for_single_sign_on_too(study, visitor):
    visitor().through(invitation(study), NOOR)
    key = "JBSWY3DPEHPK3PXP" * 2
    TOTP.activate(user("noor"), key)
    noor = visitor()
    noor.through("/login/", NOOR)
    assert noor.name() is None
    noor.send_form("/login/code/", code=phone_code(key))
    assert noor.name() == "noor"
    accounts.change_standing(user("ada"), user("noor"), active=False, site_admin=False)
    assert noor.name() is None
    assert "suspended" in visitor().through("/login/", NOOR).text


def test_somebody_with_no_password_can_set_up_two_factor_login_but_not_disconnect(study, visitor, server):
    visitor().through(invitation(study), NOOR)
    later = visitor("noor")
    assert "Scan this" in later.get(f"{server.url}/account/two-factor/on/").text
    assert "only way in" in later.send_form("/account/sso/disconnect/").text


@pytest.mark.parametrize("flaw", [{"aud": "another client"}, {"iss": "another issuer"}, {"exp": 1}])
def test_a_token_that_is_not_for_us_now_is_refused(study, visitor, flaw):
    guest = visitor()
    assert "not completed" in guest.through(invitation(study), NOOR | flaw).text
    assert User.objects.count() == 4


def test_the_answer_works_only_in_the_browser_that_asked(study, visitor):
    at_provider = visitor().leave(invitation(study), NOOR)
    assert "not completed" in visitor().get(at_provider).text
    assert User.objects.count() == 4


def test_declining_or_a_provider_that_is_down_leads_back_with_a_message(
    study, visitor, provider, monkeypatch
):
    assert "not completed" in visitor().through("/login/", None).text
    monkeypatch.setattr(provider, "down", True)
    assert "St Elsewhere cannot be reached" in visitor().send_form("/login/", sso="").text

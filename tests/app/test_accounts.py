from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from annotator.actions import accounts, projects, team
from annotator.models import ApiToken, Invitation, User
from modelsvc.errors import UserError
from tests.security.people import sign_in, with_password
from tests.study import chat, client_for, user

PASSWORD = "a long walk by the river"


@pytest.fixture(autouse=True)
def quick_hashes(settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]


def sign_up(token, name):
    client = Client()
    return client, client.post(
        f"/join/{token}/", {"username": name, "password1": PASSWORD, "password2": PASSWORD}
    )


def test_the_first_admin_gets_every_project_and_the_link_works_once(db):
    project = projects.create_project(None, "From the command line")
    earlier, token = accounts.invite_first_admin(), accounts.invite_first_admin()
    assert sign_up(earlier, "early")[1].status_code == 404
    client, _ = sign_up(token, "ada")
    assert client.get(f"/projects/{project.pk}/team/").status_code == 200
    assert sign_up(token, "late")[1].status_code == 404
    assert accounts.invite_first_admin() is None
    assert projects.create_project(None, "Later").members.get().user == user("ada")


def test_an_invitation_gives_its_role_to_one_person(study):
    token = accounts.invite(study.project, "reviewer")
    assert token not in Invitation.objects.get().digest
    sign_up(token, "noor")
    assert study.member("noor").role == "reviewer"
    assert not user("noor").is_superuser
    assert sign_up(token, "second")[1].status_code == 404


def test_a_mistake_in_the_form_does_not_use_up_the_link(study):
    token = accounts.invite(study.project, "coder")
    assert b"already exists" in sign_up(token, "KIM")[1].content
    assert sign_up(token, "noor")[1].status_code == 302


def test_an_expired_link_lets_nobody_in(study):
    token = accounts.invite(study.project, "coder")
    Invitation.objects.update(expires=timezone.now() - timedelta(seconds=1))
    assert sign_up(token, "noor")[1].status_code == 404
    assert not User.objects.filter(username="noor").exists()


def test_an_admin_who_follows_a_coders_link_stays_admin(study):
    client_for("ada").post(f"/join/{accounts.invite(study.project, 'coder')}/")
    assert study.member("ada").role == "admin"


def test_taking_an_imported_coders_name_does_not_take_their_work(study):
    study.add(chat("one", coders=["noor"]))
    client, _ = sign_up(accounts.invite(study.project, "coder"), "noor")
    assert client.get(f"/api/codings/{study.session('one').codings.get().pk}/").status_code == 404
    assert study.project.members.get(user=user("noor")).name == "noor (2)"


def test_a_project_keeps_an_admin(study):
    with pytest.raises(UserError, match="needs an admin"):
        team.change_member(study.member("ada"), "coder", active=True)
    assert study.member("ada").is_admin


def test_signing_in_ignores_the_case_of_the_name_and_locks_after_many_failures(study):
    sign_up(accounts.invite(study.project, "coder"), "noor")
    assert Client().post("/login/", {"username": "Noor", "password": PASSWORD}).status_code == 302
    for _ in range(10):
        Client().post("/login/", {"username": "noor", "password": "a guess"})
    assert Client().post("/login/", {"username": "noor", "password": PASSWORD}).status_code == 429


def test_a_token_acts_as_its_user_until_it_expires_or_is_revoked(study):
    client = sign_in(with_password("kim").username)
    token = client.post("/account/", {"label": "script"}).context["new_token"]
    script = Client(headers={"Authorization": f"Bearer {token}"})
    assert [project["role"] for project in script.get("/api/projects/").json()] == ["coder"]
    ApiToken.objects.update(expires=timezone.now())
    assert script.get("/api/projects/").status_code == 401
    ApiToken.objects.update(expires=timezone.now() + timedelta(days=1))
    client.post(f"/account/tokens/{ApiToken.objects.get().pk}/revoke/")
    assert script.get("/api/projects/").status_code == 401

from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.test import Client
from django.utils import timezone

from annotator.actions import accounts, projects, resetting, team
from annotator.models import Invitation, ResetLink
from modelsvc.errors import UserError
from tests.security.people import PASSWORD, is_signed_in, sign_in, site_admin, with_password
from tests.study import chat, client_for, user

NEW = "a different river"


def link_from(study, giver, name):
    response = client_for(giver).post(f"{study.url}team/{study.member(name).pk}/reset/")
    return response.context["reset_link"] if response.status_code == 200 else None


def works(link, password=NEW):
    return Client().post(link, {"new_password1": password, "new_password2": password}).status_code == 302


def test_an_admins_link_sets_a_password_once_and_closes_every_other_way_in(study):
    script = Client(headers={"Authorization": f"Bearer {accounts.issue_token(with_password('kim'), 'a')}"})
    browser = sign_in("kim")
    link = link_from(study, "ada", "kim")
    assert link.split("/")[-2] not in str(list(ResetLink.objects.values()))
    assert is_signed_in(browser)
    assert not works(link, "password")
    assert works(link)
    assert not works(link, "yet another river")
    assert not any(map(is_signed_in, [browser, script, sign_in("kim", PASSWORD)]))
    assert is_signed_in(sign_in("kim", NEW))


def test_the_page_that_shows_a_link_still_invites(study):
    shown = client_for("ada").post(f"{study.url}team/{study.member('kim').pk}/reset/")
    assert f'action="{study.url}team/"' in shown.text


def test_a_link_dies_when_it_is_replaced_revoked_or_a_day_old(study):
    replaced, revoked = link_from(study, "ada", "kim"), link_from(study, "ada", "kim")
    assert not works(replaced)
    client_for("ada").post(f"{study.url}team/{study.member('kim').pk}/reset/", {"revoke": ""})
    assert not works(revoked)
    old = link_from(study, "ada", "kim")
    ResetLink.objects.update(expires=ResetLink.objects.get().expires - timedelta(hours=24))
    assert not works(old)


def test_a_reset_lifts_the_lock_that_forgetting_the_password_caused(study):
    for _ in range(10):
        sign_in("kim", "a guess")
    assert works(link_from(study, "ada", "kim"))
    assert is_signed_in(sign_in("kim", NEW))


@pytest.mark.parametrize("active", [True, False])
def test_an_admin_cannot_reset_their_way_into_another_project(study, active):
    earlier = link_from(study, "ada", "kim")
    elsewhere = projects.create_project(user("outsider"), "Elsewhere")
    team.add_member(elsewhere, user("ada"), "reviewer")
    team.change_member(team.add_member(elsewhere, user("kim"), "coder"), "coder", active)
    assert link_from(study, "ada", "kim") is None
    assert not works(earlier)
    site_admin()
    given = client_for("root").post(f"/site/people/{user('kim').pk}/reset/")
    assert works(given.context["reset_link"])


def test_a_projects_admin_cannot_reset_a_site_admin_a_second_factor_or_single_sign_on(study):
    site_admin("rex")
    lee = user("lee")
    lee.set_unusable_password()
    lee.save()
    assert [link_from(study, "ada", name) for name in ("rex", "lee", "ada")] == [None] * 3
    with pytest.raises(UserError, match="Only a site admin"):
        resetting.give_link(user("ada"), user("kim"), ends_two_factor=True)


@pytest.mark.parametrize("runs_the_site", [False, True])
def test_an_admin_who_codes_cannot_reset_their_way_to_work_that_they_are_blind_to(study, runs_the_site):
    if runs_the_site:
        site_admin("ada")
    study.add(chat("one"))
    study.open("kim", "one")
    earlier = link_from(study, "ada", "kim")
    own = study.open("ada", "one")
    assert not works(earlier)
    assert [link_from(study, "ada", name) for name in ("kim", "rex")] == [None, None]
    assert link_from(study, "ada", "lee")
    study.submit(own)
    assert works(link_from(study, "ada", "kim"))


def test_the_links_that_an_admin_gave_die_with_their_role(study):
    team.change_member(study.member("rex"), "admin", active=True)
    reset = link_from(study, "rex", "kim")
    client_for("rex").post(f"{study.url}team/", {"role": "admin"})
    client_for("rex").post(f"{study.api}invitations/", {"role": "admin"})
    client_for("ada").post(f"{study.url}team/", {"role": "coder"})
    team.change_member(study.member("rex"), "reviewer", active=True)
    assert not works(reset)
    assert Invitation.objects.get().given_by == user("ada")


def test_an_admin_revokes_an_invitation_in_the_browser(study):
    ada = client_for("ada")
    link = ada.post(f"{study.url}team/", {"role": "coder"}).context["link"]
    ada.post(f"{study.url}team/invitations/{Invitation.objects.get(expires__gt=timezone.now()).pk}/revoke/")
    assert Client().get(link).status_code == 404


def test_suspending_an_account_ends_its_session_and_tokens(study):
    site_admin()
    script = Client(headers={"Authorization": f"Bearer {accounts.issue_token(with_password('kim'), 'a')}"})
    browser, root = sign_in("kim"), client_for("root")
    root.post(f"/site/people/{user('kim').pk}/", {})
    assert not any(map(is_signed_in, [browser, script, sign_in("kim")]))
    root.post(f"/site/people/{user('kim').pk}/", {"active": "on"})
    assert is_signed_in(sign_in("kim"))
    assert not is_signed_in(script)
    root.post(f"/site/people/{user('root').pk}/", {})
    assert user("root").is_superuser


def test_the_operator_can_reset_anybody(study):
    site_admin("ada")
    call_command("reset-link", "ADA", stdout=(printed := StringIO()), stderr=StringIO())
    assert works(printed.getvalue().strip())
    with pytest.raises(CommandError, match="Nobody signs in as"):
        call_command("reset-link", "nobody")


def test_changing_ones_password_signs_out_other_browsers_and_allows_few_guesses(study):
    def change(old):
        return here.post("/account/", {"old_password": old, "new_password1": NEW, "new_password2": NEW})

    with_password("kim")
    here, there = sign_in("kim"), sign_in("kim")
    assert change(PASSWORD).status_code == 302
    assert (is_signed_in(here), is_signed_in(there)) == (True, False)
    assert [change("a guess").status_code for _ in range(10)][-2:] == [200, 429]

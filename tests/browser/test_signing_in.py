from datetime import timedelta

from django.contrib.sessions.models import Session as Login
from django.utils import timezone
from playwright.sync_api import expect

from annotator.actions import accounts
from tests.browser import axe
from tests.browser.editor.driver import Editor, interview
from tests.processes import Server
from tests.security.people import PASSWORD, phone_code, site_admin, with_password
from tests.security.provider import Provider


def sign_in(page, name, password=PASSWORD):
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password").fill(password)
    page.keyboard.press("Enter")


def a_minute_passes(page):
    with page.expect_response("**/presence/"):
        page.clock.fast_forward(60_000)


def test_an_idle_editor_leaves_the_screen_and_its_unsent_edit_is_saved_after_signing_in(study, page_for):
    study.add(interview())
    accounts.finish_tour(with_password("kim"))
    page = page_for("kim")
    page.clock.install()
    editor = Editor(page, study.open("kim", "first")).open()
    soon = timezone.now() + timedelta(minutes=5)

    Login.objects.update(expire_date=soon)
    a_minute_passes(page)
    assert Login.objects.get().expire_date == soon
    # Reading is being there.
    page.mouse.move(300, 300)
    a_minute_passes(page)
    assert Login.objects.get().expire_date > soon

    Login.objects.update(expire_date=timezone.now())
    editor.press("q")
    editor.says("signed-out")
    page.clock.fast_forward(60_000)
    page.wait_for_url("**/login/**")
    assert not editor.coding.edits.exists()
    sign_in(page, "kim")
    editor.ready().agrees_with_server()
    assert editor.shown("code")[0] == "CQ"
    assert editor.coding.edits.count() == 1


@axe.installed
def test_joining_by_single_sign_on_where_two_factor_login_is_required(study, same_database, new_page):
    with Provider() as provider:
        env = same_database | provider.env | {"TURNMARK_REQUIRE_TWO_FACTOR": "yes"}
        with Server(env, "--no-workers") as server:
            provider.claims = {"sub": "1001", "name": "Noor Haddad"}
            page = new_page(server.url)
            page.goto(f"/join/{accounts.invite(study.project, 'coder')}/")
            page.get_by_role("button", name="Join through St Elsewhere").click()
            key = page.locator("#key").inner_text()
            assert not axe.findings(page)
            page.get_by_label("Code", exact=True).fill(phone_code(key))
            page.keyboard.press("Enter")
            spare = page.locator(".codes li").first.inner_text()
            assert not axe.findings(page)

            page.get_by_role("button", name="Sign out").click()
            page.get_by_role("button", name="Sign in through St Elsewhere").click()
            page.get_by_label("Code", exact=True).fill(spare)
            assert not axe.findings(page)
            page.keyboard.press("Enter")
            expect(page.get_by_role("link", name="Noor.Haddad")).to_be_visible()
            expect(page.get_by_role("rowheader", name="Study")).to_be_visible()


@axe.installed
def test_a_site_admin_gives_a_link_that_sets_a_forgotten_password(study, server, page_for, new_page):
    site_admin("ada")
    admin = page_for("ada")
    admin.goto("/site/people/")
    admin.get_by_role("row", name="kim").get_by_role("button", name="Reset link").click()
    link = admin.get_by_label("Reset link").input_value()
    assert not axe.findings(admin)

    page = new_page(server.url)
    page.goto(link)
    assert not axe.findings(page)
    for box in page.locator("[type=password]").all():
        box.fill(PASSWORD)
    page.keyboard.press("Enter")
    sign_in(page, "kim")
    expect(page.get_by_role("rowheader", name="Study")).to_be_visible()
    admin.get_by_role("link", name="Audit log").click()
    expect(admin.get_by_text("Password reset by a link")).to_be_visible()

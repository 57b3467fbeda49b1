"""Every route, walked by every kind of visitor."""

import itertools
from http.cookies import SimpleCookie
from types import SimpleNamespace

import pytest
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

from annotator.actions import adjudicating, projects, team
from annotator.models import AuditEvent, Invitation, Job, User
from annotator.views import unblinding
from tests.routes import accounts as account_routes
from tests.routes import backups, coding, learning, operations
from tests.study import chat, client_for, run_jobs, user

AREAS = [account_routes, backups, coding, learning, operations]
# "owner" is kim, whose coding and token the routes name. "root" runs the site and is in no project.
LET_IN = {
    "anyone": {"stranger", "root", "outsider", "gone", "kim", "lee", "rex", "ada"},
    "signed in": {"root", "outsider", "gone", "kim", "lee", "rex", "ada"},
    "site admin": {"root"},
    "an admin anywhere": {"root", "outsider", "ada"},
    "owner": {"kim"},
    "owner or reviewer": {"kim", "rex", "ada"},
    "coder": {"kim", "lee", "rex", "ada"},
    "reviewer": {"rex", "ada"},
    "admin": {"ada"},
}
EXPECTED = {name: least for area in AREAS for least, names in area.LEAST.items() for name in names.split()}
# Where a POST needs more than a GET.
LEAST_TO_POST = {name: least for area in AREAS for name, least in getattr(area, "LEAST_TO_POST", {}).items()}
# These find nothing to give even to an admin, until there is a result or a form names a row.
EMPTY_HANDED = {name for area in AREAS for name in getattr(area, "EMPTY_HANDED", "").split()}


def routes(patterns=None, arguments=()):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        own = (*arguments, *pattern.pattern.converters)
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, own)
        else:
            yield pattern.name, own


@pytest.fixture
def place(study):
    """One of everything that a URL can name."""
    study.add(chat("one"))
    team.change_member(team.add_member(study.project, user("gone"), "admin"), "admin", active=False)
    elsewhere = projects.create_project(user("outsider"), "Elsewhere")
    User.objects.filter(pk=user("root").pk).update(is_superuser=True)
    arguments = {key: value for area in AREAS for key, value in area.arguments(study).items()}
    return SimpleNamespace(arguments=arguments, elsewhere=elsewhere)


def visit(client, method, url):
    """The response, with whatever the visit changed put back."""
    with transaction.atomic():
        response = getattr(client, method)(url)
        transaction.set_rollback(True)
    return response


def turned_away(response):
    to_sign_in = response.status_code == 302 and response.url.startswith("/login/?next=")
    return to_sign_in or response.status_code in (401, 403, 404)


def test_every_route_has_an_expectation():
    assert {name for name, _ in routes()} == set(EXPECTED)


@pytest.mark.parametrize("visitor", sorted(LET_IN["anyone"]))
def test_each_visitor_gets_in_exactly_where_their_role_allows(place, visitor):
    wrong, client = [], Client()
    cookies = {} if visitor == "stranger" else {"sessionid": client_for(visitor).cookies["sessionid"].value}
    for name, needed in routes():
        url = reverse(name, kwargs={key: place.arguments[key] for key in needed})
        for method in ("get", "post"):
            # Signing out is one of the routes.
            client.cookies = SimpleCookie(cookies)
            response = visit(client, method, url)
            least = LEAST_TO_POST.get(name, EXPECTED[name]) if method == "post" else EXPECTED[name]
            allowed = visitor in LET_IN[least]
            if response.status_code == 405 or (allowed and name in EMPTY_HANDED):
                continue
            if turned_away(response) == allowed or response.status_code >= 500:
                wrong.append((name, method, response.status_code))
    assert not wrong


def test_an_admin_cannot_reach_another_projects_rows_through_their_own(place):
    client, reached = client_for("outsider"), []
    arguments = place.arguments | {"project_id": place.elsewhere.pk}
    for name, needed in routes():
        if "project_id" in needed and sum(key.endswith("_id") for key in needed) > 1:
            url = reverse(name, kwargs={key: arguments[key] for key in needed})
            statuses = {visit(client, method, url).status_code for method in ("get", "post", "delete")}
            reached += [name] * (not statuses <= {404, 405})
    assert not reached


def test_pages_are_never_cached_and_allow_no_inline_script(study):
    response = client_for("kim").get(study.url)
    assert response["Cache-Control"] == "no-store"
    assert "default-src 'self'" in response["Content-Security-Policy"]
    assert "unsafe" not in response["Content-Security-Policy"]


def test_a_form_or_api_call_without_its_csrf_token_is_refused(study):
    client = Client(enforce_csrf_checks=True)
    client.cookies = client_for("ada").cookies
    assert client.post(f"{study.url}team/", {"role": "admin"}).status_code == 403
    assert client.post(f"{study.api}invitations/").status_code == 403
    assert not Invitation.objects.exists()


def test_no_route_shows_a_conversation_without_a_line_in_the_audit_log(place, study):
    for name in ("kim", "lee"):
        coding = study.open(name, "one")
        study.recode(coding, 1, {"kim": "OQ", "lee": "CQ"}[name])
        study.submit(coding)
    run_jobs()
    client, shown, unrecorded = Client(), set(), set()
    cookies = {"sessionid": client_for("ada").cookies["sessionid"].value}
    asked = {"words": "cook", "stand_in": "[food]", "format": "jsonl", "what": "all"}
    for name, needed in routes():
        url = reverse(name, kwargs={key: place.arguments[key] for key in needed})
        for method, fields in itertools.product((client.get, client.post), ({}, asked)):
            client.cookies = SimpleCookie(cookies)
            with transaction.atomic():
                AuditEvent.objects.all().delete()
                if b"Takeaways" in method(url, fields).getvalue():
                    shown.add(name)
                    if not AuditEvent.objects.filter(actor="ada", project=study.project).exists():
                        unrecorded.add(name)
                transaction.set_rollback(True)
    assert shown > {"session", "editor", "api-coding", "search", "privacy", "export-file"}
    assert not unrecorded


def test_no_route_shows_a_reviewer_codes_without_their_independence_ending(place, study):
    """A page shows codes if it names one more often once a coder has given it."""
    client = Client()
    cookies = {"sessionid": client_for("ada").cookies["sessionid"].value}
    asked = {"words": "cook", "stand_in": "[food]", "format": "jsonl", "what": "all"}

    @transaction.atomic
    def mentions_after_coding(label):
        for name in ("kim", "lee"):
            coding = study.open(name, "one")
            study.recode(coding, 1, label, note=label)
            study.submit(coding)
        study.submit(adjudicating.open_next(study.member("rex")))
        Job.objects.exclude(kind__in=("agreement", "analysis")).filter(state="queued").update(state="done")
        run_jobs()
        found = {}
        for name, needed in routes():
            url = reverse(name, kwargs={key: place.arguments[key] for key in needed})
            for method, fields in (("get", {}), ("get", asked), ("post", asked)):
                client.cookies = SimpleCookie(cookies)
                with transaction.atomic():
                    mentions = getattr(client, method)(url, fields).getvalue().count(b"Zanzibar")
                    found[name, method, bool(fields)] = mentions, study.member("ada").unblindings.exists()
                    transaction.set_rollback(True)
        transaction.set_rollback(True)
        return found

    study.project.codes.filter(code="D+").update(code="Zanzibar")
    before, after = mentions_after_coding("R+"), mentions_after_coding("Zanzibar")
    shown = {visit: recorded for visit, (mentions, recorded) in after.items() if mentions > before[visit][0]}
    assert {name for name, *_ in shown} > {"editor", "search", "session-report", "api-analysis", "api-export"}
    assert [visit for visit, recorded in shown.items() if not recorded] == []
    assert set(EXPECTED) >= unblinding.SHOW_CODES

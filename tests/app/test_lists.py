"""Every list pages, sorts and filters in the same way."""

import html
import re

import pytest
from django.urls import reverse

from annotator.actions import assigning, jobs, projects, qualifying
from annotator.models import Job, ModelVersion, TrainedModel, User
from annotator.views import listing
from tests.study import chat, client_for, run_jobs, user

NAMES = ["b", "C", "a", "d"]
LISTS = ["sessions/", "adjudication/", "codebook/", "team/", "dashboard/", "audit/", "analysis/"]


@pytest.fixture
def ada(study, monkeypatch):
    monkeypatch.setattr(listing, "PAGE_SIZE", 3)
    study.add(*(chat(name, ["x", "y"]) for name in NAMES))
    return client_for("ada")


def names(client, url, **asked):
    return [row.name for row in client.get(url, asked).context["shown"]]


@pytest.mark.parametrize("path", ["sessions/", "adjudication/"])
def test_sessions_are_filtered_then_sorted_then_paged(study, ada, path):
    url = study.url + path
    assert names(ada, url) == ["b", "C", "a"]
    assert names(ada, url, order="name") + names(ada, url, order="name", page=2) == ["a", "b", "C", "d"]
    assert names(ada, url, order="-name", page=99) == ["a"]
    assert names(ada, url, name="c", order="nonsense", page="x") == ["C"]
    for asked in ({"name": "z"}, {"name": "\0"}):
        assert "Nothing matches" in ada.get(url, asked).text


@pytest.mark.parametrize("path", LISTS)
def test_every_heading_sorts_both_ways_and_loses_no_row(study, ada, path):
    study.add(*(chat(f"final {n}", ["x"]) for n in range(4)))
    run_jobs()
    page = ada.get(study.url + path)
    orders = re.findall(r'class="sorts[^>]*><a href="[^?]*\?order=([^"#]+)', page.text)
    assert orders
    for order in orders:
        for asked, direction in ((order, "ascending"), (f"-{order}", "descending")):
            again = ada.get(study.url + path + "?order=" + html.unescape(asked))
            assert f'aria-sort="{direction}"' in again.text
            assert again.context["shown"].paginator.count == page.context["shown"].paginator.count


def test_reviewers_find_a_coders_sessions_and_assigning_keeps_the_place_in_the_list(study, ada):
    study.add(chat("new"), chat("other"))
    url, kim = f"{study.url}sessions/", study.member("kim")
    sent = {"session": study.session("new").pk, "coder": kim.pk}
    assert ada.post(f"{study.url}assignments/?order=name&page=2", sent).url == f"{url}?order=name&page=2"
    assert names(ada, url, coder=kim.pk) == ["new"]

    assigning.assign(study.member("lee"), study.project.sessions.filter(name="other"))
    # A coder cannot ask who has what.
    assert client_for("lee").get(url, {"coder": kim.pk}).context["shown"].paginator.count == 6


def test_codes_are_found_by_meaning_and_speaker_and_those_without_a_key_sort_last(study, ada):
    def codes(**asked):
        return [row.code for row in ada.get(f"{study.url}codebook/", asked).context["shown"]]

    assert study.code("OQ") in codes(words="QUESTION open")
    assert study.code("OQ") not in codes(words="question open", role="client")
    study.project.codes.exclude(code="CR").update(key="")
    study.project.codes.filter(code="CR").update(key="r")
    assert codes(order="key")[0] == codes(order="-key")[0] == study.code("CR")


def test_a_filter_keeps_the_order_and_the_choice_of_proposals(study, ada):
    study.add(chat("first", ["x"]), chat("second", ["x"]))
    run_jobs()
    page = ada.get(f"{study.url}analysis/", {"name": "SEC", "order": "-_codes", "proposals": 1, "page": 1})
    assert [row["name"] for row in page.context["rows"]] == ["second"]
    assert re.findall(r'type="hidden" name="(order|proposals|page)"', page.text) == ["order", "proposals"]


def test_the_team_still_sorts_beneath_a_new_reset_link(study, ada):
    page = ada.post(f"{study.url}team/{study.member('kim').pk}/reset/")
    assert f'href="{study.url}team/?order=name"' in page.text


def test_a_site_admin_finds_and_sorts_accounts(study):
    User.objects.filter(username="ada").update(is_superuser=True)
    for asked, expected in (({"name": "E", "order": "-name"}, ["rex", "lee"]), ({"order": "-seen"}, ["ada"])):
        shown = client_for("ada").get("/site/people/", asked).context["shown"]
        assert [each.username for each in shown][: len(expected)] == expected


def shown(client, url, **asked):
    return list(client.get(url, asked).context["shown"])


def test_projects_and_the_training_set_sort(study, ada):
    projects.create_project(user("ada"), "another")
    for order, expected in (("", ["another", "Study"]), ("-sessions", ["Study", "another"])):
        assert [row.project.name for row in shown(ada, reverse("projects"), order=order)] == expected
    study.add(chat("first", ["y"]), chat("second", ["x"]))
    for name in ("first", "second"):
        qualifying.add_to_training_set(study.session(name))
    for order in ("-name", "reference"):
        assert names(ada, reverse("practice", args=[study.project.pk]), order=order) == ["second", "first"]


def test_the_dashboard_finds_a_coder(study, ada):
    assert [pace.member.name for pace in shown(ada, f"{study.url}dashboard/", name="LE")] == ["lee"]
    assert "No coders yet" not in ada.get(f"{study.url}dashboard/", {"name": "nobody"}).text


def test_versions_are_found_by_method_and_those_without_a_score_sort_last(study, ada):
    for number, (title, accuracy) in enumerate([("BiLSTM", 0.5), ("Linear", None), ("BiLSTM", 0.25)], 1):
        tagger = TrainedModel.objects.create(
            project=study.project,
            title=title,
            settings={},
            seed=0,
            folder=f"models/{number}",
            scores={"codes": {"accuracy": accuracy}},
        )
        ModelVersion.objects.create(project=study.project, number=number, tagger=tagger)
    for asked, expected in (({"order": "accuracy"}, [3, 1, 2]), ({"method": "lstm"}, [3, 1])):
        assert [version.number for version in shown(ada, f"{study.url}models/", **asked)] == expected


def test_failed_jobs_are_narrowed_to_a_kind_or_to_those_that_still_stand(study, ada):
    User.objects.filter(username="ada").update(is_superuser=True)
    made = [jobs.enqueue(study.project, kind, {}).pk for kind in ("train", "train", "review")]
    Job.objects.filter(pk__in=made).update(state=Job.State.FAILED)
    for asked, expected in (({"kind": "train"}, made[:2]), ({"standing": "on"}, made[1:])):
        assert sorted(job.pk for job in shown(ada, reverse("workers"), **asked)) == expected

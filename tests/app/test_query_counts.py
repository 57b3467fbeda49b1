"""A page asks the database no more often in a larger study."""

from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from annotator.actions import analysing, assigning, team
from annotator.models import Disagreement, Job, Snapshot
from tests.study import chat, client_for, run_jobs, session, user
from tests.test_access import routes

QUERIES = {
    "search": {"words": "cook"},
    "api-search": {"words": "cook"},
    "sessions": {"order": "-coders"},
    "sequence-examples": {"first": "OQ", "then": "D+", "by": "codes"},
}


def grow(study, batch, count):
    """More of everything that a page lists: people, sessions, drafts, assignments and results."""
    coders = [f"coder {batch}{n}" for n in range(count)]
    for name in coders:
        team.add_member(study.project, user(name), "coder")
        coded = {"once": [name], "twice": [name, "lee"], "begun": [], "given": [], "free": []}
        study.add(*(chat(f"{state} by {name}", by) | {"meta": {"arm": name}} for state, by in coded.items()))
        study.recode(study.open("kim", f"begun by {name}"), 0, "OQ")
        assigning.assign(study.member(name), study.project.sessions.filter(name=f"given by {name}"))
    doubt = {"coded": study.code("OQ"), "proposed": study.code("CQ"), "chance": 0.9}
    Disagreement.objects.bulk_create(
        Disagreement(snapshot=snapshot, revision=0, message=0, start=0, end=7, **doubt)
        for snapshot in Snapshot.objects.filter(disagreements=None)
    )
    analysing.refresh(study.project)
    Job.objects.filter(kind="propose").delete()
    run_jobs()


def counts(study):
    found = {}
    for who in ("ada", "kim"):
        client = client_for(who)
        for route, parameters in routes():
            if set(parameters) <= {"project_id"} and route != "api-schema":
                url = reverse(route, args=[study.project.pk] * len(parameters))
                with CaptureQueriesContext(connection) as queries:
                    response = client.get(url, QUERIES.get(route))
                if response.status_code == 200:
                    found[who, route] = len(queries)
    return found


def test_no_page_makes_more_queries_for_a_larger_study(study):
    grow(study, "a", 2)
    small = counts(study)
    grow(study, "b", 10)
    large = counts(study)
    assert {page: (count, large[page]) for page, count in small.items() if large[page] > count} == {}
    listed = {"project", "sessions", "search", "dashboard", "analysis", "review", "team", "api-sessions"}
    assert {route for who, route in small if who == "ada"} >= listed


def test_hits_that_lie_far_apart_take_no_more_queries(study):
    """The database finds every session here, but only every fifth has what is asked for."""

    def add(batch, number):
        apart = [("Coach", "Red.", "OQ"), ("Coach", "Green.", "CR")]
        for coder, code in (("kim", "OQ"), ("lee", "CR")):
            turns = [*[apart] * 4, [("Coach", "Red green.", code)]]
            study.add(*(session(f"{batch}{n}", *turns[n % 5], coders=[coder]) for n in range(number)))
        Job.objects.exclude(kind="agreement").delete()
        run_jobs()

    def count(path):
        client = client_for("rex")
        client.get(study.url + path)
        with CaptureQueriesContext(connection) as queries:
            assert "Red" in client.get(study.url + path).text
        return len(queries)

    paths = ["search/?words=red+green", f"agreement/codes/{study.code('OQ').pk}/{study.code('CR').pk}/"]
    add("a", 5)
    small = list(map(count, paths))
    add("b", 100)
    assert list(map(count, paths)) == small

"""Whatever a pool holds, a reader gets the pairs of exactly the sessions that they may use."""

import random
from collections import Counter

from django.db import connection
from django.db.models import Q
from django.test.utils import CaptureQueriesContext

from annotator.actions import codebook, redacting
from annotator.queries.analysis import Selection
from annotator.queries.sequences import Choice, Examples, sums_of
from modelsvc.analysis.chains import DIRECTIONS, pairs
from modelsvc.analysis.pooling import Part, add, transitions
from tests.analysis.made_up import visit
from tests.study import run_jobs


def visits(prefix, number):
    chance = random.Random(prefix)
    for n in range(number):
        turns = (
            f"{chance.choice(['OQ', 'CQ', 'SR'])} {chance.choice(['FN', 'D+'])}" for _ in range(n % 4 + 1)
        )
        made = visit(f"{prefix}{n}", " ".join(turns))
        if n % 3 == 2:
            made["codings"][0] |= {"coder": "a model", "kind": "proposal"}
        yield made


def check(study, sessions):
    """Against counting each stored chain afresh."""
    selection = Selection(study.project, True, study.member("rex"))
    chains = selection.stored("chain").values()
    assert len(chains) == sessions
    for lag, direction in zip((1, 1, 3, 2, 7), DIRECTIONS, strict=True):
        found = [(c["codes"][a], c["codes"][b]) for c in chains for a, b in pairs(c, lag, direction)]
        sums = sums_of(selection, Choice(lag, direction, {}))
        assert Counter({cell: own.observed for cell, own in sums.items()}) == Counter(found)
        for choice in (
            Choice(lag, direction, groups) for groups in ({}, selection.codes.scheme.sequence_groups)
        ):
            add(afresh := {}, chains, Part(lag, {choice.by: choice.groups}))
            assert sums_of(selection, choice) == transitions([afresh], direction, choice.by)


def test_the_counts_are_exact_before_and_after_each_job(study):
    def changed(before, after):
        check(study, before)
        run_jobs()
        check(study, after)

    study.add(*visits("s", 12))
    changed(0, 12)
    study.open("rex", "s1")
    changed(11, 11)
    study.project.sessions.update(in_sample=Q(name__in=["s0", "s2", "s5", "s9"]))
    check(study, 11)
    study.add(*visits("t", 2))
    changed(11, 13)
    for coder, name, after in (("kim", "s3", 13), ("lee", "s2", 13), ("lee", "s4", 12)):
        coding = study.open(coder, name)
        for message in range(study.session(name).message_count):
            study.recode(coding, message, ("CR", "R+")[message % 2])
        study.submit(coding)
        changed(12, after)
    study.session("s6").delete()
    changed(11, 11)
    redacting.erase(study.project, study.project.sessions.filter(name="s7"))
    pooled = {pk for pool in study.project.pools.all() for pk in pool.results}
    assert pooled == set(Selection(study.project, True).used.values())
    changed(10, 10)
    codebook.merge_code(study.code("CQ"), study.code("OQ"))
    changed(0, 10)


def test_a_current_pool_spares_reading_the_chains(study):
    study.add(*visits("s", 6))
    run_jobs()
    selection = Selection(study.project, True)
    with CaptureQueriesContext(connection) as queries:
        assert sums_of(selection, Choice(3, "all", {}))
    assert len(queries) == 1


def test_examples_follow_reply_links_and_read_the_same_from_either_end(study):
    linked = visit("linked", "OQ FN CQ D+")
    linked["codings"][0]["segments"][3]["reply_to"] = [0, 0]
    study.add(visit("first", "OQ D+ " * 3), visit("none", "CQ D+"), linked, visit("last", "OQ D+ " * 2))
    run_jobs()
    examples = Examples(Selection(study.project, False), Choice(1, "provider-client", {}), ("OQ", "D+"))
    one_by_one = [(each.session.name, each.message) for n in range(6) for each in examples[n : n + 1]]
    assert one_by_one == [("first", 0), ("first", 2), ("first", 4), ("linked", 0), ("last", 0), ("last", 2)]
    assert [(each.session.name, each.message) for each in examples[2:6]] == one_by_one[2:]

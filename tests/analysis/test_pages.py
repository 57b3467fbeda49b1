import csv
import html
import io
import json
import re
import subprocess
import sys

import pytest
from django.core.management import CommandError, call_command
from python_calamine import CalamineWorkbook

from annotator.actions import analysing, redacting
from annotator.models import Job, SessionResult
from annotator.queries.analysis import Selection
from annotator.queries.participants import participant_field
from tests.analysis.made_up import two_arms, visit
from tests.study import client_for, run_jobs

UNCHECKED = "No coder has checked them"


def get(study, path, who="rex"):
    return client_for(who).get(f"{study.url}analysis/{path}")


def content(study, path):
    return b"".join(get(study, path).streaming_content)


def table(study, path):
    return list(csv.DictReader(io.StringIO(content(study, path).decode("utf-8-sig"))))


def proposed(name, **meta):
    session = visit(name, coders=["a model"], **meta)
    session["codings"][0]["kind"] = "proposal"
    return session


def compared(study, query="", field="arm"):
    response = client_for("rex").post(f"{study.url}analysis/groups/{query}", {"field": field})
    run_jobs()
    return response.url.partition("analysis/")[2]


def analyze(*arguments):
    output = io.StringIO()
    call_command("analyze", "Study", *arguments, stdout=output, stderr=io.StringIO())
    return output.getvalue()


def test_every_page_says_what_it_used_and_left_out(study):
    assert "No session has a final coding yet" in get(study, "").text
    study.add(
        visit("=one"), visit("twice", coders=["kim", "lee"]), visit("new", coders=[]), proposed("guess")
    )
    assert "1 still being analysed" in get(study, "").text
    run_jobs()
    for path in ("", "sequences/", "sequences/examples/?first=OQ&then=Change+talk", "groups/"):
        text = get(study, path).text
        assert (
            "Uses 1 session. Left out: 1 coded more than once and not adjudicated; 2 not coded yet." in text
        )
        assert UNCHECKED not in text
    (row,) = table(study, "?download=sessions.csv")
    assert (row["session"], row["score:percent_open_questions"], row["count:AF"]) == ("'=one", "50.0", "0")
    assert "differences are settled" in get(study, f"sessions/{study.session('twice').pk}/").text


def test_results_follow_a_submission_and_only_that_session_is_redone(study):
    study.add(visit("one"), visit("two", coders=[]))
    run_jobs()
    untouched = study.session("one").result
    coding = study.open("kim", "two")
    for message, code in enumerate(["CQ", "FN", "CQ", "FN", "OQ", "FN"]):
        study.recode(coding, message, code)
    study.submit(coding)
    run_jobs()
    assert [row["count:CQ"] for row in table(study, "?download=sessions.csv")] == ["1", "2"]
    assert study.session("one").result == untouched


def test_a_large_project_is_done_in_several_short_jobs(study, monkeypatch):
    monkeypatch.setattr(analysing, "SEGMENTS_A_JOB", 12)
    study.add(*(visit(f"s{n}") for n in range(5)))
    run_jobs()
    assert (Job.objects.filter(kind="analysis").count(), SessionResult.objects.count()) == (3, 5)


def test_proposals_are_used_on_request_for_uncoded_sessions_and_labelled_everywhere(study):
    both = visit("both", "CQ FN CQ FN CQ FN")
    both["codings"] += proposed("both")["codings"]
    study.add(*two_arms(3), both, proposed("guess", arm="warm"))
    run_jobs()
    rows = {row["session"]: row for row in table(study, "?proposals=1&download=sessions.csv")}
    assert [(rows[name]["codes_from"], rows[name]["count:CQ"]) for name in ("both", "guess")] == [
        ("final coding", "3"),
        ("proposal", "1"),
    ]
    report, comparison = f"sessions/{study.session('guess').pk}/", compared(study, "?proposals=1")
    assert "no final coding yet" in get(study, report).text
    for path, name in (
        ("", "sessions"),
        (report, "counts"),
        ("sequences/", "transitions"),
        (comparison, "effects"),
    ):
        assert UNCHECKED in get(study, f"{path}?proposals=1").text
        assert UNCHECKED in table(study, f"{path}?proposals=1&download={name}.csv")[0]["caution"]
        book = CalamineWorkbook.from_filelike(
            io.BytesIO(content(study, f"{path}?proposals=1&download=a.xlsx"))
        )
        assert UNCHECKED in book.get_sheet_by_name(name.title(), load_merged_cells=False).to_python()[1][-1]
        assert not path or UNCHECKED.encode() in content(study, f"{path}?proposals=1&download=chart.svg")
    assert b"<guess (proposal)>" in content(study, "sequences/?proposals=1&download=gseq.sds")


def test_a_reviewer_learns_nothing_of_a_session_that_they_are_coding(study):
    study.add(*two_arms(3), visit("secret", "WA C-", arm="cold"))
    comparison, report = compared(study), f"sessions/{study.session('secret').pk}/"
    examples = "sequences/examples/?first=WA&then=C-&by=codes"
    assert "Line 1 of secret" in get(study, examples).text
    study.open("rex", "secret")
    for path in (report, f"{report}?download=chart.svg", comparison, f"{comparison}?download=effects.csv"):
        assert (get(study, path).status_code, get(study, path.partition("?")[0], "ada").status_code) == (
            403,
            200,
        )
    for path in ("", examples):
        assert "secret" not in get(study, path).text
        assert "1 that you have yet to code yourself" in get(study, path).text
    assert "WA" not in {row["first"] for row in table(study, "sequences/?by=codes&download=transitions.csv")}
    assert b"secret" not in content(study, "sequences/?download=gseq.sds")
    assert "secret" not in client_for("rex").get(f"{study.api}analysis/").text


def test_a_groups_means_are_kept_from_a_reviewer_who_could_subtract_the_other_sessions(study):
    study.add(*(visit(f"s{n}", "OQ FN " + "SR FN " * (n % 3), arm="ab"[n % 2]) for n in range(12)))
    path = compared(study)
    assert table(study, f"{path}?download=effects.csv")
    study.open("rex", "s0")
    page = get(study, path)
    assert (page.context["effects"], "Effect sizes are hidden" in page.text) == ([], True)
    assert [get(study, f"{path}?download={name}").status_code for name in ("effects.csv", "a.svg")] == [
        404
    ] * 2


def test_turn_taking_is_not_taken_for_a_link_between_codes(study):
    study.add(visit("even", "OQ FN OQ R+ SR FN SR R+ " * 10 + "OQ"))
    run_jobs()
    rows = table(study, "sequences/?direction=across&by=codes&download=transitions.csv")
    cells = {(row["first"], row["then"]): (float(row["expected"]), row["p_holm"]) for row in rows}
    assert (cells["OQ", "FN"], cells["OQ", "SR"]) == ((10, "1"), (0, ""))


def test_a_field_that_numbers_sessions_is_not_taken_for_the_participant(study):
    meta = [{"case_id": str(n), "case": "xyz"[n % 3], "participant": f"p{n // 2}"} for n in range(8)]
    study.add(*(visit(f"s{n}", **own) for n, own in enumerate(meta)))
    assert participant_field(Selection(study.project, False).fields) == "participant"


@pytest.mark.parametrize(
    ("speakers", "people"),
    [
        ([f"Person {n}" for n in range(6)], 3),
        (["Ada", "Ben", "Cleo", "Dan", "Eve", "Fay"], 3),
        (["Ratsuchende"] * 6, 6),
    ],
)
def test_sessions_of_one_named_client_are_one_participant_without_a_field(study, speakers, people):
    sessions = two_arms(6)
    for number, session in enumerate(sessions):
        for message in session["messages"][1::2]:
            message["speaker"] = speakers[number // 2]
    study.add(*sessions)
    page = get(study, compared(study))
    assert [group["participants"] for group in page.context["result"]["groups"]] == [people] * 2
    assert ("Sessions whose client has the same name were kept together" in page.text) == (people == 3)


def test_a_cell_has_as_many_examples_as_its_count(study):
    study.add(*two_arms(6))
    run_jobs()
    cells = {
        (row["first"], row["then"]): row["count"]
        for row in table(study, "sequences/?download=transitions.csv")
    }
    pages = [get(study, f"sequences/examples/?first=Reflections&then=FN&page={n}") for n in (1, 2)]
    assert cells["Reflections", "FN"] == "30"
    assert "16–30 of 30" in pages[1].text
    places = [(each.session.pk, each.message) for page in pages for each in page.context["shown"]]
    assert (len(places), places) == (30, sorted(set(places)))
    assert not get(study, "sequences/examples/?first=Unknown&then=]").context["shown"]
    for path in (
        "sequences/?lag=0",
        "sequences/?direction=up",
        "?download=x.exe",
    ):
        assert get(study, path).status_code == 404


def test_a_codes_spelling_stays_text_in_the_heat_map_and_finds_its_examples(study):
    study.project.codes.filter(code="OQ").update(code='"><b>&')
    study.project.codes.filter(code="D+").update(code="]<i>#")
    study.add(visit("one", '"><b>& ]<i>#'))
    run_jobs()
    page = get(study, "sequences/?by=codes").text
    assert "<b>" not in page and "<i>" not in page
    (link,) = re.findall(r'<td class="[^"]*"><a href="([^"]+)"', page)
    assert "Line 1 of one" in client_for("rex").get(html.unescape(link)).text


def test_a_comparison_follows_new_sessions_and_is_never_shown_as_a_diagnosis(study):
    study.add(*two_arms(2))
    path = compared(study)
    assert "at least 3 sessions" in get(study, path).text
    study.add(*two_arms(5), visit("no arm"))
    assert "at least 3 sessions" not in get(study, path).text
    run_jobs()
    text = get(study, path).text
    assert "It is not a diagnosis" in text
    assert "Uses 10 sessions. Left out: 1 with no value for this field." in text
    assert content(study, f"{path}?download=chart.png").startswith(b"\x89PNG")


def test_a_cancelled_comparison_waits_to_be_asked_for_again(study):
    study.add(*two_arms(3))
    run_jobs()
    path = f"groups/{analysing.request_comparison(study.project, 'arm', '', False).pk}/"
    Job.objects.filter(kind="compare").update(state="cancelled")
    assert "Try again" in get(study, path).text
    client_for("rex").post(f"{study.url}analysis/again/")
    run_jobs()
    assert "Balanced accuracy" in get(study, path).text


def test_redacting_a_word_that_is_only_in_metadata_clears_the_comparison(study):
    study.add(*(visit(f"s{n}", arm=("Ashby", "Brook")[n % 2]) for n in range(6)))
    compared(study)
    assert "Ashby" in str(study.project.comparisons.get().result)
    redacting.redact_everywhere(study.project, "Ashby")
    run_jobs()
    assert not study.project.comparisons.exists()
    assert "Uses 6 sessions" in get(study, "").text


def test_the_command_prints_scores_and_compares_by_participant_unasked(transactional_db, study):
    sessions = two_arms(6)
    for number, session in enumerate(sessions):
        session["meta"]["Patient ID"] = f"p{number // 2}"
    study.add(*sessions)
    printed = json.loads(analyze("--compare", "arm", "--json"))
    first, comparison = printed["sessions"][0], printed["comparison"]
    assert (first["id"], first["counts"]) == ("warm 0", {"OQ": 1, "D+": 1, "CR": 1, "R+": 1})
    assert first["scores"]["reflection_question_ratio"] == 1
    assert (comparison["field"], comparison["participant"], comparison["auc"]) == ("arm", "Patient ID", 1)
    assert comparison["balanced_accuracy"] > 0.9
    assert 0 < comparison["p_value"] <= 1
    assert "Open questions: median 50.0% over 12 sessions." in analyze("--compare", "arm")
    with pytest.raises(CommandError, match="They have: “Patient ID”, “arm”"):
        analyze("--compare", "site")


def test_the_web_process_loads_no_heavy_library():
    script = (
        "import sys, annotator.wsgi, annotator.urls; "
        "print(*{'sklearn', 'scipy', 'matplotlib', 'torch'} & set(sys.modules))"
    )
    assert (
        subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout.strip() == b""
    )

import io
import json

import pytest
from django.core.management import call_command
from django.template.loader import render_to_string
from django.utils import timezone
from python_calamine import CalamineWorkbook

from annotator.actions import running
from annotator.formats.one_way.agreement_workbook import workbook_bytes
from annotator.models import AgreementReport
from modelsvc.agreement import wording
from modelsvc.agreement.report import build_report
from tests.agreement.builders import from_table, ragged_sessions
from tests.study import chat, client_for, run_jobs, session


def disputed(name, assisted=False):
    """Kim and Lee agree on everything but the last turn."""
    both = chat(name, ("kim", "lee"))
    both["messages"][2]["text"] = f"You care about {name}.".ljust(27, ".")
    both = json.loads(json.dumps(both))
    both["codings"][1]["segments"][2]["code"] = "SR"
    for coding in both["codings"]:
        coding["assisted"] = assisted
    return both


def add(study, *sessions):
    study.add(*sessions)
    run_jobs()


def code_as_lee(study):
    coding = study.open("lee", "one")
    for message, code in enumerate(("OQ", "D+", "SR")):
        study.recode(coding, message, code)
    study.submit(coding)


def get(study, path="", name="rex"):
    return client_for(name).get(f"{study.url}agreement/{path}")


def cell(study, query=""):
    return get(study, f"codes/{study.code('SR').pk}/{study.code('CR').pk}/{query}")


def sheets(content):
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    return {
        name: workbook.get_sheet_by_name(name, load_merged_cells=False).to_python()
        for name in workbook.sheet_names
    }


def test_the_page_says_what_to_do_until_a_second_coder_submits(study):
    add(study, chat("one", ["kim"]))
    assert "No session is coded twice yet" in get(study).text
    assert get(study, "workbook/").status_code == 404
    code_as_lee(study)
    assert "Waiting for a worker" in get(study).text
    run_jobs()
    assert "Two coders chose the same code 50% of the time, over 2 segments." in get(study).text


def test_the_page_names_the_codes_to_discuss_and_links_to_their_examples(study):
    add(study, *map(disputed, "abc"))
    page = get(study)
    assert {row["code"].code for row in page.context["to_discuss"]} == {"SR", "CR"}
    assert cell(study).request["PATH_INFO"] in page.text
    examples = cell(study).context["shown"]
    assert [example.text.rstrip(".") for example in examples] == [f"You care about {n}" for n in "abc"]
    assert [(code.code, [c.member.name for c in by]) for code, by in examples[0].votes] == [
        ("CR", ["kim"]),
        ("SR", ["lee"]),
    ]


def test_an_example_is_shown_without_the_quoted_text_around_it(study):
    quoting = disputed("a")
    quoting["messages"][2] |= {"text": quoting["messages"][2]["text"] + "\n> Quoted.", "skip": [[28, 37]]}
    add(study, quoting)
    assert cell(study).context["shown"][0].after.strip() == ""


def test_a_cell_is_read_a_page_at_a_time(study, monkeypatch):
    monkeypatch.setattr("annotator.views.agreement.EXAMPLES_A_PAGE", 2)
    for code, coder in (("SR", "kim"), ("CR", "lee")):
        add(study, session("long", *(("Coach", f"Line {n}.", code) for n in range(3)), coders=[coder]))
    add(study, *map(disputed, "ab"))
    pages = [cell(study, f"?page={number}") for number in (1, 2, 3)]
    assert [[example.text.rstrip(".")[-1] for example in page.context["shown"]] for page in pages] == [
        ["0", "1"],
        ["2", "a"],
        ["b"],
    ]
    assert "3–4 of 5" in pages[1].text


def test_a_reviewer_sees_nothing_of_a_session_that_they_are_still_coding(study):
    add(study, *map(disputed, "abcdef"))
    study.open("rex", "a")
    assert "Codes to discuss" in get(study).text
    assert [example.session.name for example in cell(study).context["shown"]] == list("bcdef")


def test_figures_that_would_give_such_a_session_away_are_withheld(study):
    add(study, disputed("a"))
    study.open("rex", "a")
    assert "Finish your own coding first" in get(study).text
    assert "CR" not in get(study).text.partition("<main")[2]
    assert [get(study, path).status_code for path in ("workbook/", "methods/")] == [403, 403]
    assert client_for("rex").get(f"{study.api}agreement/").status_code == 403
    assert get(study, "workbook/", "ada").status_code == 200
    dashboards = [client_for(who).get(f"{study.url}dashboard/") for who in ("rex", "ada")]
    assert [bool(page.context["report"]) for page in dashboards] == [False, True]


def test_the_page_opens_on_the_unassisted_figures(study):
    helped = chat("helped", ("kim", "lee"))
    helped["codings"] = [coding | {"assisted": True} for coding in helped["codings"]]
    add(study, disputed("a"), disputed("b", assisted=True), helped, chat("once", ["kim"]))
    plain, assisted = get(study), get(study, "?codings=assisted")
    assert "on 1 of 4 coded sessions (25%" in plain.context["methods"]
    assert "likely to be too high" not in plain.text
    assert "on 2 of 4 coded sessions (50%" in assisted.context["methods"]
    assert "likely to be too high" in assisted.text
    assert [example.session.name for example in cell(study, "?codings=assisted").context["shown"]] == ["b"]


def test_the_downloads_hold_the_reports_own_numbers(study):
    add(study, *map(disputed, "abcde"))
    kappa = study.project.agreement.figures["roles"]["provider"]["cohen_kappa"]["value"]
    assert kappa == pytest.approx(1 / 3)
    assert "Cohen’s κ was 0.33" in b"".join(get(study, "methods/").streaming_content).decode()
    header, provider, *_ = sheets(b"".join(get(study, "workbook/").streaming_content))["Codes by role"][3:]
    assert dict(zip(header, provider, strict=True))["Cohen’s κ"] == pytest.approx(kappa)


def test_the_trend_follows_the_sessions_that_were_coded_here(study):
    add(study, disputed("imported"), chat("one", ["kim"]))
    assert AgreementReport.objects.get().figures["trend"] is None
    code_as_lee(study)
    run_jobs()
    report = AgreementReport.objects.get()
    (window,) = report.figures["trend"]["windows"]
    assert (window["sessions"], window["until"]) == (1, timezone.localdate().isoformat())
    shown = render_to_string("agreement/trend.html", {"report": report, "project": study.project})
    assert f"{window['kappa']['value']:.2f}<small>provider" in shown


def test_codes_and_names_stay_text_in_the_workbook():
    codes = ["=1+1", "{=A1}", "<r><t>x</t></r>", "mailto:kim", "007"]
    report = build_report([from_table([(code, code) for code in codes], coders=["=kim", "lee"])])
    found = sheets(workbook_bytes(report, "all", {}))
    assert sorted(row[0] for row in found["Each code"][4:]) == sorted(codes)
    assert found["Confusion matrix"][3][1:6] == sorted(codes)


def test_markup_in_a_conversation_stays_text_in_the_examples(study):
    turns = [("Coach", "<b>Hi</b>", code) for code in ("SR", "CR")]
    add(study, session("s", turns[0], coders=["kim"]))
    add(study, session("s", turns[1], coders=["lee"]))
    assert "<mark>&lt;b&gt;Hi&lt;/b&gt;</mark>" in cell(study).text


@pytest.mark.parametrize("seed", range(25))
def test_any_report_can_be_put_into_words_and_tables(seed):
    report = build_report(ragged_sessions(seed), parents={"x": "y"}, scales={"unused": (1, 5)}, resamples=20)
    assert "None" not in wording.summary(report).replace("None of", "")
    for basis in wording.bases(report) if report["sessions"] else ():
        assert "Boundaries" in sheets(workbook_bytes(report, basis, {}))


def test_the_command_prints_a_summary_or_every_figure(study):
    study.add(*map(disputed, "abc"))

    def printed(*options):
        call_command("agreement", "Study", *options, stdout=(out := io.StringIO()), stderr=io.StringIO())
        return out.getvalue()

    assert "Provider codes: Cohen’s κ 0.33" in printed()
    assert json.loads(printed("--json"))["roles"]["provider"]["cohen_kappa"]["n"] == 6


def test_a_slow_run_does_not_overwrite_the_report_of_a_later_one(study, monkeypatch):
    """As when a command, or a second worker, takes the next job."""
    monkeypatch.setattr(running, "REPORT_EVERY_SECONDS", 0)
    study.add(disputed("one"))
    meanwhile = [lambda: add(study, disputed("two"))]

    def watch(share, step):
        if step == "Comparing codes" and meanwhile:
            meanwhile.pop()()

    running.run(study.project.jobs.get(kind="agreement").pk, watcher=watch)
    assert AgreementReport.objects.get().figures["sessions"] == 2

"""The exports, opened by readers that know nothing of Turnmark."""

import csv
import io
import random
import weakref
import zipfile
from dataclasses import replace

import openpyxl
import pandas as pd
import pytest

from annotator.formats.bundle.splits import split_sessions
from annotator.formats.containers.zipping import zipped
from annotator.formats.tables import xlsx
from annotator.formats.writing import WRITERS
from modelsvc.corpus import Coding, Message, Segment, Session
from tests.formats.files import context_for, read, refusal, write
from tests.formats.test_properties import random_sessions

MESSAGES = (
    Message("Coach", "Well done. What next?", "provider", start=65),
    Message("Mrs B", "Cook.\n> old mail\nOr #bake", "client", skip=((6, 16),)),
)
REPLY = (Segment(1, 0, 5, "D+"), Segment(1, 17, 25))
KIM = Coding(
    "kim", (Segment(0, 0, 10, "AF", note="Warm"), Segment(0, 11, 21, "OQ"), *REPLY), ratings={"Empathy": 4}
)
LEE = Coding("lee", (Segment(0, 0, 21, "OQ"), *REPLY))
TWICE = Session("week 1", "email", MESSAGES, {"arm": "weekly"}, (KIM, LEE))
UNCODED = Session("week 2", "transcript", MESSAGES[:1])
FORMULAS = ["=1+1", "+44 20", "-x", "@cmd", "'=a", "007", "_x0041_", "<r>a</r>", "a\r\nb\x07"]


def table(format_name, sessions):
    return pd.read_csv(io.BytesIO(write(format_name, sessions)), dtype=str, keep_default_na=False)


def test_a_row_per_session_counts_each_code_and_gives_no_zeros_for_uncoded_work():
    parse = Coding("pat", (Segment(0, 0, 21),), "parse")
    found = table("sessions-csv", [TWICE, UNCODED, replace(UNCODED, id="week 3", codings=(parse,))])
    columns = [
        "session",
        "meta:arm",
        "coder",
        "words",
        "count:AF",
        "count:OQ",
        "without_code",
        "rating:Empathy",
    ]
    assert found[columns].values.tolist() == [
        ["week 1", "weekly", "kim", "7", "1", "1", "1", "4"],
        ["week 1", "weekly", "lee", "7", "0", "1", "1", ""],
        ["week 2", "", "", "4", "", "", "", ""],
        ["week 3", "", "pat", "4", "", "", "1", ""],
    ]


def test_coders_stand_side_by_side_where_their_boundaries_differ():
    judged = replace(TWICE, codings=(KIM, LEE, replace(KIM, coder="rex", kind="adjudication")))
    found = table("coders-csv", [judged, UNCODED])
    columns = [
        "text",
        "code:kim",
        "code:lee",
        "code:rex (adjudication)",
        "segment:lee",
        "same_code",
        "same_boundaries",
    ]
    assert found[columns].values.tolist() == [
        ["Well done.", "AF", "OQ", "AF", "1", "no", "no"],
        ["What next?", "OQ", "OQ", "OQ", "1", "yes", "no"],
        ["Cook.", "D+", "D+", "D+", "2", "yes", "yes"],
        ["Or #bake", "", "", "", "3", "", "yes"],
        ["Well done. What next?", "", "", "", "", "", ""],
    ]


def test_a_coding_that_was_not_independent_is_shown_but_not_compared():
    found = table("coders-csv", [replace(TWICE, codings=(KIM, replace(LEE, independent=False)))])
    assert found[["code:lee", "same_code", "same_boundaries"]].values.tolist()[0] == ["OQ", "", ""]


@pytest.mark.parametrize("engine", ["openpyxl", "calamine"])
def test_the_workbook_has_the_three_tables_and_the_codebook(engine):
    sheets = pd.read_excel(io.BytesIO(write("xlsx", [TWICE, UNCODED])), sheet_name=None, engine=engine)
    assert list(sheets) == ["Segments", "Sessions", "Coders", "Codebook", "About"]
    for title, format_name in {"Segments": "csv", "Sessions": "sessions-csv"}.items():
        as_csv = pd.read_csv(io.BytesIO(write(format_name, [TWICE, UNCODED])))
        pd.testing.assert_frame_equal(sheets[title], as_csv, check_dtype=False)
    assert set(sheets["Coders"]["session"]) == {"week 1"}


@pytest.mark.parametrize("format_name", ["csv", "xlsx"])
def test_text_that_looks_like_a_formula_stays_text_and_comes_back_unchanged(format_name):
    sessions = [
        Session(f"={n}", "transcript", (Message("@a", text),), {"-": text}) for n, text in enumerate(FORMULAS)
    ]
    data = write(format_name, sessions)
    assert read(f"a.{format_name}", data) == sessions
    if format_name == "xlsx":
        cells = [cell for sheet in openpyxl.load_workbook(io.BytesIO(data)) for row in sheet for cell in row]
        assert {cell.data_type for cell in cells} <= {"s", "n"}
    else:
        cells = [cell for row in csv.reader(io.StringIO(data.decode(), newline="")) for cell in row]
        assert not [cell for cell in cells if cell.startswith(tuple("=+-@"))]


def test_any_sessions_come_back_from_a_workbook():
    for seed in range(60):
        # Excel keeps 15 digits of a number.
        sessions = [
            replace(
                each, messages=tuple(replace(m, start=m.start and round(m.start, 8)) for m in each.messages)
            )
            for each in random_sessions(random.Random(seed))
        ]
        assert read("a.xlsx", write("xlsx", sessions)) == sessions, seed


def test_what_excel_cannot_hold_goes_on_in_another_sheet_or_is_reported(monkeypatch):
    monkeypatch.setattr(xlsx, "SHEET_ROWS", 3)
    session = Session(
        "a", "transcript", tuple(Message("A", text) for text in ["a", "b", "c", "d", "😀" * 20_000])
    )
    sheets = pd.read_excel(io.BytesIO(write("xlsx", [session])), sheet_name=None, engine="calamine")
    assert [list(sheets[title]["message"]) for title in ("Segments", "Segments 2", "Segments 3")] == [
        [0, 1],
        [2, 3],
        [4],
    ]
    assert len(sheets["Segments 3"]["text"][0].encode("utf-16-le")) // 2 <= 32_767
    assert "the end of 1 cell is left out" in list(sheets.values())[-1].iloc[-1, 0]


def test_conll_has_a_token_on_each_line_with_its_tag_last():
    data = write("conll", [replace(TWICE, codings=(KIM,)), UNCODED])
    blocks = [[line.split() for line in block.splitlines()] for block in data.decode().strip().split("\n\n")]
    assert [" ".join(f"{line[0]}/{line[-1]}" for line in block) for block in blocks] == [
        "Well/B-AF done/I-AF ./I-AF What/B-OQ next/I-OQ ?/I-OQ",
        "Cook/B-D+ ./I-D+",
        "Or/B #/I bake/I",
        "Well/_ done/_ ./_ What/_ next/_ ?/_",
    ]
    assert blocks[2][2] == ["bake", "week_1", "kim", "1", "Mrs_B", "21", "25", "I"]
    assert pd.read_csv(io.BytesIO(data), sep="\t", header=None, quoting=csv.QUOTE_NONE).shape == (17, 8)


def test_conll_positions_find_each_token_in_any_text():
    for seed in range(50):
        session = replace(random_sessions(random.Random(seed))[0], id="a")
        for line in filter(None, write("conll", [session]).decode().split("\n")):
            token, _, _, message, _, start, end, _ = line.split()
            assert session.messages[int(message)].text[int(start) : int(end)] == token


def test_the_printable_transcript_shows_all_the_text_and_keeps_it_text():
    page = write("html", [TWICE], {"AF": "Affirm"}).decode()
    assert all(
        words in page for words in ("&gt; old mail", "Warm", "Affirm", "Empathy", "1:05", "↑ continues")
    )
    tag = "<script>"
    coding = Coding(tag, (Segment(0, 0, 8, tag, note=tag),), memo=tag, ratings={tag: 1})
    session = Session(tag, "email", (Message(tag, tag, subject=tag),), {tag: tag}, (coding,))
    assert tag not in write("html", [session], {tag: f"{tag}!"}).decode()


def test_splits_are_whole_sessions_and_rest_on_the_seed_alone():
    ids = [(f"s{n}", "") for n in range(50)]
    splits = split_sessions(dict(ids), 0)
    assert [list(splits.values()).count(name) for name in ("train", "dev", "test")] == [40, 5, 5]
    assert splits == split_sessions(dict(reversed(ids)), 0) != split_sessions(dict(ids), 1)
    assert set(split_sessions(dict(ids[:3]), 0).values()) == {"train", "dev", "test"}


@pytest.mark.parametrize("speaker", ["Client", "Person {}", "ana{}@example.org"])
def test_a_participant_is_in_only_one_of_the_bundles_splits(speaker):
    def visit(who, number):
        meta = {"Patient ID": f"P{who}"} if speaker == "Client" else {}
        return Session(f"{who}-{number}", "email", (Message(speaker.format(who), "Hello.", "client"),), meta)

    bundle = write("bundle", [visit(who, number) for who in range(10) for number in range(4)])
    splits = pd.read_csv(io.BytesIO(zipfile.ZipFile(io.BytesIO(bundle)).read("splits.csv")))
    assert set(splits.groupby(splits["session"].str[0])["split"].nunique()) == {1}
    assert splits["split"].value_counts().to_dict() == {"train": 32, "dev": 4, "test": 4}


@pytest.mark.parametrize("format_name", WRITERS)
def test_a_writer_holds_one_session_at_a_time(format_name):
    alive = weakref.WeakSet()

    class Sessions:
        def __iter__(self):
            for number in range(30):
                meta = Watched(arm="weekly")
                alive.add(meta)
                assert len(alive) < 5
                yield replace(TWICE, id=str(number), meta=meta)

    assert b"".join(WRITERS[format_name].write(Sessions(), context_for([TWICE])))


class Watched(dict):
    __hash__ = object.__hash__
    __eq__ = object.__eq__


def test_names_in_a_zip_are_safe_and_unique():
    names = ["../../a.txt", "C:\\a.txt", "Visit.txt", "visit.txt", "con.txt", "é" * 300 + ".txt"]
    found = zipfile.ZipFile(io.BytesIO(b"".join(zipped((name, b"x") for name in names)))).namelist()
    assert found == ["_.._a.txt", "C__a.txt", "Visit.txt", "visit (2).txt", "_con.txt", "é" * 75 + ".txt"]


@pytest.mark.parametrize("format_name", ["coders-csv", "sessions-csv", "conll", "bundle"])
def test_an_export_that_is_not_read_back_is_refused_and_never_makes_a_proposal_a_coding(format_name):
    proposed = replace(TWICE, codings=(replace(LEE, kind="proposal"),))
    assert refusal(f"a.{WRITERS[format_name].extension}", write(format_name, [proposed])).cause

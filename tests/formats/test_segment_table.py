import csv
import io

import pytest

from annotator.formats.reading import Reading
from annotator.formats.tables.spreadsheet import csv_bytes
from modelsvc.corpus import Coding, Message, Segment, Session
from tests.formats.files import coded, read, refusal, said, write

SESSION = Session(
    "=1+1",
    "transcript",
    (Message("Coach", "-and so? @home, yes.", "provider", 14), Message("Ann", "'+1'", "client")),
    {"arm": "control"},
    (Coding("kim", (Segment(0, 0, 8, "OQ"), Segment(0, 9, 20, "GI"), Segment(1, 0, 4, "R+"))),),
)


def rows_of(data: bytes) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def saved(rows, without=()) -> str:
    buffer = io.StringIO()
    writer = csv.DictWriter(buffer, [name for name in rows[0] if name not in without], extrasaction="ignore")
    writer.writeheader()
    writer.writerows(rows)
    return buffer.getvalue()


def test_a_row_describes_one_segment():
    row = rows_of(write("csv", [SESSION], {"GI": "Giving information"}))[1]
    expected = {"meta:arm": "control", "speaker": "Coach", "start_time": "14", "coder": "kim", "start": "9"}
    assert row.items() >= (expected | {"code": "GI", "code_name": "Giving information"}).items()


def test_formulas_stay_text_and_come_back_unchanged():
    data = write("csv", [SESSION])
    assert not any(cell.startswith(tuple("=+-@")) for row in rows_of(data) for cell in row.values())
    assert read("export.csv", data) == [SESSION]


def test_the_csv_helper_guards_text_but_not_numbers():
    assert b"".join(csv_bytes(["=a", "b", "c", "d"], [["-1", -1, None, " =é"]])) == (
        "\ufeff'=a,b,c,d\r\n'-1,-1,,' =é\r\n".encode()
    )


def test_an_export_may_be_sorted_and_recoded():
    rows = rows_of(write("csv", [SESSION]))
    rows[0]["code"] = "CQ"
    (session,) = read("export.csv", saved(rows[::-1]))
    assert session.messages == SESSION.messages
    assert [code for _, code in coded(session)] == ["CQ", "GI", "R+"]


@pytest.mark.parametrize("lost", range(3))
def test_an_export_that_has_lost_a_row_is_refused(lost):
    rows = rows_of(write("csv", [SESSION]))
    del rows[lost]
    assert "Import the export" in refusal("export.csv", saved(rows)).cause


def test_an_export_with_edited_text_is_refused_at_that_row():
    rows = rows_of(write("csv", [SESSION]))
    rows[1]["text"] = "At home."
    assert refusal("export.csv", saved(rows)).line == 3


def test_uncoded_messages_can_be_coded_in_a_spreadsheet_by_following_the_advice():
    rows = rows_of(write("csv", [Session("s1", "transcript", SESSION.messages, SESSION.meta)]))
    rows[0]["code"] = "OQ"
    assert "delete the “start”, “end” and “kind” columns" in refusal("export.csv", saved(rows)).cause
    (session,) = read("export.csv", saved(rows, without={"start", "end", "kind"}))
    assert said(session) == said(SESSION)
    assert session.meta["arm"] == "control"
    assert [code for _, code in coded(session)] == ["OQ", None]


def test_a_column_that_was_added_is_metadata_or_is_reported():
    rows = [row | {"Meta:site": "Leeds", "Checked": "yes"} for row in rows_of(write("csv", [SESSION]))]
    reading = Reading()
    (found,) = reading.sessions([("a.csv", io.BytesIO(saved(rows).encode()))])
    assert found.session.meta == {"arm": "control", "site": "Leeds"}
    assert "were left out: “Checked”." in next(iter(reading.notices))

import io
import random
import zipfile
from contextlib import suppress
from datetime import time

import pytest
import xlsxwriter

from annotator.formats.codebook import read_codebook
from annotator.formats.errors import FormatError
from annotator.formats.tables.metadata import read_metadata
from tests.formats.files import coded, read, refusal, said, zipped
from tests.formats.mail.examples import sessions

ROWS = [["Speaker", "Text"], ["Coach", "Hello."], ["Client", "Hi."]]


def workbook(prepare=None, times="h:mm", **sheets):
    buffer = io.BytesIO()
    options = {"default_date_format": times, "strings_to_formulas": False, "in_memory": True}
    with xlsxwriter.Workbook(buffer, options) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
        if prepare:
            prepare(sheet)
    return buffer.getvalue()


def test_a_workbook_gives_what_its_csv_gives():
    rows = [["My study"], [], ["Session", "Speaker", "Time", "Text", "Code"]]
    rows += [[7, "Coach", time(0, 5), "=How many?", "OQ"], [7, "Client", time(1, 9), 12, "N"]]
    table = "session,speaker,time,text,code\n7,Coach,0:05,=How many?,OQ\n7,Client,1:09,12,N\n"
    assert read("a.xlsx", workbook(Notes=[["About"]], Data=rows)) == read("a.csv", table)


def test_each_sheet_is_a_session_and_a_merged_cell_holds_for_its_rows():
    assert [session.id for session in read("a.xlsx", workbook(P1=ROWS, P2=ROWS))] == ["a-P1", "a-P2"]
    merged = workbook(lambda sheet: sheet.merge_range(1, 0, 2, 0, "Coach"), One=ROWS)
    assert said(read("a.xlsx", merged)[0]) == [("Coach", "Hello."), ("Coach", "Hi.")]


def test_a_stray_cell_far_away_is_refused_before_room_is_made_for_it():
    assert (
        "stray cell" in refusal("a.xlsx", workbook(lambda sheet: sheet.write(900_000, 900, 1), A=ROWS)).cause
    )


def test_columns_can_be_chosen_over_the_guess():
    table = "Wer,Was,text,Wie,Ort\nCoach,Hallo.,Hello.,OQ,Ulm\nClient,Tag.,Hi.,N,Ulm\n"
    columns = {"wer": "speaker", "Was": "text", "text": "ignore", "Wie": "code", "Ort": "ignore"}
    (session,) = sessions(table, columns=columns)
    assert (coded(session), session.meta) == ([("Hallo.", "OQ"), ("Tag.", "N")], {})
    for change, cause in [({"text": "text"}, "were chosen"), ({"Wie": "meta"}, "varies")]:
        with pytest.raises(FormatError, match=cause):
            sessions(table, columns=columns | change)


def test_a_damaged_workbook_raises_only_the_import_error():
    archive, chance = zipfile.ZipFile(io.BytesIO(workbook(A=ROWS))), random.Random(7)
    parts = {name: archive.read(name) for name in archive.namelist()}
    for _ in range(150):
        name = chance.choice(["xl/worksheets/sheet1.xml", "xl/workbook.xml", "xl/sharedStrings.xml"])
        data = bytearray(parts[name])
        start = chance.randrange(len(data))
        data[start : start + chance.choice([0, 1, 9])] = chance.choice([b"", b"9", b"<", b'"', b"Z"])
        with suppress(FormatError):
            assert read("a.xlsx", zipped(parts | {name: bytes(data)}))


def test_whole_minutes_that_are_shown_with_their_seconds_are_minutes():
    rows = [["Speaker", "Time", "Text"], ["Coach", time(0, 1), "Hello."], ["Client", time(0, 2), "Hi."]]
    (session,) = read("a.xlsx", workbook(times="hh:mm:ss", A=rows))
    assert [message.start for message in session.messages] == [60, 120]


def test_a_codebook_may_be_spread_over_sheets():
    sheets = {
        "Counsellor": [["Code", "Name"], ["OQ", "Open question"]],
        "Notes": [["Codes"], ["were agreed in May"]],
        "Client": [["Name", "Code", "Parent"], ["Desire", "D+", "OQ"]],
    }
    assert [entry.code for entry in read_codebook("a.xlsx", workbook(**sheets)).codes] == ["OQ", "D+"]
    sheets["Client"].append(["Again", "OQ"])
    with pytest.raises(FormatError, match="sheet Client, line 3: “OQ” is listed twice"):
        read_codebook("a.xlsx", workbook(**sheets))


def test_metadata_may_be_spread_over_sheets_or_a_zip():
    book = workbook(A=[["session", "arm"], ["p1", "weekly"]], B=[["session", "arm"], ["p2", "monthly"]])
    archive = zipped({"a.csv": "session,arm\np1,weekly", "b.csv": "session,arm\np2,monthly"})
    for data in (book, archive):
        rows = read_metadata("a", io.BytesIO(data))
        assert [(row.session, row.fields["arm"]) for row in rows] == [("p1", "weekly"), ("p2", "monthly")]


def test_words_that_excel_took_for_a_formula_are_not_lost_in_silence():
    book = workbook(lambda sheet: sheet.write_formula("B3", "=-well", None, "#NAME?"), A=ROWS)
    assert "cell B3" in refusal("a.xlsx", book).cause
    assert refusal("a.csv", "speaker,text\nCoach,Hello.\nClient,#NAME?\n").line == 3

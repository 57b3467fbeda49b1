import pytest

from modelsvc.corpus import Message
from tests.formats.files import coded, notices, read, refusal, said

TABLE = """\
transcript_id,arm,utterance_id,speaker,timestamp,text,therapist_code,client_talk_type
7,control,9,Therapist,0:01:15,"Hello, Zoë.",other,n/a
7,control,10,Client,0:01:20.5,I want to stop.,n/a,change
8,coached,1,Therapist,0:00:02,Why now?,question,n/a
"""
HEADER, *ROWS = TABLE.splitlines(keepends=True)


def test_columns_are_guessed_from_the_header():
    first, second = read("study.csv", TABLE)
    assert (first.id, first.kind, first.meta) == ("7", "transcript", {"arm": "control"})
    assert first.messages == (
        Message("Therapist", "Hello, Zoë.", "provider", 75),
        Message("Client", "I want to stop.", "client", 80.5),
    )
    assert coded(first) == [("Hello, Zoë.", "other"), ("I want to stop.", "change")]
    assert (second.id, second.meta) == ("8", {"arm": "coached"})


@pytest.mark.parametrize(
    "content",
    [
        TABLE.replace(",", ";").replace("Hello;", "Hello,"),
        TABLE.replace(",", "\t").replace("Hello\t", "Hello,").encode("utf-16"),
        TABLE.replace(",", ", ").replace("Hello, ", "Hello,"),
        TABLE.replace("\n", "\r\n").encode("cp1252"),
        TABLE.replace("\n", "\r"),
        "Coaching study,,,\n\n" + TABLE + ",,,,,,,\n\nTotal,,3\n",
        TABLE.replace("transcript_id", "Transcript ID").replace("utterance_id", "utteranceId"),
        HEADER + ROWS[1] + ROWS[2] + ROWS[0],
        HEADER + ROWS[0] + ROWS[1] + HEADER + ROWS[2],
        TABLE.replace("control,10", "Control.,10.0").replace("1,Therapist", "1,THERAPIST"),
        TABLE.replace("control,10", ",10").replace("n/a", "NA"),
    ],
    ids=["semicolons", "tabs", "spaces", "Windows", "old Mac", "title and total", "headings", "shuffled",
         "joined files", "typed by hand", "meta on the first row"],
)  # fmt: skip
def test_a_table_as_people_save_it_gives_the_same_sessions(content):
    assert read("study.csv", content) == read("study.csv", TABLE)


def test_speaker_and_text_alone_are_one_uncoded_session_named_after_the_file():
    (session,) = read("visit 2.csv", "Speaker,Text\nA,It cost £5.\nB,Really?\n")
    assert (session.id, session.codings) == ("visit 2", ())
    assert said(session) == [("A", "It cost £5."), ("B", "Really?")]


def test_a_coder_column_gives_a_coding_each():
    (session,) = read("a.csv", "speaker,text,rater,code\nA,Hi,1,x\nA,Hi,2,y\nB,Yo,1,z\nB,Yo,2,\n")
    assert [coding.coder for coding in session.codings] == ["rater-1", "rater-2"]
    assert [coded(session, 0), coded(session, 1)] == [[("Hi", "x"), ("Yo", "z")], [("Hi", "y"), ("Yo", None)]]


@pytest.mark.parametrize("headings", ["coder1,coder2", "Coder 1,CODER 2", "Coder 1 code,Code (coder 2)"])
def test_a_column_for_each_coder_gives_a_coding_each_even_where_they_agree(headings):
    rows = "1,A,Hi,x,x\n1,B,Yo,y,y\n2,A,Hm,x,z\n3,A,So,,y\n"
    agreed, disputed, single = read("a.csv", f"session,speaker,text,{headings}\n{rows}")
    assert [coding.coder for coding in agreed.codings] == ["coder-1", "coder-2"]
    assert [coded(disputed, 0), coded(disputed, 1)] == [[("Hm", "x")], [("Hm", "z")]]
    assert [coding.coder for coding in single.codings] == ["coder-2"]


def test_rows_that_share_a_turn_number_are_segments_of_one_message():
    (session,) = read("a.csv", "turn,speaker,utterance,code\n1,A,Good.,AF\n1,A,Why?,OQ\n2,B,Luck.,FN\n")
    assert said(session) == [("A", "Good. Why?"), ("B", "Luck.")]
    assert coded(session) == [("Good.", "AF"), ("Why?", "OQ"), ("Luck.", "FN")]


def test_each_participants_first_session_is_kept_apart():
    table = "participant_id,session,speaker,text\nP1,1,A,a\nP1,1,B,b\nP2,1,A,c\nP2,1,B,d\n"
    assert [(session.id, session.meta) for session in read("a.csv", table)] == [
        ("P1-1", {"participant_id": "P1"}),
        ("P2-1", {"participant_id": "P2"}),
    ]


@pytest.mark.parametrize("heading", ["ID", "Subject", "Participant", "File name"])
def test_other_headings_can_name_the_sessions(heading):
    sessions = read("a.csv", f"{heading},speaker,text\nS1,A,a\nS1,B,b\nS2,A,c\nS2,B,d\n")
    assert [(session.id, session.kind) for session in sessions] == [
        ("S1", "transcript"),
        ("S2", "transcript"),
    ]


def test_codes_take_the_codebooks_spelling_and_na_is_a_dialogue_act():
    table = "speaker,text,code\nA,a,oq\nB,b,R−\nA,c,na\nB,d,NA\n"
    (session,) = read("a.csv", table, codes=["OQ", "R-", "na"])
    assert [code for _, code in coded(session)] == ["OQ", "R-", "na", None]


def test_a_column_of_the_projects_codes_is_found_under_any_heading():
    (session,) = read("a.csv", "speaker,text,Kim,site code\nA,a,OQ,X1\nB,b,FN,X1\n", codes=["OQ", "FN"])
    assert (coded(session), session.meta) == ([("a", "OQ"), ("b", "FN")], {"site code": "X1"})


def test_a_column_that_is_left_out_is_reported():
    assert "“mood”" in notices("a.csv", "speaker,text,mood\nA,a,calm\nB,b,tense\n")[0]


@pytest.mark.parametrize(
    "dates",
    [("2025-03-04", "2025-03-15"), ("4/3/25", "15/3/25"), ("03/04/2025", "03/15/2025"),
     ("04.03.2025", "15.03.2025"), ("2025/03/04", "2025/03/15"), ("4 Mar 2025", "March 15 2025")],
)  # fmt: skip
def test_email_dates_are_read_however_they_are_spelled(dates):
    table = "from,date,time,subject,body\nCoach,{},9:30,Hello,a\nAnn,{},2:05 PM,Re: Hello,b\n"
    (session,) = read("a.csv", table.format(*dates))
    assert session.kind == "email"
    assert [(message.sent, message.subject, message.start) for message in session.messages] == [
        ("2025-03-04T09:30:00", "Hello", None),
        ("2025-03-15T14:05:00", "Re: Hello", None),
    ]


@pytest.mark.parametrize("time", ["1200.5", "1200,5", "1,200.5", "1.200,5", "20:00.5", "[00:20:00,500]"])
def test_times_are_read_however_they_are_spelled(time):
    assert read("a.csv", f"speaker;start;text\nA;{time};Hi\n")[0].messages[0].start == 1200.5


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ("speaker,text\nA,Hello, you\n", 2, "double quotes"),
        ('speaker,text\nA,a\nB,"Hello\nA,b\n', 3, "does not close"),
        ('speaker,text\nA,"a\nb"\n,c\n', 4, "speaker is empty"),
        ("speaker,text,Text\nA,a,b\n", 1, "could be the text"),
        ("speaker,text,code,label\nA,a,x,y\n", 2, "Both “code” and “label”"),
        ("speaker,text,coder1,coder2,code\nA,a,x,x,x\nB,b,y,z,y\n", 1, "“code” has codes but"),
        ("speaker,text,code\nA,a,x\nB,,y\n", 3, "code but no text"),
        ("session,speaker,text\n1,A,a\n,B,b\n", 3, "“session” is empty"),
        ("session,speaker,text\np1,A,a\nP1,B,b\n", 3, "may be one or two"),
        ("line,speaker,text\n1,A,a\n2,B,b\n1,A,c\n", 4, "also on line 2"),
        ("line,speaker,text\n1,A,a\n1,A,a\n", 3, "also on line 2"),
        ("id,speaker,text\n2,A,a\n1,B,b\n", 3, "call that column “order”"),
        ("time,speaker,text\n0:10,A,a\n0:05,B,b\n", 3, "earlier in time"),
        ("start;speaker;text\n1,234;A;a\n", 2, "1.234 or 1234"),
        ("sender,date,text\nA,01/02/2024,a\nB,03/02/2024,b\n", 2, "day or the month first"),
        ("sender,date,text\nA,3 March,a\n", 2, "not a full date"),
        ("speaker,text,coder,code\nA,a,kim,x\nB,b,kim,y\nA,a,lee,x\nB,B!,lee,y\n", 5, "coder “lee” differ"),
        ("A,Hello\nB,Hi\n", None, "No header row"),
        ("speaker,text\n", None, "no rows"),
    ],
)
def test_a_doubtful_table_is_refused_with_its_line_and_cause(content, line, cause):
    error = refusal("a.csv", content)
    assert cause in error.cause
    assert error.line == line


@pytest.mark.parametrize(("name", "most_coders"), [("AnnoMI-simple.csv", 1), ("AnnoMI-full.csv.gz", 10)])
def test_annomi_is_read_as_published(shared, name, most_coders):
    folder = shared / "corpora" / "annomi"
    sessions = {f"annomi-{session.id}": session for session in read(name, (folder / name).read_bytes())}
    assert len(sessions) == 113
    assert max(len(session.codings) for session in sessions.values()) == most_coders
    for part in ["dev", "train"] + ["ten-coders"] * (most_coders > 1):
        for expected in read("a.jsonl.gz", (folder / f"{part}.jsonl.gz").read_bytes()):
            session = sessions[expected.id]
            assert session.messages == expected.messages
            assert session.meta.items() >= expected.meta.items()
            if most_coders == 1:
                assert coded(session) == coded(expected)
            else:
                assert sorted(session.codings, key=lambda coding: coding.coder) == list(expected.codings)


@pytest.mark.parametrize(
    ("date", "sent"),
    [
        ("Mon Mar 03 2025 10:00:00 GMT+0100", "2025-03-03T10:00:00+01:00"),
        ("Mon Mar 03 2025 10:00:00 GMT-0600 (Central Standard Time)", "2025-03-03T10:00:00-06:00"),
        ("3 March 2025 10:00 EST", "2025-03-03T10:00:00-05:00"),
    ],
)
def test_a_time_zone_keeps_its_sign(date, sent):
    assert read("a.csv", f"from,date,body\nJo,{date},Hello.\n")[0].messages[0].sent == sent


def test_a_time_zone_with_several_meanings_is_named_in_the_refusal():
    assert "zone “IST”" in refusal("a.csv", "from,date,body\nJo,3 March 2025 10:00 IST,Hello.\n").cause


@pytest.mark.parametrize("headings", ["start\tend", "Begin Time - msec\tEnd Time - msec"])
def test_milliseconds_are_not_taken_for_seconds(headings):
    table = f"{headings}\tspeaker\ttext\n0\t4200\tCoach\tHow was your week?\n4200\t9000\tClient\tBusy.\n"
    assert [(m.start, m.end) for m in read("a.tsv", table)[0].messages] == [(0, 4.2), (4.2, 9)]


def test_a_heading_may_be_wrapped_in_its_cell():
    (session,) = read("a.csv", 'Speaker,"Utterance\ntext","MITI\ncode"\nCoach,How?,Q\nClient,So.,\n')
    assert coded(session) == [("How?", "Q"), ("So.", None)]


def test_a_participants_id_is_preferred_to_their_name():
    rows = [f"{who},{speaker},Hello." for who in ("Ana,12", "Bo,13") for speaker in ("Coach", "Client")]
    table = "\n".join(["patient_name,patient_id,speaker,text", *rows])
    assert [session.id for session in read("a.csv", table)] == ["12", "13"]


def test_many_peoples_emails_in_one_session_are_pointed_out():
    table = "from,body\nJo Marsh,How are you?\nAna Ruiz,Well.\n"
    assert not notices("a.csv", table)
    assert "3 people" in notices("a.csv", table + "Will Okafor,Tired.\n")[0]

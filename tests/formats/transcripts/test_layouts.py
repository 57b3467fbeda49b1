"""The layouts of meeting programs and transcribers, in text and in Word."""

import io

import pytest

from annotator.formats.reading import Reading
from tests.formats.files import coded, notices, read, refusal, said, zipped
from tests.formats.transcripts.examples import docx, paragraph, table, times

TURNS = [("Jo Lee", "How was your week?"), ("Speaker 2", "Note: it was long."), ("Jo Lee", "Go on.")]
ROWS = [(f"0:0{number}", who, text) for number, (who, text) in enumerate(TURNS, 1)]
STARTS = [(1, None), (2, None), (3, None)]


def laid(layout: str) -> str:
    return "".join(layout.format(time=time, who=who, text=text) for time, who, text in ROWS)


TIMED = {
    "Otter": "Week one\nMon, Mar 4, 2024 10:00AM • 45:12\n\n"
    "SUMMARY KEYWORDS\nweek, long\n\nSPEAKERS\nJo Lee\n\n"
    + laid("{who}  {time}\n{text}\n\n")
    + "Transcribed by https://otter.ai",
    "Teams": "Visit-20240304_100000-Meeting Recording\nMarch 4, 2024, 10:00AM\n3m 2s\n"
    "Jo Lee started transcription\n"
    + laid("{who}   {time}\n{text}\n").replace("long.\n", "long.\nSpeaker 2 left the meeting\n")
    + "Jo Lee stopped transcription",
    "Teams in German": laid("{who}   {time}\n{text}\n") + "Jo Lee hat die Transkription beendet",
    "Teams on one line": laid("{who}   {time} {text}\n"),
    "Meet": "📝 Notes\nSummary\nJo Lee: asked about the week.\n📖 Transcript\nMar 4, 2024\n"
    + laid("00:0{time}\n\n{who}: {text}\n")
    + "Transcription ended after 00:00:39\nThis editable transcript was computer generated.",
    "Zoom": laid("[{who}] 00:0{time}\n{text}\n\n"),
    "Word": "Audio file\nvisit.mp3\nTranscript\n" + laid("00:0{time} {who}\n{text}\n"),
    "Rev": laid("{who} (0{time}):\n{text}\n\n"),
    "pasted": laid("{who}\n{time}\n{text}\n"),
    "tabs": laid("{time}\t{who}\t{text}\n"),
}


@pytest.mark.parametrize("layout", TIMED)
def test_a_meeting_programs_layout_gives_the_same_turns_in_text_and_in_word(layout):
    text = TIMED[layout]
    for (session,) in (read("a.txt", text), read("a.docx", docx(*text.split("\n"))), read("a", docx(text))):
        assert (said(session), times(session)) == (TURNS, STARTS)


@pytest.mark.parametrize(
    "layout",
    ["{who}-\t{text}\n", "{who} – {text}\n", "{who}; {text}\n", "[{who}] {text}\n", "{who}\n{text}\n\n"],
)
def test_another_mark_may_stand_for_the_colon(layout):
    assert said(read("a.txt", laid(layout))[0]) == TURNS


def test_signatures_are_not_taken_for_speakers():
    content = docx("Hello.", "Coach", "Hi.", "Ann", "More.", "Coach", "Bye.", "Coach")
    assert "No conversation" in refusal("a.docx", content).cause


def test_otter_gives_a_time_alone_where_it_has_no_name():
    assert said(read("a.txt", laid("{who}  {time}\n{text}\n\n") + "0:09\nYes.\n")[0])[-1] == (
        "Unknown",
        "Yes.",
    )


def test_geminis_notes_are_left_out_with_a_notice():
    assert "notes" in notices("a.txt", TIMED["Meet"])[0]
    assert read("a.txt", TIMED["Meet"])[0].meta == {"title": "Mar 4, 2024"}


@pytest.mark.parametrize(
    "layout",
    ["[2024-03-13 10:3{n}] {who}: {text}", "13/03/2024, 10:3{n} - {who}: {text}",
     "[3/13/24, 10:3{n}:00\u202fAM] {who}: {text}", "{who} (13 March 2024 10:3{n}): {text}"],
)  # fmt: skip
def test_dated_lines_are_turns_with_the_time_that_they_were_sent(layout):
    text = "\n".join(layout.format(n=n, who=who, text=text) for n, (who, text) in enumerate(TURNS))
    (session,) = read("a.txt", text)
    assert said(session) == TURNS
    assert [message.sent for message in session.messages] == [f"2024-03-13T10:3{n}:00" for n in range(3)]


def test_a_date_that_could_be_read_two_ways_is_refused():
    error = refusal("a.txt", "[01/02/2024 10:30] Coach: Hello.\n[01/02/2024 10:31] Ann: Hi.")
    assert (error.line, "day or the month" in error.cause) == (1, True)


def test_a_transcribers_marks_are_not_codable():
    text = "I: Ready? [00:00:03] Good. #00:00:04-5#\n"
    text += "(CROSSTALK)\nP: Yes. #00:00:06-1#\nI: Bye.\nEND OF INTERVIEW"
    first, second, third = read("a.txt", text)[0].messages
    assert (first.text, first.skip) == ("Ready? Good. (CROSSTALK)", ((13, 24),))
    assert (second.text, second.end, third.skip) == ("Yes.", 6.1, ((5, 21),))


@pytest.mark.parametrize(
    "blocks",
    [
        [table(["Time", "Speaker", "Text"], *ROWS)],
        [table(*ROWS)],
        [table(*[(str(number), f"{who}:", time, text) for number, (time, who, text) in enumerate(ROWS)])],
        [table(*[(f"{who}\n{time}", text) for time, who, text in ROWS])],
        [table(*[(time, f"{who}: {text}") for time, who, text in ROWS])],
        [table(["Time", "Speaker", "Text"], row) for row in ROWS],
    ],
    ids=["headed", "bare", "numbered", "time with name", "labels in cells", "a table on each page"],
)
def test_a_table_in_word_is_a_transcript(blocks):
    facts = table(["Date", "4 March"], ["Group", "control"])
    (session,) = read("a.docx", docx("Week one", facts, *blocks))
    assert (said(session), times(session)) == (TURNS, STARTS)
    assert session.meta == {"title": "Week one", "date": "4 March", "group": "control"}


def test_a_row_without_a_speaker_goes_on_from_the_last():
    (session,) = read("a.docx", docx(table(*TURNS, ["", "Please."], ["Recording paused"])))
    assert said(session)[-1] == ("Jo Lee", "Go on.\n\nPlease.\n\n[Recording paused]")
    assert session.messages[-1].skip == ((17, 35),)


def test_the_codes_in_a_word_table_are_imported():
    rows = [["Speaker", "Text", "Code"], ["Coach", "Ready?", "Q"], ["Client", "Yes.", "FN"]]
    assert coded(read("a.docx", docx(table(*rows)))[0]) == [("Ready?", "Q"), ("Yes.", "FN")]


def test_tracked_changes_are_read_as_accepted():
    changed = (
        "<w:p><w:pPr><w:tabs><w:tab/></w:tabs></w:pPr><w:r><w:t>Coach: Hello </w:t></w:r>"
        "<w:del><w:r><w:delText>Ann Lee</w:delText></w:r></w:del>"
        "<w:ins><w:r><w:t>P1.</w:t></w:r></w:ins></w:p>"
    )
    data = docx(
        changed, "Sit down.", f"<w:sdt><w:sdtContent>{paragraph('Client: Hi.')}</w:sdtContent></w:sdt>"
    )
    (session,) = read("b.zip", zipped({"a.docx": data}))
    assert said(session) == [("Coach", "Hello P1.\n\nSit down."), ("Client", "Hi.")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(docx("I liked the course.", "It was long."), "No conversation"), (b"\xd0\xcf\x11\xe0", "password")],
    ids=["prose", "locked"],
)
def test_a_document_that_cannot_be_used_is_refused(content, cause):
    assert cause in refusal("a.docx", content).cause


@pytest.mark.parametrize(
    "text",
    [
        laid("{who} [00:0{time}] {text}\n\n"),
        "".join(
            f"JL\n{who}\n0 minutes {n} seconds{time}\n{who} 0 minutes {n} seconds\n{text}\n"
            for n, (time, who, text) in enumerate(ROWS, 1)
        ),
    ],
    ids=["Trint", "Teams' pane"],
)
def test_a_time_after_the_name_needs_no_colon(text):
    (session,) = read("a.txt", text)
    assert (said(session), times(session), session.meta) == (TURNS, STARTS, {})


def test_a_zoom_display_name_in_lower_case_is_a_speaker():
    text = "[Jo Lee] 14:02:11\nHow are you?\n\n[sam's iPad] 14:02:20\nFine.\n\n[Jo Lee] 14:02:25\nGood.\n"
    assert said(read("a.txt", text)[0])[1] == ("sam's iPad", "Fine.")


def test_numbers_that_count_turns_are_no_part_of_the_speaker():
    text = "T = Therapist, C = Client\n\n" + "".join(f"T{n}: Why?\nC{n}: Because.\n" for n in (1, 2, 3))
    messages = read("a.txt", text)[0].messages
    assert [(m.speaker, m.role) for m in messages] == [("T", "provider"), ("C", "client")] * 3
    group = "".join(f"{who}: Yes.\n" for who in ["F1", "F2", "F3", "M1", "M2", "M3", "F1"])
    assert len({m.speaker for m in read("a.txt", group)[0].messages}) == 6


def test_an_emoji_in_word_is_read():
    emoji = "<m:AlternateContent><m:Choice><w:t>?</w:t></m:Choice><m:Fallback><w:t>😊</w:t></m:Fallback>"
    first = f'<w:p xmlns:m="m"><w:r><w:t>Coach: Good </w:t>{emoji}</m:AlternateContent></w:r></w:p>'
    assert said(read("a.docx", docx(first, "Client: Yes."))[0])[0] == ("Coach", "Good 😊")


def test_a_coded_word_table_may_have_wrapped_headings():
    rows = ["Speaker", "What was\nsaid", "Code"], ["Coach", "How?", "Q"], ["Client", "'-Well.", ""]
    assert coded(read("a.docx", docx(table(*rows)))[0]) == [("How?", "Q"), ("'-Well.", None)]


def test_a_time_of_day_on_its_own_line_may_be_an_answer():
    text = "Coach: When do you get up?\nClient:\n7:30\nCoach: And to bed?\nClient: At about\n10:30\n"
    (session,) = read("a.txt", text)
    assert [words for _, words in said(session)[1:]] == ["7:30", "And to bed?", "At about 10:30"]
    assert set(times(session)) == {(None, None)}


@pytest.mark.parametrize(
    ("mark", "named"),
    [
        ("<w:commentReference/>", "comments"),
        ("<w:footnoteReference/>", "footnotes"),
        (
            f"<w:pict><w:txbxContent>{paragraph('She points at the jar.')}</w:txbxContent></w:pict>",
            "text boxes",
        ),
        (f"<w:pict><w:txbxContent>{paragraph('JL')}</w:txbxContent></w:pict>", ""),
    ],
)
def test_what_is_not_read_of_a_word_document_is_reported(mark, named):
    reading = Reading()
    data = docx(f"<w:p><w:r><w:t>Coach: Well?</w:t>{mark}</w:r></w:p>", "Client: Yes.")
    assert [said(found.session)[0] for found in reading.sessions([("a.docx", io.BytesIO(data))])] == [
        ("Coach", "Well?")
    ]
    assert list(reading.notices) == [f"a.docx: its {named} were left out."] * bool(named)

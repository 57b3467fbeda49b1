import pytest

from annotator.formats.values.speakers import guess_role
from tests.formats.files import notices, read, refusal, said

TURNS = [
    ("Coach", "How was your week?"),
    ("Patient", "Fine. The thing is: I get up at 5:30 and my sister said: eat first."),
    ("Coach", "See https://example.org for ideas."),
    ("Patient", "Will do."),
]
PLAIN = "".join(f"{speaker}: {text}\n" for speaker, text in TURNS)


def test_each_turn_is_a_message_with_a_role():
    (session,) = read("visit.1.txt", PLAIN)
    assert (session.id, session.kind, session.meta, said(session)) == ("visit.1", "transcript", {}, TURNS)
    assert [message.role for message in session.messages] == ["provider", "client"] * 2


@pytest.mark.parametrize(
    "content",
    [
        PLAIN.replace("\n", "\r\n\r\n").encode("utf-16"),
        PLAIN.replace("Fine. ", "Fine.\n").replace(" 5:30 ", "\n5:30\n").replace("sister ", "sister\n"),
        PLAIN.replace("See ", "See\n    ").replace("up at", "\nup at"),
        PLAIN.replace("Coach: ", "Coach:\n").replace("Patient: ", "Patient :\t"),
        PLAIN.replace("Coach: See", "COACH:See").replace("Patient: Will", "patient: Will"),
        PLAIN.replace("Coach:", "**Coach:**").replace("Patient:", "**Patient**:"),
        "".join(f"{number}. {line}\n" for number, line in enumerate(PLAIN.splitlines(), 1)),
        "Week one\n========\n" + PLAIN,
        "Coach: Jo Bloggs\nPatient: P07\n\n" + PLAIN,
    ],
    ids=["Windows", "wrapped", "indented", "label alone", "case", "bold", "numbered", "title", "names"],
)
def test_a_transcript_as_people_type_it_gives_the_same_turns(content):
    assert said(read("a.txt", content)[0]) == TURNS


def test_header_lines_become_meta():
    header = "Week one\nCoach: Jo Bloggs\nGroup: control\nDate: 3 March\nDiagnosis: type 2 diabetes\n\n"
    (session,) = read("a.txt", header + PLAIN)
    assert said(session) == TURNS
    assert session.meta == {
        "title": "Week one",
        "coach": "Jo Bloggs",
        "group": "control",
        "date": "3 March",
        "diagnosis": "type 2 diabetes",
    }


@pytest.mark.parametrize(
    "layout",
    ["[{t}] {s}: Hi.", "{t} {s}: Hi.", "{s} ({t}): Hi.", "{s} [{t}]: Hi.", "{s}: [{t}] Hi.", "{t}\n{s}: Hi.",
     "{t} - {s}: Hi.", "{s} {t}: Hi."],
)  # fmt: skip
def test_timestamps_become_start_times(layout):
    text = "\n".join(layout.format(t=t, s=s) for t, s in [("00:00:05", "Coach"), ("1:15.5", "Speaker 2")])
    messages = read("a.txt", text)[0].messages
    assert [(m.speaker, m.text, m.start) for m in messages] == [
        ("Coach", "Hi.", 5),
        ("Speaker 2", "Hi.", 75.5),
    ]


@pytest.mark.parametrize(
    "turns",
    [
        [("Dr. Lee", "Hello"), ("Mrs O'Neil (daughter)", "Hi"), ("Dr. Lee", "Sit down")],
        [("医生", "你好。"), ("病人", "你好。")],
        [("interviewer", "so how are you"), ("p1", "fine"), ("interviewer", "good")],
        [("1", "Hello."), ("P2", "10 a day."), ("1", "Oh.")],
        [("I", "Hello"), ("P", "Hi"), ("I", "Name"), ("P", "Jo")],
        [("Coach", "Ready?"), ("anna", "Yes."), ("Coach", "Good."), ("anna", "Go on.")],
    ],
)
def test_speakers_may_be_called_anything(turns):
    assert said(read("a.txt", "\n".join(f"{speaker}: {text}" for speaker, text in turns))[0]) == turns


def test_paragraphs_and_lists_stay_in_their_turn():
    (session,) = read("a.txt", PLAIN + "\nI ate this:\nMonday: toast.\nNote: no butter.\n")
    assert said(session)[-1] == ("Patient", "Will do.\n\nI ate this: Monday: toast. Note: no butter.")


def test_someone_who_speaks_once_is_a_speaker_and_is_pointed_out():
    text = PLAIN + "Wife: He won't.\n"
    assert said(read("a.txt", text)[0])[-1] == ("Wife", "He won't.")
    assert "“Wife”" in notices("a.txt", text)[0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (" \n", "empty"),
        ("Dear Ann,\nOne thing: bring your diary.\nWarning: the lift is broken.\n", "No conversation"),
        ("From: Ann\nTo: Jo\n\nHow are you?\n\nFrom: Jo\n", "email"),
        ("Some prose.\n" * 40 + PLAIN, "more than 30 lines"),
        (f"Session: 1\n\n{PLAIN}\nSession: 2\n\n{PLAIN}", "another conversation"),
        (PLAIN + "Coach; Goodbye.\n", "“Coach” seems to start a turn"),
        ("Coach: Hello. Client: Hi.", "“Client” seems to start a turn"),
    ],
    ids=["empty", "letter", "email", "prose first", "two sessions", "mistyped label", "lost line break"],
)
def test_text_that_is_not_one_conversation_is_refused(content, cause):
    assert cause in refusal("a.txt", content).cause


@pytest.mark.parametrize(
    ("speaker", "role"),
    [("COUNSELLOR", "provider"), ("Dr Shah", "provider"), ("participant_2", "client"),
     ("Interviewee", "client"), ("Patient's wife", None), ("Drew", None), ("C", None)],
)  # fmt: skip
def test_roles_are_guessed_only_from_plain_names(speaker, role):
    assert guess_role(speaker) == role


def test_a_header_can_give_the_speakers_their_roles():
    (session,) = read("a.txt", "Coach: Jo\nP: Patient\n\nJo: Ready?\nP: Yes.\nJo: Good.\n")
    assert [message.role for message in session.messages] == ["provider", "client", "provider"]


def test_opening_greetings_are_not_taken_for_a_header():
    (session,) = read("a.txt", "Coach: Hello Ann\nPatient: Hi\n\n" + PLAIN)
    assert said(session) == [("Coach", "Hello Ann"), ("Patient", "Hi"), *TURNS]


def test_a_remark_beside_a_name_makes_no_new_speaker():
    assert said(read("a.txt", PLAIN + "Coach [laughs]: Good.\n")[0])[-1] == ("Coach", "[laughs] Good.")


@pytest.mark.parametrize("wrapped", ["\n[inaudible 00:03:12] then.", " [inaudible\n00:03:12]\nthen."])
def test_a_transcribers_timed_remark_stays_in_its_turn(wrapped):
    assert said(read("a.txt", f"{PLAIN}Coach: And{wrapped}")[0])[-1][1] == "And [inaudible 00:03:12] then."


def test_colours_copied_from_a_terminal_hide_no_speaker():
    assert said(read("a.txt", PLAIN.replace("Patient:", "\x1b[32mPatient:\x1b[0m"))[0]) == TURNS

"""CHAT, Transcriber, ELAN and Praat files from other programs."""

import pytest

from annotator.formats.transcripts.markup import chat_words
from tests.formats.files import notices, read, refusal, said
from tests.formats.transcripts.examples import PIECES, TIERS, TRS, TURNS, eaf, textgrid, times

INTERVIEW = """@Begin
@Participants:\tPAR Participant, INV Investigator
@ID:\teng|Clinic|PAR|71;|female|ProbableAD||Participant|12|18|
@ID:\teng|Clinic|INV||male|||Investigator|||
@Date:\t04-MAR-2024
*INV:\twhat do you see ?
*PAR:\txxx .
*INV:\tsorry ?
@End
"""


def test_chat_headers_give_roles_and_the_participants_facts():
    (session,) = read("a.cha", INTERVIEW)
    assert [message.role for message in session.messages] == ["provider", "client", "provider"]
    assert session.meta == {
        "date": "04-MAR-2024",
        "language": "eng",
        "corpus": "Clinic",
        "age": "71",
        "sex": "female",
        "group": "ProbableAD",
        "education": "12",
        "custom": "18",
        "INV sex": "male",
    }


def test_an_unintelligible_turn_is_shown_but_not_coded():
    message = read("a.cha", INTERVIEW)[0].messages[1]
    assert (message.text, message.skip) == ("(unintelligible)", ((0, 16),))


@pytest.mark.parametrize(
    ("utterance", "words"),
    [
        ("&-uh <the boy> [//] the &+g girl [* s] is [/] is +...", "uh the boy the g- girl is is…"),
        ("+< (be)cause it's gonna [: going to] fa:ll +/?", "because it's gonna fall?"),
        ("the cookie_jar 0is (1.5) on ice+cream@c , xxx &=laughs . [+ gram]", "the cookie jar on ice-cream."),
        ("+\" wh⌈ich⌉ ↑one↘ is n't &*INV:mhm °here° !", "which one isn't here!"),
        ("0 [=! nods] .", ""),
    ],
)
def test_chat_markup_goes_and_what_was_said_stays(utterance, words):
    assert chat_words(utterance) == words


def test_a_broken_chat_line_is_refused_with_its_number():
    assert refusal("a.cha", INTERVIEW.replace("*PAR:", "*PAR")).line == 7


def test_two_who_speak_at_once_in_transcriber_each_have_a_turn():
    both = '<Turn speaker="b a" startTime="7" endTime="8"><Who nb="1"/>Très.<Who nb="2"/>'
    content = TRS.replace('<Turn speaker="a" startTime="7" endTime="8">', both)
    (session,) = read("a.trs", content.encode("latin-1"))
    assert said(session)[1:] == [("Client", "Busy & long. Très."), ("Coach", "Go on.")]
    assert times(session)[1:] == [(3.5, 8), (7, 8)]
    assert session.meta == {"media": "visit", "sex": "female", "Coach sex": "male"}
    assert "number “3”" in refusal("a.trs", content.replace('nb="2"', 'nb="3"')).cause


both_programs = pytest.mark.parametrize("file", [eaf, textgrid])


@both_programs
def test_only_each_speakers_transcript_is_read_and_the_other_tiers_are_named(file):
    others = {
        "Coach - words": [(1, 1.5, "How"), (1.5, 2, "was")],
        "Coach - phones": [(1, 1.2, "h")],
        "comments": [(0, 1, "A door slams.")],
        "Kim": [(1, 2, "OQ"), (2, 4, "GI")],
    }
    content = file(others | TIERS)
    assert said(read("a", content)[0]) == TURNS
    assert all(name in notices("a", content)[0] for name in others)


@both_programs
def test_one_tier_may_say_who_speaks_on_another(file):
    pieces = [(who, number, number + 1, text) for number, (who, _, _, text) in enumerate(PIECES)]
    tiers = {"speaker": [(a, b, who) for who, a, b, _ in pieces], "text": [piece[1:] for piece in pieces]}
    assert said(read("a", file(tiers))[0]) == TURNS


@both_programs
def test_tiers_of_labels_are_no_conversation(file):
    assert "labels, not words" in refusal("a", file({"Ann": [(0, 1, "S")], "Jo": [(1, 2, "S")]})).cause


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("°h <<p> we[ll (.) the mu]sic> ((coughs)) is !LOU::D!;=", "well the music is LOUD;"),
        ('and [cough] {unclear} [name] sai~(said)[s] <mm> "no"', 'and [name] sai- "no"'),
    ],
)
def test_notation_on_a_tier_goes_and_what_was_said_stays(text, words):
    assert said(read("a", textgrid({"Ann": [(0, 1, "sil"), (1, 2, text)]}))[0]) == [("Ann", words)]


def test_elan_text_may_hang_from_a_tier_of_references():
    def child(name, text):
        return (
            f'<TIER TIER_ID="{name}" PARENT_REF="ref@Ann"><ANNOTATION><REF_ANNOTATION ANNOTATION_ID="{name}" '
            f'ANNOTATION_REF="a1"><ANNOTATION_VALUE>{text}</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION></TIER>'
        )

    content = eaf(
        {"ref@Ann": [(1, 2, "visit.001")]}, child("ft@Ann", "I am well.") + child("tx@Ann", "Bien.")
    )
    (session,) = read("a.eaf", content)
    assert (said(session), times(session)) == ([("Ann", "Bien.")], [(1, 2)])


def test_elans_participant_names_the_speaker():
    content = eaf({"A": [(1, 2, "Hello.")]}).replace('TIER_ID="A"', 'TIER_ID="A" PARTICIPANT="Nurse"')
    assert said(read("a.eaf", content)[0]) == [("Nurse", "Hello.")]


def test_a_chronological_textgrid_is_read():
    content = (
        '"Praat chronological TextGrid text file"\n0 9 ! Time domain.\n2 ! Number of tiers.\n'
        '"IntervalTier" "Ann" 0 9\n"TextTier" "bell" 0 9\n! Ann:\n1 0 2\n"Hello!"\n2 1.5 "ding"\n'
    )
    assert said(read("a", content)[0]) == [("Ann", "Hello!")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (textgrid(TIERS)[:-12], "damaged or incomplete"),
        (textgrid(TIERS).replace("<exists>\n2", "<exists>\n1"), "damaged or incomplete"),
        (textgrid(TIERS).replace('"TextGrid"', '"Pitch 1"'), "not a TextGrid"),
        ("ooBinaryFile\bTextGrid\0", "binary"),
    ],
    ids=["cut short", "miscounted", "pitch", "binary"],
)
def test_a_praat_file_that_cannot_be_used_is_refused(content, cause):
    assert cause in refusal("a.TextGrid", content).cause


def test_a_word_that_another_speaker_puts_in_is_their_turn():
    (session,) = read("a.cha", "*PAR:\tI went &*INV:mhm home &*INV:oh_dear .\n*PAR:\tthen I slept .")
    assert said(session) == [("PAR", "I went home."), ("INV", "mhm oh dear"), ("PAR", "then I slept.")]
    assert session.messages[1].role == "provider"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("It cost £20 (.) and was 38° out", "It cost £20 and was 38° out"),
        ("Ask [name] (...) for „Brot“", "Ask [name] for „Brot“"),
        ("and then (I could not breathe) at all", "and then (I could not breathe) at all"),
    ],
)
def test_signs_and_brackets_that_are_no_notation_stay(text, words):
    assert said(read("a.eaf", eaf({"Jo": [(1, 2, text)]}))[0]) == [("Jo", words)]

import io
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.formats.choices import Choices
from annotator.formats.masking.masker import Masker
from annotator.formats.masking.placeholders import Placeholders
from annotator.formats.reading import read_sessions
from annotator.formats.source import Found
from annotator.formats.tables.turns import join_pieces
from annotator.formats.validity import check_session
from annotator.formats.values.people import Person
from modelsvc.corpus import Coding, Message, Session
from tests.formats.files import coded
from tests.formats.transcripts.examples import TRS

PEOPLE = (
    Person("Will O'Neil", "will.oneil@example.org"),
    Person("Lefèvre, Zoë", "z@example.org"),
    Person("May van Dijk", "mvd@example.org"),
    Person("王小明", "wang@example.org"),
    Person("Healthy Habits Team", "team@example.org"),
    Person("Walk With Ease", "info@example.org"),
    Person("Tia Rourke Health Coach", "coach@example.org"),
)


def masked(session, people=PEOPLE, **choices):
    masker = Masker(Choices(mask="all", **choices), Placeholders(str), None, surveying=False)
    return masker.masked(Found(session, "file", None, people=people), ())


def mask(text, **choices):
    return masked(Session("s", "email", (Message("Coach", text),)), **choices).messages[0].text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Will O'Neil met zoe, and Will's dog.", "[Person 1] met [Person 2], and [Person 1]'s dog."),
        ("Ask ZOË LEFEVRE or Z. Lefèvre.", "Ask [Person 1] or [Person 1]."),
        ("hi will,\nMay van Dijk called.", "hi [Person 1],\n[Person 2] called."),
        ("Ask Tia Rourke, the health coach.", "Ask [Person 1], the health coach."),
        ("你好王小明。", "你好[Person 1]。"),
        ("Dr Patel and my wife Ana", "Dr [Person 1] and my wife [Person 2]"),
        ("A@b.org, a@B.org or c [at] d [dot] org.", "[Email 1], [Email 1] or [Email 2]."),
        ("See https://a.org/x?y=1, www.b.de or (c.com/d).", "See [Link 1], [Link 2] or ([Link 3])."),
        ("+44 7700 900123 or 07700 900123.", "[Phone 1] or [Phone 1]."),
        ("(313) 555-0142, 313.555.0142, 555-0142", "[Phone 1], [Phone 1], [Phone 2]"),
        ("06 12 34 56 78 or 030/1234567", "[Phone 1] or [Phone 2]"),
        (
            "I live at 7 mill lane or 88 Harbor Circle, Tampa FL 33602.",
            "I live at [Address 1] or [Address 2].",
        ),
        ("Oneil is will.o at gmail dot com", "[Person 1] is [Email 1]"),
        ("The Rourkes and the lefèvres. Rourkes'!", "The [Person 1]s and the [Person 2]s. [Person 1]s'!"),
        ("Mr Jones and the Joneses", "Mr [Person 1] and the [Person 1]es"),
        ("Ms Doe is in. Does she know the Does?", "Ms [Person 1] is in. Does she know the [Person 1]s?"),
        ("thanks\nwill", "thanks\n[Person 1]"),
        ("At 12 Mill Lane, LS1 4AP.", "At [Address 1], [Address 2]."),
    ],
    ids=lambda text: text[:12],
)
def test_identifiers_become_placeholders(text, expected):
    assert mask(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "I will try, and may fail. Will you help? May I start in May, or on May 3?",
        "The team wants healthy habits. Walk with ease.",
        "On 2025-03-01 10:30 and 01.03.2025 I ate 1200-1500 calories, then 800-1200.",
        "Readings were 120 130 125 140, or 120/80. I did 10,000 steps, 1.5 miles.",
        "Take 2 Tablets Each Way, after a 5 mile road race. [cid:image001.png@01DB8C.5A3F]",
        "It's Thanksgiving here, and I had 2 rocky road bars.",
        "Wills are dull, and the wills of others more so.",
        "I tried.It was hard, e.g. at night.",
    ],
    ids=lambda text: text[:12],
)
def test_ordinary_words_and_numbers_are_left(text):
    assert mask(text) == text


def test_terms_are_added_and_wrong_finds_are_kept():
    text = "Zoe works at ACME\n> Foods, see nhs.uk/live-well."
    assert mask(text, terms=["Acme Foods"], keep=["nhs.uk/live-well"]) == (
        "[Person 1] works at [Term 1], see nhs.uk/live-well."
    )


def test_a_transcripts_speakers_id_metadata_and_memo_are_masked_but_not_its_anonymous_labels():
    messages = tuple(Message(name, "Thanks, Priya.") for name in ("Priya Nair", "Coach", "P01", "Speaker 2"))
    coding = Coding("kim", (), memo="Priya was tired")
    session = Session("priya_nair_2", "transcript", messages, {"Interviewer": "Tom Reid", "arm": "Weekly"})
    result = masked(session, people=())
    assert [message.speaker for message in result.messages] == ["Person 1", "Coach", "P01", "Speaker 2"]
    assert (result.id, result.meta) == ("Person 1_2", {"Interviewer": "[Person 2]", "arm": "Weekly"})
    with_memo = masked(Session("s", "transcript", (Message("Priya", "Hi."),), {}, (coding,)), people=())
    assert with_memo.codings[0].memo == "[Person 1] was tired"


@given(st.lists(st.sampled_from(["Hello Zoë.", "Mail a@b.org now.", "Fine.", "Ask Lefèvre!"]), min_size=1))
def test_each_segment_keeps_its_words_and_its_code(pieces):
    text, segments = join_pieces(0, [(piece, str(number)) for number, piece in enumerate(pieces)])
    result = masked(Session("s", "email", (Message("Coach", text),), {}, (Coding("kim", tuple(segments)),)))
    check_session(result)
    assert coded(result) == [(mask(piece), str(number)) for number, piece in enumerate(pieces)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0113 496 0000 / 07700 900123", "[Phone 1] / [Phone 2]"),
        ("0113 496 0000/07700 900123", "[Phone 1]/[Phone 2]"),
        ("Tel.07700 900123 or 030 / 1234567", "Tel.[Phone 1] or [Phone 2]"),
        ("My mum Brenda and my GP, Sarah Khan", "My mum [Person 1] and my GP, [Person 2]"),
        ("my friend, Mr. Patel", "my friend, Mr. [Person 1]"),
        ("At 8:08 PM -0500 3/26/01, Tel: 555-0100/319272", "At 8:08 PM -0500 3/26/01, Tel: [Phone 1]"),
        ("our granddaughter Ellie", "our granddaughter [Person 1]"),
        ("DOB: 03/04/1961, MRN 00482913.", "DOB: [Id 1], MRN [Id 2]."),
        ("I was born on 3 April 1961.", "I was born on [Id 1]."),
        ("My NHS number is 943 476 5919 and 123-45-6789", "My NHS number is [Id 1] and [Id 2]"),
    ],
)
def test_relatives_record_numbers_and_phones_side_by_side_are_masked(text, expected):
    assert mask(text) == expected


def test_a_term_is_found_however_its_accents_are_encoded():
    assert mask("Ask Rene\u0301e or Noël.", terms=["Renée", "Noe\u0308l"]) == "Ask [Term 1] or [Term 2]."


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "Jo Bloggs: Interviewer\nDOB: 3.4.1961\n\nJo Bloggs: How are you?\nClient: Fine.\n"),
        ("a.trs", TRS.replace("Coach", "Jo Bloggs")),
        ("a.cha", "@Participants:\tPAR Bloggs Participant\n*INV:\thello Bloggs ."),
    ],
)
def test_what_a_transcripts_header_says_of_people_is_masked(name, content):
    found = next(read_sessions(name, io.BytesIO(content.encode())))
    session = Masker(Choices(mask="all"), Placeholders(str), None, surveying=False).masked(found, ())
    assert not re.search("(?i)bloggs|1961", repr(session))

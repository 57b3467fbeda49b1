import random
from contextlib import suppress
from email.message import EmailMessage

import pytest

from annotator.formats.errors import FormatError
from tests.formats.files import read, refusal, zipped
from tests.formats.mail.examples import (
    ANA,
    COACHING,
    JO,
    OUTLOOK_THREAD,
    email,
    mbox,
    outline,
    own_words,
    sessions,
)

ASKED = "What would you like to change?"
THREADS = [
    [("Jo", f"Hi Ana,\n\n{ASKED}"), ("Ana", "I want to cook more. Call me on 07700 900123.")],
    [("Jo", f"Hi Will,\n\n{ASKED}"), ("Will", "I will walk to work.")],
    [("Jo", "Try https://recipes.example.org/ana and tell me, Ana.")],
]


def test_emails_make_the_same_threads_however_they_are_packed_ordered_or_repeated():
    in_zip = zipped({f"{number}.eml": each for number, each in enumerate(COACHING)})
    for files in (COACHING, COACHING[::-1], [mbox(*COACHING)], [in_zip, mbox(*COACHING)]):
        assert sorted(outline(sessions(*files))) == sorted(THREADS)


def test_a_correspondent_has_one_session_whatever_the_subjects():
    found = sessions(*COACHING, group="correspondent")
    assert [session.id for session in found] == ["Ana Ferreira", "Will Okafor"]
    assert outline(found) == [THREADS[0] + THREADS[2], THREADS[1]]


def test_whoever_writes_to_everyone_is_the_provider_unless_the_admin_says_otherwise():
    assert [m.role for m in sessions(*COACHING)[0].messages] == ["provider", "client"]
    pair = COACHING[0], COACHING[2]
    assert [m.role for m in sessions(*pair)[0].messages] == [None, None]
    chosen = sessions(*pair, roles={"ana77@example.com": "client"})
    assert [m.role for m in chosen[0].messages] == ["provider", "client"]


def test_emails_are_ordered_by_the_moment_not_by_the_clock():
    late = email(ANA, JO, 1, "Second.", "Re: Week 1").replace(b"09:00:00 +0000", b"05:00:00 -0800")
    assert outline(sessions(late, email(text="First."))) == [[("Jo", "First."), ("Ana", "Second.")]]


def test_the_same_words_on_another_day_are_not_a_duplicate():
    assert len(sessions(email(day=1), email(day=8))) == 2


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_a_saved_thread_becomes_its_emails_in_order(encoding):
    (session,) = sessions(OUTLOOK_THREAD.replace("\n", "\r\n").encode(encoding), name="P07.txt")
    assert outline([session]) == [[("Jo", "What gets in the way?"), ("Ferreira,", "Mostly the evenings.")]]
    assert (session.id, session.messages[1].sent) == ("P07", "2025-03-04T14:15:00")


@pytest.mark.parametrize(
    "heading",
    ["{}\nMon, Mar {}, 9:00 AM (2 days ago)\nto me\n", "{}\tMon, Mar {}, 2025 at 9:00 AM\nTo: x@example.org"],
    ids=["copied", "printed"],
)
def test_a_thread_from_gmail_becomes_its_emails_in_order(heading):
    text = (
        f"Week 1\nInbox\n\n{heading.format(JO, 3)}\nHow was it?\n\n"
        f"{heading.format(ANA, 4)}\nFine.\n[Quoted text hidden]\n"
    )
    assert outline(sessions(text)) == [[("Jo", "How was it?"), ("Ana", "Fine.")]]


def test_a_web_page_is_not_an_email_and_an_email_is_not_a_readme():
    assert "web page" in refusal("a.html", "<html><p>Hello</p><p>Best,</p><p>Jo</p>").cause
    assert len(read("a.zip", zipped({"Licence renewal.eml": email(), "Inbox.msf": "//"}))) == 1


def test_a_thread_whose_dates_could_be_read_two_ways_keeps_its_order_and_no_dates():
    text = OUTLOOK_THREAD.replace("Tuesday, March 4, 2025", "01/04/2025")
    (session,) = sessions(text.replace("Monday, March 3, 2025", "02/03/2025"))
    assert [(m.speaker, m.sent) for m in session.messages] == [("Jo Marsh", None), ("Ferreira, Ana", None)]


def test_earlier_emails_are_unfolded_on_request_without_repeating_those_that_are_there():
    assert outline(sessions(COACHING[2], unfold=True)) == [THREADS[0]]
    assert outline(sessions(COACHING[0], COACHING[2], unfold=True)) == [THREADS[0]]


def test_a_thread_from_apple_mail_is_unfolded_through_each_level_of_quotation():
    text = (
        f"From: {JO}\nSubject: Re: Week 1\nDate: 5 March 2025\n\nGood.\n\n"
        f"> On 4 Mar 2025, at 09:00, {ANA} wrote:\n>\n> Fine.\n>\n"
        f">> On 3 Mar 2025, at 09:00, {JO} wrote:\n>>\n>> How was it?\n"
    )
    assert outline(sessions(text)) == [[("Jo", "How was it?"), ("Ana", "Fine."), ("Jo", "Good.")]]


def test_a_bare_forward_and_an_attached_email_give_the_email_inside():
    inline = f"---------- Forwarded message ---------\nFrom: {ANA}\nDate: 2 March 2025\nTo: {JO}\n\nI ran."
    assert outline(sessions(email(text=inline, subject="Fwd: Week 1"))) == [[("Ana", "I ran.")]]
    inner, outer = EmailMessage(), EmailMessage()
    inner["From"], outer["From"] = ANA, JO
    inner.set_content("I ran.")
    outer.add_attachment(inner)
    assert outline(sessions(outer.as_bytes())) == [[("Ana", "I ran.")]]


def test_encodings_flowed_text_and_escaped_lines_are_undone():
    raw = (
        b"From: =?iso-8859-1?Q?Lef=E8vre=2C_Zo=EB?= <z@example.org>\nSubject: Caf\xc3\xa9\n"
        b"Content-Type: text/plain; charset=us-ascii; format=flowed\n\nIt\x92s one \nline.\n\n"
        b">From now on.\n\nFrom here too.\n"
    )
    (message,) = sessions(mbox(raw))[0].messages
    assert (message.speaker, message.subject) == ("Lefèvre, Zoë", "Café")
    assert message.text == "It’s one line.\n\nFrom now on.\n\nFrom here too."


def test_a_problem_in_a_mailbox_names_its_line_and_mail_with_no_words_is_refused():
    first = email()
    error = refusal("a.mbox", mbox(first, email(text="word\n" * 210_000)))
    assert (error.line, "limit" in error.cause) == (first.count(b"\n") + 3, True)
    assert "no conversation" in refusal("a.eml", email(text="")).cause


def test_a_transcript_that_speaks_of_email_is_still_a_transcript():
    text = "Coach: Hi.\nClient: I got this.\nSent from my iPhone\nCoach: I see.\nClient: Yes.\n"
    assert read("a.txt", text)[0].kind == "transcript"


def test_every_sample_gives_email_with_words_to_code(shared):
    paths = [path for kind in ("eml", "mbox", "msg") for path in (shared / "formats" / kind).glob("*/*")]
    assert paths
    for path in paths:
        found = (
            read("renamed", path.read_bytes())
            if path.suffix != ".eml"
            else read(path.name, path.read_bytes())
        )
        assert all(session.kind == "email" and own_words(session.messages[0]) for session in found)
        if path.suffix == ".eml":
            assert own_words(found[0].messages[0]) == ["Hello"]


def mutated(data, chance):
    data = bytearray(data)
    for _ in range(chance.randint(1, 6)):
        start = chance.randrange(len(data))
        other = chance.randrange(len(data))
        pieces = [b"", bytes([chance.randrange(256)]), b"\n", b"\n> ", b"=?", data[other : other + 60]]
        data[start : start + chance.choice([0, 1, 1, 30])] = chance.choice(pieces)
    return bytes(data)


@pytest.mark.parametrize(
    "data", [mbox(*COACHING), OUTLOOK_THREAD.encode(), email(text="<p>Hi<br>x", subtype="html")], ids=len
)
def test_damaged_mail_raises_only_the_import_error(data):
    chance = random.Random(7)
    for number in range(150):
        with suppress(FormatError):
            assert sessions(mutated(data, chance), unfold=bool(number % 2))


def test_damaged_outlook_files_raise_only_the_import_error(shared):
    chance = random.Random(7)
    data = (shared / "formats/msg/outlook-message-parser/simple sent.msg").read_bytes()
    for _ in range(60):
        with suppress(FormatError):
            assert read("a.msg", mutated(data, chance))


@pytest.mark.parametrize("line", [b"From \r\n", b"From - \n", b"From jo@example.org 2025-03-01 09:00\n"])
def test_a_mailbox_is_cut_at_each_form_of_separator(line):
    assert outline(sessions(b"".join(line + each + b"\n" for each in COACHING))) == THREADS


def test_a_sentence_that_starts_with_from_does_not_cut_a_mailbox():
    text = "Hello.\nFrom the time you get up at 7:30 drink water.\nAnd walk."
    assert outline(sessions(mbox(email(text=text)))) == [[("Jo", text)]]


@pytest.mark.parametrize("date", ["{} March 2025", "0{}/11/2025 10:00"])
def test_a_short_answer_that_is_given_again_in_a_saved_thread_is_kept(date):
    def one(sender, day, text):
        return f"From: {sender}\nDate: {date.format(day)}\nSubject: Re: Steps\n\n{text}\n\n"

    thread = "".join(one(JO, day, f"Did you walk {day} miles?") + one(ANA, day, "Yes.") for day in (1, 2, 9))
    assert outline(sessions(thread))[0].count(("Ana", "Yes.")) == 3


@pytest.mark.parametrize(
    ("charset", "data", "text"),
    [
        ("windows-874", "สวัสดีค่ะ".encode("cp874"), "สวัสดีค่ะ"),
        ("ISO-8859-8-I", "שלום לך".encode("iso8859-8"), "שלום לך"),
        ("shift_jis", "①こんにちは".encode("cp932"), "①こんにちは"),
        ("euc-kr", "똠 안녕".encode("cp949"), "똠 안녕"),
        ("utf-8", "It’s café time".encode() + b"\xe2\x80", "It’s café time\ufffd"),
        ("utf-8", "It’s café time".encode("cp1252"), "It’s café time"),
        ("us-ascii", "It’s café time".encode(), "It’s café time"),
    ],
)
def test_text_is_decoded_as_mail_programs_mean_their_charsets(charset, data, text):
    head = f"From: {JO}\nContent-Type: text/plain; charset={charset}\n\n"
    assert outline(sessions(head.encode() + data)) == [[("Jo", text)]]

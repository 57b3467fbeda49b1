import pytest

from tests.formats.mail.examples import ANA, JO, email, own_words, sessions


def codable(text, **options):
    return own_words(sessions(email(ANA, JO, text=text, **options))[0].messages[0])


@pytest.mark.parametrize(
    "ending",
    [
        "On Mon, Mar 3, 2025 at 9:00 AM Jo Marsh <jo@example.org> wrote:\n> How was it?",
        "On Mon, Mar 3, 2025 at 9:00 AM Jo Marsh <jo@example.org>\nwrote:\n\nHow was it?",
        "On 3/3/25 9:00 AM, Jo wrote:\nHow was it?",
        "Jo Marsh wrote:\n> How was it?",
        "Am 03.03.2025 um 09:00 schrieb Jo Marsh <jo@example.org>:\n\n> Wie war es?",
        "Le lun. 3 mars 2025 à 09:00, Jo Marsh a écrit :\n> Alors ?",
        "El lun, 3 mar 2025 a las 9:00, Jo (<jo@example.org>) escribió:\n\n> ¿Qué tal?",
        "Op ma 3 mrt. 2025 om 09:00 schreef Jo <jo@example.org>:\n> Hoe ging het?",
        "2025-03-03 9:00 GMT+01:00 Jo Marsh <jo@example.org>:\n> How was it?",
        "пн, 3 мар. 2025 г. в 09:00, Jo <jo@example.org>:\n> Как дела?",
        "Jo <jo@example.org> 于2025年3月3日周一 09:00写道：\n> 你好",
        "________________________________\nFrom: Jo Marsh\nSent: 3 March 2025 09:00\nTo: Ana\n\nHow was it?",
        "Von: Jo Marsh\nGesendet: Montag, 3. März 2025 09:00\nAn: Ana\nBetreff: Woche 1\n\nWie war es?",
        "De : Jo Marsh\nEnvoyé : lundi 3 mars 2025 09:00\nÀ : Ana\nObjet : Semaine 1\n\nAlors ?",
        "-------- Original message --------From: Jo <jo@example.org> Date: 3/3/25 9:00 AM How was it?",
        "On Monday, March 3, 2025, 09:00:01 AM EST, Jo <jo@example.org> wrote:  How\nwas it?",
        ">>> Jo Marsh <jo@example.org> 3/3/2025 9:00 AM >>>\nHow was it?",
        "Warmly,\nAna Ferreira, MPH\n(313) 555-0100\n\nEvery journey starts with one step.",
        "-- \nAna Ferreira\n07700 900123",
        "Kind regards,\n\nAna Ferreira\nOffice Manager | Acme\nT: 020 7946 0000",
        "Ana",
        "[cid:image001.png@01DB8C.5A3F]",
        '-- \nAna Ferreira\n"Be the change that you wish to see" - Anon',
        "Regards,\nAna Ferreira\nT: 020 7946 0000\nMy working days are Monday and Friday\n\n****** ******\n\n"
        "This message may contain confidential information. If you are not the intended recipient, delete it."
        "\n\nOur mail service is approved for patient data.\n\nFor more information, see how you can switch.",
        "Sent from my iPhone",
        "Von meinem iPad gesendet",
        "This email and any attachments are confidential and intended solely for\nthe addressee.",
    ],
    ids=lambda ending: ending[:12],
)
def test_quotations_headers_and_signatures_are_kept_but_not_codable(ending):
    (message,) = sessions(email(ANA, JO, text=f"It went well.\n\n{ending}"))[0].messages
    assert message.text == f"It went well.\n\n{ending}"
    assert own_words(message) == ["It went well."]


@pytest.mark.parametrize(
    "text",
    [
        "On Monday my doctor wrote:\nno more salt.",
        "On 3 March 2025 at 9:00 I wrote:\nI will stop.",
        "My goal is\n> 5 servings a day.",
        "From: 80 kg\nTo: 75 kg\nThat is my plan.",
        "Two things.\n--\nI also want to say that I slept badly all week.",
        "Thanks,\nthat helped me a lot.",
        "Thanks!",
        "I bought:\n-Apples\n-Pears",
        "Sent from my doctor's office, the results were fine.",
        "This email is hard to write.",
        "My plan:\n\nWalk Daily\nEat Breakfast",
    ],
    ids=lambda text: text[:12],
)
def test_own_words_that_look_like_quotations_or_signatures_stay_codable(text):
    assert codable(text) == [text]


def test_answers_between_quoted_lines_and_a_postscript_stay_codable():
    text = "On 3/3/25 9:00 AM, Jo wrote:\n> Sleep?\nBetter.\n\n> Food?\n\nWorse.\n\nBest,\nAna\n\nPS I ran!"
    assert codable(text) == ["Better.", "Worse.", "PS I ran!"]


def test_answers_typed_into_an_unmarked_quotation_are_found_from_the_email_that_it_quotes():
    asked = "How did you sleep this week?\nWhat did you eat for breakfast?\n\nBest,\nJo"
    reply = (
        "See below.\n\nFrom: Jo Marsh\nSent: 1 March 2025 09:00\nTo: Ana\nSubject: Week 1\n\n"
        "How did you sleep\nthis week? Badly, to be honest.\n"
        "What did you eat for breakfast?\nToast.\n\nBest,\nJo"
    )
    (session,) = sessions(email(JO, ANA, 1, asked), email(ANA, JO, 2, reply, "RE: Week 1"))
    assert own_words(session.messages[1]) == ["See below.", "Badly, to be honest.", "Toast."]


def test_html_gives_its_text_with_quotations_marked_and_indentation_not():
    html = (
        "<html><head><style>p {color: red}</style></head><body><div>Fish &amp; chips<br>twice.</div>"
        '<blockquote style="margin:0 0 0 40px;border:none">And once more.</blockquote>'
        '<div class="gmail_quote">On Mon, Mar 3, 2025 at 9:00 AM Jo &lt;jo@example.org&gt; wrote:<br>'
        '<blockquote class="gmail_quote"><p>What did you eat?</p></blockquote></div>'
        "<![if !supportLists]><p>Sorry.</p><![endif]></body></html>"
    )
    assert codable(html, subtype="html") == ["Fish & chips\ntwice.\nAnd once more.", "Sorry."]


def test_sample_bodies_keep_what_their_authors_expect(shared):
    paths = sorted((shared / "formats/email-bodies/email_reply_trimmer").glob("test_emails_*"))
    assert paths
    for path in paths:
        expected = path.with_name(path.name.replace("_emails_", "_trimmed_")).read_text().strip()
        assert own_words(sessions(path.read_bytes())[0].messages[0]) == [expected]


def test_a_list_under_two_dashes_is_no_signature():
    text = "Try these:\n--\nWalk daily\nDrink water"
    assert codable(text) == [text]


def test_words_below_a_footer_stay_codable():
    text = "Good.\n\nBest,\nAna\n\nThis email is intended only for the addressee.\n\nThe walk went well."
    assert codable(text) == ["Good.\n\nBest,\nAna", "The walk went well."]


@pytest.mark.parametrize(("above", "is_own"), [("My plan is this:", True), ("Jo wrote:", False)])
def test_a_bare_blockquote_quotes_only_below_a_line_that_says_whom(above, is_own):
    html = f"<p>Hello.</p><p>{above}</p><blockquote>Walk daily.</blockquote>"
    (session,) = sessions(email(text=html, subtype="html"))
    assert ("Walk daily." in own_words(session.messages[0])[-1]) == is_own

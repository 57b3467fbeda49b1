import orjson
import pytest

from tests.formats.files import notices, read, refusal, said
from tests.formats.transcripts.examples import PIECES, SEGMENTS, TIMES, TURNS, captions, times


def cues(*texts: str, gap: int = 0) -> str:
    pieces = [("", n * (1 + gap), n * (1 + gap) + 1, text) for n, text in enumerate(texts)]
    return captions("{text}", pieces=pieces)


@pytest.mark.parametrize(
    "content",
    [
        "WEBVTT\n\nNOTE by: me\n\nSTYLE\n::cue { color: red }\n\n" + captions("<v.loud {who}><i>{text}</i>"),
        captions("{who}: {text}").replace("\n\n", "\n"),
        captions("{who}: {text}").replace("0\nC", "0 align:start line:0%\nC"),
        captions("{who}: {text}").replace("\n\n3", "\n\nNOTE check this\nlater\n\n3"),
        captions("{who}:\n{text}"),
        captions("[{who}]: {text}"),
        captions("[{who}] {text}"),
        captions("({who})\n{text}"),
        captions(">> {who}: {text}"),
        captions("{{\\an8}}<font color=red>{who}: {text}</font>", ","),
        captions("{who}: {text}").replace("Coach: Tell", "Tell"),
        "".join(f"0:0:{a}.0 --> 0:0:{b}.0\n{who}\n{text}\n" for who, a, b, text in PIECES).replace(
            ".5.0", ".500"
        ),
        "".join(f"0:00:{a:06.3f},0:00:{b:06.3f}\n{who}: {text}\n\n" for who, a, b, text in PIECES),
        "".join(f"[00:{a:06.3f} --> 00:{b:06.3f}]  {who}: {text}\n" for who, a, b, text in PIECES),
    ],
    ids=range(14),
)
def test_each_way_to_name_a_speaker_gives_the_same_turns(content):
    (session,) = read("a.txt", content)
    assert (said(session), times(session)) == (TURNS, TIMES)


def test_rolling_captions_give_each_line_once_even_one_that_was_said_twice():
    content = (
        "WEBVTT\nKind: captions\n\n"
        "00:00.000 --> 00:02.000 align:start position:0%\n \nno<00:00.500><c> no</c>\n\n"
        "00:02.000 --> 00:02.010\nno no\n \n\n00:02.010 --> 00:04.000\nno no\nno<00:02.500><c> no</c>\n\n"
        "00:04.000 --> 00:04.010\nno no\n \n\n00:04.010 --> 00:06.000\nno no\nI said\n"
    )
    (session,) = read("a.vtt", content)
    assert (said(session), times(session)) == ([("Unknown", "no no no no I said")], [(0, 6)])


def test_words_that_are_really_repeated_are_kept():
    assert said(read("a.srt", cues("Yes.", "Yes.", "20"))[0]) == [("Unknown", "Yes. Yes. 20")]


def test_teams_times_are_read_as_teams_meant_them():
    content = "WEBVTT\n\n0:0:-6.-820 --> 0:0:10.20\n<v Lee, Ann>Hello.</v>\n"
    (session,) = read("a.vtt", content)
    assert (said(session), times(session)) == ([("Lee, Ann", "Hello.")], [(0, 10.02)])


def test_the_parts_of_a_teams_utterance_stay_together_around_an_interruption():
    content = captions("<v {who}>{text}</v>", pieces=[PIECES[0], PIECES[2], PIECES[1]])
    for number, part in enumerate(["7-0", "8-0", "7-1"], 1):
        content = content.replace(f"{number}\n00", f"{'a' * 36}/{part}\n00")
    assert said(read("a.vtt", content)[0]) == TURNS[:2]


def test_zoom_names_may_be_anything_and_a_caption_without_one_is_nobodys():
    content = cues(
        "jo's phone: Hello.", "jo's phone: One thing: wait.", "And that", "Lee, Ann (she/her): Hi."
    )
    assert said(read("a.vtt", content)[0]) == [
        ("jo's phone", "Hello. One thing: wait."),
        ("Unknown", "And that"),
        ("Lee, Ann (she/her)", "Hi."),
    ]
    assert "1 of its 3 turns" in notices("a.vtt", content)[0]


def test_a_colon_in_speech_names_nobody():
    content = cues(
        "Jo Lee (Leeds):\nMy point",
        "is this: we",
        "wait.",
        "Remember: be",
        "kind.",
        "Bye.",
        "Jo Lee:\nThanks.",
    )
    assert said(read("a.vtt", content)[0]) == [
        ("Jo Lee", "My point is this: we wait. Remember: be kind. Bye. Thanks.")
    ]


@pytest.mark.parametrize(
    "content", [cues("Ready?", ">> Yes."), cues("- Ready?\n- Yes."), cues("Ready?", "Yes.", gap=2)]
)
def test_a_mark_or_a_pause_parts_turns_that_have_no_names(content):
    assert said(read("a.srt", content)[0]) == [("Unknown", "Ready?"), ("Unknown", "Yes.")]


def test_a_long_monologue_is_cut_at_the_ends_of_sentences():
    content = "".join(f"00:01.000 --> 00:02.000\n{half}\n\n" for half in ["It went on", "and on."] * 200)
    texts = [text for _, text in said(read("a.vtt", content)[0])]
    assert len(texts) == 4
    assert all(text.endswith(".") for text in texts)


def test_a_sound_is_shown_but_not_coded():
    (message,) = read("a.srt", cues("Hello.", "[Music]", "Bye."))[0].messages
    assert (message.text, message.skip) == ("Hello. [Music] Bye.", ((7, 14),))


def test_a_mistyped_time_is_refused_with_its_line():
    assert refusal("a.srt", cues("One.", "Two.").replace("01.000 -->", "01.000 ->")).line == 6


@pytest.mark.parametrize(("name", "content"), [("a.vtt", "WEBVTT\n"), ("a.srt", cues("[Music]"))])
def test_captions_without_speech_are_refused(name, content):
    assert refusal(name, content).cause.startswith(("No captions", "The file holds no speech"))


@pytest.mark.parametrize(
    "document",
    [
        SEGMENTS,
        {"text": "x" * 9000, "segments": SEGMENTS},
        {"speakers": [{"speaker": who, "timestamp": [a, b], "text": text} for who, a, b, text in PIECES]},
        {
            "transcription": [
                {"speaker": who, "offsets": {"from": a * 1000, "to": b * 1000}, "text": text}
                for who, a, b, text in PIECES
            ]
        },
    ],
    ids=["list", "Whisper", "transformers", "whisper.cpp"],
)
def test_each_kind_of_whisper_json_gives_the_same_turns(document):
    (session,) = read("a.json", orjson.dumps(document))
    assert (said(session), times(session)) == (TURNS, TIMES)


def test_a_recognisers_loop_is_pointed_out():
    content = orjson.dumps({"segments": [{"start": 0, "end": 9, "text": "thank you, " * 20}]}).decode()
    assert "repeats" in notices("a.json", content)[0]


def test_whisper_json_without_speech_is_refused():
    assert "no speech" in refusal("a.json", '{"text": "", "segments": []}').cause


@pytest.mark.parametrize("above", ['{number} "{who}" (2405637888)', "{who}"])
def test_the_line_above_the_times_may_name_the_speaker(above):
    cues = captions("{text}").split("\n\n")
    named = (
        above.format(number=number, who=piece[0]) + cue[1:]
        for number, (piece, cue) in enumerate(zip(PIECES, cues, strict=False), 1)
    )
    assert said(read("a.vtt", "WEBVTT\n\n" + "\n\n".join(named))[0]) == TURNS


def test_a_line_break_or_a_hard_space_parts_words():
    assert said(read("a.srt", "00:01,000 --> 00:02,000\nOne<br>two\\hthree")[0])[0][1] == "One two three"


def test_the_id_after_an_empty_caption_is_not_speech():
    content = "WEBVTT\n\na\n00:01.000 --> 00:02.000\n\nb\n00:02.000 --> 00:03.000\n<v Jo>Yes."
    assert said(read("a.vtt", content)[0]) == [("Jo", "Yes.")]


def test_one_caption_that_repeats_a_line_does_not_make_captions_rolling():
    pieces = [("Jo", 1, 2, "No."), ("Jo", 2, 3, "No.\nNever."), ("Al", 3, 4, "Yes."), ("Al", 4, 5, "Yes.")]
    (session,) = read("a.srt", captions("{who}: {text}", ",", pieces))
    assert said(session) == [("Jo", "No. No. Never."), ("Al", "Yes. Yes.")]


def test_a_recogniser_may_count_milliseconds_and_give_a_speaker_id():
    words = [
        {"text": text, "start": start * 1000, "end": end * 1000, "speaker_id": who}
        for who, start, end, text in PIECES
    ]
    (session,) = read("a.json", orjson.dumps({"words": words}))
    assert (said(session), times(session)) == (TURNS, TIMES)

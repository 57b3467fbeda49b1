import csv
from dataclasses import replace
from pathlib import Path

import pytest

import annotator
from benchmarks.corpora import load, study_of
from benchmarks.scoring import unpunctuated
from modelsvc.corpus import Message, Session
from modelsvc.encoder.tuning import Regime
from modelsvc.evaluation import evaluate
from modelsvc.proposals import propose
from modelsvc.proposing_models import in_use
from modelsvc.starters import building, catalogue
from modelsvc.starters.recipes import RECIPES
from modelsvc.starters.styles import STYLES
from modelsvc.starters.subtypes import by_sentence, read_subtypes
from modelsvc.study import CodeText, Study
from tests.modelsvc.made_up import conversations, session_of


def built_in(name, grain):
    with Path(annotator.__file__).with_name("codebooks").joinpath(f"{name}.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if not row.get("calculation") and not row.get("low")]
    texts = (CodeText(r["code"], r["role"] or None, r["name"], r["definition"]) for r in rows)
    return Study(tuple(texts), grain)


def proposed(study, *turns):
    models = in_use(study, None, None)
    session = Session("s", "transcript", tuple(Message(role, text, role) for role, text in turns))
    [messages] = propose([session], study.roles, segmenter=models.segmenter, tagger=models.tagger)
    return [
        (text[s.start : s.end], s.code)
        for (_, text), m in zip(turns, messages, strict=True)
        for s in m.segments
    ]


def test_the_weights_are_under_15_megabytes_and_each_has_a_card():
    assert sum(path.stat().st_size for path in catalogue.FOLDER.glob("*.gz")) < 15e6
    for card in catalogue.CARDS.values():
        assert {"## Data", "## Terms of use", "## Scores"} <= set(card.read_text().splitlines())


@pytest.mark.parametrize(
    ("codebook", "head"),
    [("rare-da", "rare-da"), ("damsl", "damsl"), ("annomi", "annomi"), ("miti", "mi"), ("misc", "mi")],
)
def test_each_built_in_codebook_has_a_head(codebook, head):
    assert catalogue.code_head(built_in(codebook, "act")).head == head


def test_a_renamed_code_keeps_its_head_and_a_chance_likeness_gets_none():
    study = built_in("annomi", "turn")
    renamed = Study(tuple(replace(t, code=f"my {t.code}", origin=t.code) for t in study.codes))
    assert catalogue.code_head(renamed).meanings["question"] == ["my question"]
    assert catalogue.code_head(Study(tuple(map(CodeText, ("question", "other", "goal", "barrier"))))) is None


@pytest.mark.parametrize(
    "style", [str, str.upper, str.lower, lambda text: text.replace(".", "").replace("?", "")]
)
def test_speech_is_cut_and_coded_in_any_case_with_or_without_marks(encoder, style):
    asked = ["I work at the hospital downtown.", "Do you work?"]
    turns = ("provider", style(" ".join(asked))), ("client", style("Yes, in a bank."))
    assert proposed(built_in("damsl", "act"), *turns)[:2] == list(
        zip(map(style, asked), ("sd", "qy"), strict=True)
    )


@pytest.mark.parametrize(("codebook", "asks"), [("miti", ["Q", "Q"]), ("misc", ["OQ", "CQ"])])
def test_questions_and_reflections_carry_over(encoder, codebook, asks):
    found = proposed(
        built_in(codebook, "thought"),
        ("provider", "What would you like to change about your drinking?"),
        ("client", "I don't know. I am tired of waking up with a headache."),
        ("provider", "So it sounds like you're fed up with the way you feel in the morning."),
        ("client", "Yes."),
        ("provider", "Do you drink every day?"),
    )
    codes = [code for text, code in found if text.startswith(("What", "So it", "Do you"))]
    assert codes[::2] == asks
    assert codes[1] in ("SR", "CR")


def test_each_grain_cuts_more_finely_than_the_next(encoder):
    text = "I went for a walk because the doctor told me to. It rained all day. Did you go out?"
    counts = [len(proposed(Study((), grain), ("client", text))) for grain in ("clause", "thought", "turn")]
    assert counts[0] > counts[1] == 3 > counts[2] == 1


@pytest.mark.parametrize("grain", ["clause", "act", "thought"])
def test_paragraphs_and_list_items_start_segments(encoder, grain):
    parts = ["Hello Sam,", "You could try", "- more fruit", "- a daily walk"]
    text = "{}\r\n\r\n{}\r\n{}\r\n  {}".format(*parts)
    assert [segment for segment, _ in proposed(Study((), grain), ("provider", text))] == parts


def test_without_the_encoder_rules_propose_and_it_says_what_is_missing():
    models = in_use(built_in("damsl", "act"), None, None)
    assert (models.source, models.tagger) == ("sentence rules", None)
    assert "TURNMARK_ENCODER_FOLDER" in models.missing


@pytest.mark.parametrize(
    ("corpus", "grain", "change", "boundary_f1"),
    [
        ("swda-rare", "act", None, 0.84),
        ("swda-rare", "act", unpunctuated, 0.7),
        ("gum", "clause", None, 0.87),
    ],
)
def test_the_shipped_weights_still_score_on_development_data(
    encoder, shared, corpus, grain, change, boundary_f1
):
    sessions = [change(s) if change else s for s in load(corpus, "dev", 6)]
    study = replace(study_of(sessions), grain=grain)
    models = in_use(study, None, None)
    scores = evaluate(sessions, study.roles, models.segmenter, models.tagger)
    assert scores["boundaries"]["f1"] > boundary_f1
    assert corpus == "gum" or scores["codes"]["accuracy"] > 0.88


@pytest.mark.parametrize("style", STYLES)
def test_styles_keep_every_character_in_its_place(style):
    text = "İstanbul? I'm well-off, ß… “OK”.\nNext"
    assert len(style(text)) == len(text)
    assert style(text).lower().index("well-off") == text.index("well-off") + (style(text)[0] == "İ")


def test_a_turns_subtypes_go_to_the_sentences_that_plainly_carry_them():
    text = "Okay. You are tired of all this. What would help?"
    session = replace(session_of("", [("provider", [(text, "question")])]), id="annomi-1")
    row = {"transcript_id": "1", "utterance_id": "0", "therapist_input_subtype": "n/a"}
    subtypes = read_subtypes([row | {"question_subtype": "open", "reflection_subtype": "simple"}])
    assert [s.code for s in by_sentence(session, subtypes).codings[0].segments] == [None, "simple", "open"]


def test_a_starter_can_be_rebuilt(encoder, tmp_path, monkeypatch):
    monkeypatch.setitem(RECIPES, "speech", replace(RECIPES["speech"], layers=1, regime=Regime(1, 1e-4, 500)))
    asked = set()
    building.build(["speech"], lambda _, split: asked.add(split) or conversations(3), tmp_path)
    assert asked == {"train", "dev"}
    assert {path.name for path in tmp_path.iterdir()} == {"speech.json", "speech.safetensors.gz"}

"""Sentence labels for counselling, derived by rule from what AnnoMI's experts said of each whole turn."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from modelsvc.corpus import Coding, Segment, Session, spans_from_starts
from modelsvc.segmenters.rules import THRESHOLD, rule_gaps

# For each (transcript, turn): the subtype of each behaviour that most of its coders found there.
Subtypes = Mapping[tuple[str, int], Mapping[str, str]]
_BEHAVIOURS = ("question", "reflection", "therapist_input")
# A shorter sentence of a longer turn, such as "Okay.", seldom carries the turn's code.
FEWEST_WORDS = 4


def read_subtypes(rows: Iterable[Mapping[str, str]]) -> Subtypes:
    """From the rows of AnnoMI-full."""
    votes: dict[tuple[str, int], list[Mapping[str, str]]] = defaultdict(list)
    for row in rows:
        votes[f"annomi-{row['transcript_id']}", int(row["utterance_id"])].append(row)
    found = {}
    for turn, own in votes.items():
        named = {b: [row[f"{b}_subtype"] for row in own if row[f"{b}_subtype"] != "n/a"] for b in _BEHAVIOURS}
        found[turn] = {b: Counter(n).most_common(1)[0][0] for b, n in named.items() if 2 * len(n) > len(own)}
    return found


def by_sentence(session: Session, subtypes: Subtypes) -> Session:
    """The session cut into sentences. One whose label is not plain from its turn's has none."""
    segments = []
    for turn in session.codings[0].segments:
        text = session.messages[turn.message].text
        starts = [turn.start, *(at for at, chance in rule_gaps(text, "thought") if chance >= THRESHOLD)]
        spans = spans_from_starts(text, (), starts)
        sentences = [text[start:end] for start, end in spans]
        labels = _labels(sentences, turn.code, subtypes[session.id, turn.message])
        segments += [Segment(turn.message, *span, label) for span, label in zip(spans, labels, strict=True)]
    return replace(session, codings=(Coding("rules", tuple(segments)),))


def _labels(sentences: Sequence[str], code: str | None, subtypes: Mapping[str, str]) -> list[str | None]:
    if code in ("other", "neutral") and not subtypes:
        return [code] * len(sentences)
    if len(sentences) == 1:
        return [subtypes.get(code) if code in _BEHAVIOURS else code]
    statements = [subtype for behaviour, subtype in subtypes.items() if behaviour != "question"]
    stated = code if code in ("change", "sustain") else statements[0] if len(statements) == 1 else None
    return [
        subtypes["question"]
        if "question" in subtypes and sentence.endswith("?")
        else (stated if len(sentence.split()) >= FEWEST_WORDS else None)
        for sentence in sentences
    ]

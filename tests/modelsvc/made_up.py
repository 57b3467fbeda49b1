"""Small made-up conversations whose boundaries and codes follow rules that a model can learn."""

import random
from dataclasses import replace

from modelsvc.corpus import Coding, Message, Segment, Session
from modelsvc.study import CodeText, Study

CODES = {"Q": "provider", "AF": "provider", "answer": "client", "aside": "client"}
STUDY = Study(tuple(CodeText(code, role) for code, role in CODES.items()))
THINGS = ["apples", "running", "soup", "sleep", "salad", "walking", "bread", "swimming"]


def session_of(name, turns, kind="transcript"):
    """Each turn is (role, [(text, code), ...])."""
    messages, segments = [], []
    for index, (role, parts) in enumerate(turns):
        start = 0
        for text, code in parts:
            segments.append(Segment(index, start, start + len(text), code))
            start += len(text) + 1
        messages.append(Message(role, " ".join(text for text, _ in parts), role))
    return Session(name, kind, tuple(messages), codings=(Coding("model", tuple(segments)),))


def conversation(number, exchanges=6):
    """Praise runs on into a question after a comma, and the client's two sentences are one segment.

    The client's words do not give their code away: only the turn before does.
    """
    rng = random.Random(number)
    turns = []
    for _ in range(exchanges):
        praise, asks = (f"Well done with the {rng.choice(THINGS)},", "AF"), rng.random() < 0.6
        turns.append(("provider", [praise, (f"what about {rng.choice(THINGS)}?", "Q")] if asks else [praise]))
        said = f"I like {rng.choice(THINGS)}. It is good."
        turns.append(("client", [(said, "answer" if asks else "aside")]))
    return session_of(f"s{number}", turns)


def conversations(count):
    return [conversation(number) for number in range(count)]


def uncoded(session):
    return replace(session, codings=())


def as_parse(session):
    segments = tuple(replace(segment, code=None) for segment in session.codings[0].segments)
    return replace(session, codings=(Coding("parser", segments, "parse"),))


def spans_and_codes(proposal):
    return [
        Segment(i, s.start, s.end, s.code) for i, message in enumerate(proposal) for s in message.segments
    ]

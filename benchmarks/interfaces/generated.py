"""Seeded coaching sessions in made-up words, of very uneven length, coded by a team that mostly agrees."""

import random
from collections.abc import Iterator
from itertools import accumulate, product
from pathlib import Path
from typing import Any

import orjson

from modelsvc.corpus import CodeRoles

CODERS = ("kim", "lee", "max", "noa", "oli", "pia")
REVIEWER = "rex"
SPEAKERS = {"provider": "Coach", "client": "Client"}
# Commonest first, and drawn by Zipf's law.
WORDS = [
    "".join(syllables)
    for length in (1, 2, 3)
    for syllables in product(["".join(pair) for pair in product("tnslmr", "aeio")], repeat=length)
]
WEIGHTS = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
# Of every twenty sessions, three are uncoded and four are coded twice. Two of those four are adjudicated.
CODINGS = (1, 2, 1, 0, 3, 1, 1, 1, 1, 0, 1, 2, 1, 1, 3, 1, 0, 1, 1, 1)
AGREEMENT = 0.8


def name_of(number: int) -> str:
    return f"session-{number:05}"


def write(path: Path, numbers: range, codes: CodeRoles, seed: int) -> Path:
    with path.open("wb") as file:
        for number in numbers:
            file.write(orjson.dumps(session(number, codes, seed), option=orjson.OPT_APPEND_NEWLINE))
    return path


def session(number: int, codes: CodeRoles, seed: int) -> dict[str, Any]:
    chance = random.Random(f"{seed} {number}")
    offered = {role: [code for code, own in codes.items() if own in (role, None)] for role in SPEAKERS}
    messages, segments = [], []
    for index in range(4 + int(chance.gammavariate(2, 28))):
        role = ("provider", "client")[index % 2]
        texts, start = [], 0
        for code, text in _sentences(chance, offered[role]):
            segments.append({"message": index, "start": start, "end": start + len(text), "code": code})
            texts.append(text)
            start += len(text) + 1
        messages.append({"speaker": SPEAKERS[role], "role": role, "text": " ".join(texts)})

    def coding(coder: str) -> dict[str, Any]:
        own = [
            segment | {"origin": "confirmed"}
            if chance.random() < AGREEMENT
            else segment
            | {"origin": "changed", "code": chance.choice(offered[messages[segment["message"]]["role"]])}
            for segment in segments
        ]
        own[0]["flag"] = chance.random() < 0.02
        return {"coder": coder, "kind": "adjudication" if coder == REVIEWER else "coding", "segments": own}

    person = number // 4
    coders = [*chance.sample(CODERS, 2), REVIEWER][: CODINGS[number % len(CODINGS)]]
    meta = {
        "arm": ("control", "coached")[person % 2],
        "site": f"Site {person % 7}",
        "participant": f"P{person}",
    }
    codings = [coding(coder) for coder in coders]
    return {
        "id": name_of(number),
        "kind": "transcript",
        "meta": meta,
        "messages": messages,
        "codings": codings,
    }


def _sentences(chance: random.Random, codes: list[str]) -> Iterator[tuple[str, str]]:
    """A turn's segments. Each one's first word gives its code away, so a model has something to learn."""
    for _ in range(chance.choice((1, 1, 1, 2, 2, 5))):
        rank = int(chance.expovariate(0.25)) % len(codes)
        words = chance.choices(WORDS, cum_weights=WEIGHTS, k=1 + int(chance.expovariate(0.09)))
        yield codes[rank], f"{WORDS[100 + rank].title()} {' '.join(words)}{chance.choice('...?,')}"

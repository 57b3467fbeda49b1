"""Seeded random sessions and damaged files."""

import contextlib
import gzip
import random

import pytest

from annotator.formats.codebook import read_codebook, write_codebook
from annotator.formats.errors import FormatError
from modelsvc.corpus import ORIGINS, Coding, Message, Segment, Session, codable_spans, spans_from_starts
from tests.formats.files import read, write, zipped

PIECES = [
    *"=+-@'\",;|\t\n\r  \xa0\u2028\ufeff£",
    "\r\n",
    "word",
    "n/a",
    "e\u0301",
    "👩🏽‍⚕️",
    "你好",
    "שלום",
    "007",
]
DAMAGE = [piece.encode() for piece in [*PIECES, *"{}[]:/\\\0²٣", "null", "-1", "1e999", "9" * 30, "PM", "13"]]


def words(rng: random.Random, most: int = 8) -> str:
    return "".join(rng.choices(PIECES, k=rng.randint(0, most)))


def name(rng: random.Random) -> str:
    return words(rng, 3).replace("\n", "").replace("\r", "") + "x"


def random_message(rng: random.Random, text: str) -> Message:
    edges = sorted(rng.sample(range(1, len(text) + 1), min(len(text) // 2, rng.randint(0, 2)) * 2))
    return Message(
        speaker=name(rng),
        text=text,
        role=rng.choice([None, "provider", "client"]),
        start=rng.choice([None, 0, 14, 14.0, rng.random() * 1e4, 1e-7]),
        sent=rng.choice([None, "2025-03-14T09:30:00+01:00"]),
        subject=words(rng) or None,
        skip=tuple(zip(edges[::2], edges[1::2], strict=True)),
    )


def random_coding(rng: random.Random, coder: str, messages: list[Message]) -> Coding:
    segments: list[Segment] = []
    for number, message in enumerate(messages):
        starts = [
            position
            for first, last in codable_spans(message.text, message.skip)
            for position in range(first, last)
            if position == first or (rng.random() < 0.2 and not message.text[position].isspace())
        ]
        for start, end in spans_from_starts(message.text, message.skip, starts):
            code, origin = rng.choice([None, name(rng)]), rng.choice([None, *ORIGINS])
            reply_to = rng.choice([None, *((earlier.message, earlier.start) for earlier in segments)])
            segments.append(
                Segment(number, start, end, code, origin, words(rng), rng.random() < 0.2, reply_to)
            )
    kind = rng.choice(["coding", "proposal", "practice"])
    ratings = {name(rng): rng.randint(-2, 5)}
    assisted = rng.random() < 0.5
    marks = {"given_boundaries": len(segments) % 3 == 0, "independent": len(segments) % 2 == 0}
    return Coding(coder, tuple(segments), kind, assisted, words(rng), ratings, **marks)


def random_sessions(rng: random.Random) -> list[Session]:
    sessions = []
    for number in range(rng.randint(1, 3)):
        texts = ["a" + words(rng), *(words(rng, 20) for _ in range(rng.randint(0, 3)))]
        messages = [random_message(rng, text) for text in texts]
        codings = tuple(random_coding(rng, f"{name(rng)}{n}", messages) for n in range(rng.randint(0, 2)))
        kind, meta = rng.choice(["email", "transcript"]), {name(rng): words(rng) + "x"}
        sessions.append(Session(f"{name(rng)}{number}", kind, tuple(messages), meta, codings))
    return sessions


@pytest.mark.parametrize("format_name", ["jsonl", "csv"])
def test_any_sessions_come_back_from_an_export(format_name):
    for seed in range(150):
        sessions = random_sessions(random.Random(seed))
        assert read(f"export.{format_name}", write(format_name, sessions)) == sessions, seed


def damaged_copies(data: bytes):
    rng = random.Random(0)
    for _ in range(300):
        copy = bytearray(data)
        for _ in range(rng.randint(1, 3)):
            start = rng.randrange(len(copy) + 1)
            elsewhere = rng.randrange(len(data))
            patch = rng.choice([b"", rng.randbytes(1), rng.choice(DAMAGE), data[elsewhere : elsewhere + 20]])
            copy[start : start + rng.choice([0, len(patch), len(patch), 1, 12])] = patch
        yield bytes(copy)


TRANSCRIPT = (
    b"Visit\nDate: today\n\n[0:05] Coach: Hello\nthere.\nAnn (0:09): Hi: you.\n1:02:03\nCoach: Bye.\n"
)
CODEBOOK = (
    b"code,parent,role,key,colour,retired,low,high\nQ,,coach,q,#123,,,\nOQ,Q,,4,,yes,,\nWarmth,,,,,,1,5\n"
)
SAMPLES = {
    "a.jsonl": write("jsonl", random_sessions(random.Random(5))),
    "a.json": b'[\n{"id": "a",\n"messages": [{"speaker": "A", "text": "Hi {", "skip": [[3, 4]]}]}\n]',
    "export.csv": write("csv", random_sessions(random.Random(5))),
    "a.csv": b"session,turn,speaker,start,text,coder,code\n1,1,A,0:05,a,1,x\n1,2,B,7.5,b,1,y\n2,1,A,1,c,2",
    "mail.csv": b"from,date,subject,body\nA,13/01/2025 09:30 +0100,Hi,a\nB,14 Jan 2025 2:05 PM EST,Re,b\n",
    "swda.csv": b"conversation_no,transcript_index,act_tag,caller,text\n1,0,qw,A,{F Uh } who\n1,1,+,A,Eh /",
    "a.txt": TRANSCRIPT,
    "a.txt.gz": gzip.compress(TRANSCRIPT, mtime=0),
    "a.zip": zipped({"a.txt": TRANSCRIPT, "b.zip": zipped({"b.txt": TRANSCRIPT})}),
}


@pytest.mark.parametrize("file", SAMPLES)
def test_a_damaged_file_is_refused_or_gives_valid_sessions(file):
    assert read(file, SAMPLES[file])
    for data in damaged_copies(SAMPLES[file]):
        try:
            sessions = read(file, data)
        except FormatError as error:
            assert str(error).startswith(file)
        else:
            assert read("a.jsonl", write("jsonl", sessions)) == sessions


def test_a_damaged_codebook_is_refused_or_can_be_written_and_read_again():
    for data in damaged_copies(CODEBOOK):
        codebook = None
        with contextlib.suppress(FormatError):
            codebook = read_codebook("a.csv", data)
        assert codebook is None or read_codebook("b.csv", b"".join(write_codebook(codebook))) == codebook

"""Proposals made through the turnmark command, and scored by the corpora's own score.py."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

from annotator.formats import jsonl
from benchmarks.corpora import shared
from modelsvc.corpus import Coding, Session
from modelsvc.starters.styles import bare_and_lower


def figures(*values: float | None) -> list[str]:
    return ["" if value is None else f"{value:.3f}" for value in values]


def uncoded(sessions: Sequence[Session]) -> list[Session]:
    return [replace(session, codings=()) for session in sessions]


def parsed(sessions: Sequence[Session]) -> list[Session]:
    """With the coder's boundaries, and no codes."""
    return [
        replace(s, codings=(Coding("parse", tuple(replace(g, code=None) for g in s.codings[0].segments)),))
        for s in sessions
    ]


def unpunctuated(session: Session) -> Session:
    """In lower case and without marks, as a speech recogniser would give it."""
    words: list[list[str]] = [[] for _ in session.messages]
    segments = []
    for segment in session.codings[0].segments:
        own = words[segment.message]
        text = session.messages[segment.message].text[segment.start : segment.end]
        if text := " ".join(bare_and_lower(text).split()):
            start = sum(len(earlier) + 1 for earlier in own)
            segments.append(replace(segment, start=start, end=start + len(text)))
            own.append(text)
    kept = {old: new for new, old in enumerate(index for index, own in enumerate(words) if own)}
    return replace(
        session,
        messages=tuple(replace(session.messages[i], text=" ".join(words[i]), skip=()) for i in kept),
        codings=(Coding("gold", tuple(replace(s, message=kept[s.message]) for s in segments)),),
    )


@dataclass(frozen=True, slots=True)
class Installation:
    folder: Path

    def run(self, *arguments: object) -> str:
        done = subprocess.run(
            [Path(sys.executable).with_name("turnmark"), *map(str, arguments)],
            env=os.environ | {"TURNMARK_DATA_DIR": str(self.folder / "data"), "DATABASE_URL": ""},
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode:
            sys.exit(done.stderr)
        return done.stdout

    def written(self, sessions: Sequence[Session]) -> Path:
        path = self.folder / "sessions.jsonl"
        path.write_bytes(b"".join(jsonl.write(sessions)))
        return path

    def add(self, project: str, sessions: Sequence[Session], *options: object) -> None:
        self.run("import", project, self.written(sessions), *options)

    def train(self, project: str, *options: str) -> float:
        """The seconds that it took."""
        started = perf_counter()
        print(self.run("train", project, *options), file=sys.stderr)
        return perf_counter() - started

    def score(self, project: str, *golds: Sequence[Session]) -> list[dict[str, Any]]:
        proposals = self.folder / "proposals.jsonl"
        self.run("propose", project)
        self.run("export", project, "--what", "proposals", "-o", proposals)
        scorer = [sys.executable, shared() / "score.py"]
        return [json.loads(subprocess.check_output([*scorer, self.written(g), proposals])) for g in golds]


@contextmanager
def installation() -> Iterator[Installation]:
    with TemporaryDirectory() as folder:
        yield Installation(Path(folder))

"""What an admin is shown of an import before confirming it."""

from collections import Counter
from typing import Any

from annotator.actions.import_staging import Staging
from annotator.formats.errors import FormatError
from annotator.formats.source import Found
from annotator.queries.corpus import stretches
from modelsvc.corpus import Message, Session

# The most of each that a preview shows.
PROBLEMS, SESSIONS, SPEAKERS, COLUMNS, FINDINGS = 100, 50, 200, 100, 60
SAMPLE_MESSAGES, SAMPLE_CHARACTERS = 4, 1200


def described(problem: FormatError) -> dict[str, Any]:
    return {"file": problem.file, "line": problem.line, "cause": problem.cause}


class Preview:
    def __init__(self) -> None:
        self.problems: list[FormatError] = []
        self.samples: list[dict[str, Any]] = []
        self.counts: Counter[str] = Counter()
        self.said: Counter[str] = Counter()
        self.speakers: dict[str, dict[str, Any]] = {}

    def add_problem(self, problem: FormatError) -> None:
        self.counts["problems"] += 1
        if len(self.problems) < PROBLEMS:
            # Its traceback would keep the whole file in memory.
            self.problems.append(FormatError(problem.file, problem.line, problem.cause))

    def add(self, found: Found, session: Session) -> None:
        self.counts["mail" if found.is_mail else "other"] += 1
        self.counts["messages"] += len(session.messages)
        for read, stored in zip(found.session.messages, session.messages, strict=True):
            self.said[read.speaker] += 1
            speaker = self.speakers.setdefault(read.speaker, {"stored_as": stored.speaker, "roles": set()})
            speaker["roles"].add(stored.role or "none")
        if len(self.samples) < SESSIONS:
            self.samples.append(
                {
                    "id": session.id,
                    "file": found.file,
                    "kind": session.kind,
                    "meta": {field: value[:100] for field, value in list(session.meta.items())[:12]},
                    "message_count": len(session.messages),
                    "speakers": list(dict.fromkeys(message.speaker for message in session.messages))[:6],
                    "coders": [coding.coder for coding in session.codings],
                    "messages": [_sample(message) for message in session.messages[:SAMPLE_MESSAGES]],
                }
            )

    def summary(self, staging: Staging) -> dict[str, Any]:
        findings: dict[str, list[dict[str, Any]]] = {}
        for finding, count in staging.masker.findings.most_common():
            findings.setdefault(finding.kind, []).append(finding._asdict() | {"count": count})
        return {
            "notices": staging.notices[:PROBLEMS],
            "problems": list(map(described, self.problems)),
            "problem_count": self.counts["problems"],
            "mail_sessions": self.counts["mail"],
            "other_sessions": self.counts["other"],
            "messages": self.counts["messages"],
            "erased_sessions": staging.erased_sessions,
            "has_mail": staging.reading.has_mail,
            "samples": self.samples,
            "speaker_count": len(self.said),
            "speakers": [self._speaker(name, count) for name, count in self.said.most_common(SPEAKERS)],
            "columns": [
                {"heading": heading, "meaning": meaning, "sample": sample[:80]}
                for heading, (meaning, sample) in list(staging.reading.columns.items())[:COLUMNS]
            ],
            "findings": [
                {
                    "kind": kind,
                    "distinct": len(own),
                    "unmasked": sum(not each["placeholder"] for each in own),
                    "commonest": own[:FINDINGS],
                }
                for kind, own in sorted(findings.items(), key=lambda pair: pair[0] != "Person")
            ],
        }

    def _speaker(self, name: str, count: int) -> dict[str, Any]:
        roles = self.speakers[name]["roles"]
        role = min(roles) if len(roles) == 1 else ""
        return {"name": name, "stored_as": self.speakers[name]["stored_as"], "role": role, "messages": count}


def _sample(message: Message) -> dict[str, Any]:
    """Its text in pieces, each either codable or set aside, and each cut short."""
    pieces = [
        {"text": text[:SAMPLE_CHARACTERS] + "…" * (len(text) > SAMPLE_CHARACTERS), "skipped": skipped}
        for text, skipped in stretches(message)
    ]
    details = {name: getattr(message, name) for name in ("speaker", "role", "sent", "subject", "start")}
    return details | {"pieces": pieces[:12]}

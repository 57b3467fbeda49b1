"""TalkBank's CHAT: the speakers' lines, their times, and what the headers say about the speakers."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from annotator.formats import limits
from annotator.formats.source import Found, Source
from annotator.formats.transcripts.markup import chat_words
from annotator.formats.transcripts.speech import (
    aside,
    numbered_lines,
    speaker_meta,
    spoken,
    transcript,
    turns,
)
from annotator.formats.values.people import Person, names_somebody
from annotator.formats.values.speakers import guess_role
from modelsvc.corpus import CodeRoles, Message

OPENING = re.compile(r"^(@(UTF8|Begin)\s*$|@Participants:|\*[A-Z0-9]{3}:\t)", re.MULTILINE)
TIER = re.compile(r"(?P<mark>[*%@])(?P<name>[^:\t]{1,100}):?")
# Older files name the recording in each bullet, and some editors show its mark as a dot.
BULLET = re.compile(
    r'[\x15•·](?:%\w{3}:"[^"]{0,200}"_)?(\d{1,12})_(\d{1,12})-?[\x15•·]|\x15[^\x15]{0,300}\x15'
)
ID_FIELDS = ("language", "corpus", "code", "age", "sex", "group", "ses", "role", "education", "custom")
ABOUT_A_SPEAKER = ("age", "sex", "group", "ses", "education", "custom")
HEADERS = ("date", "location", "situation", "activities", "types", "media")
ROLES = {
    **dict.fromkeys(["target_child", "target_adult", "subject", "PAR", "CHI"], "client"),
    "INV": "provider",
}


class Tier(NamedTuple):
    line: int
    mark: str
    name: str
    parts: list[str]

    @property
    def text(self) -> str:
        return " ".join(" ".join(self.parts).split())


def recognises(source: Source) -> bool:
    head = source.opening
    return source.extension == ".cha" or (head[:1] in ("@", "*") and bool(OPENING.search(head)))


def read(source: Source, codes: CodeRoles) -> Iterator[Found]:
    tiers = _tiers(source)
    headers = [(tier.name.casefold(), tier.text) for tier in tiers if tier.mark == "@"]
    if sum(name == "begin" for name, _ in headers) > 1:
        raise source.error("“@Begin” comes twice. Put each transcript in a file of its own.")
    ids = [dict(zip(ID_FIELDS, text.split("|"), strict=False)) for name, text in headers if name == "id"]
    people = {fields["code"].strip(): fields for fields in ids if "code" in fields}
    listed = [entry.split() for name, text in headers if name == "participants" for entry in text.split(",")]
    titles = {words[0]: words[-1] for words in listed if words}
    titles |= {code: fields["role"] for code, fields in people.items() if fields.get("role")}
    pieces = [piece for tier in tiers if tier.mark == "*" for piece in (_piece(tier), *_interposed(tier))]
    roles = {code: _role(code, titles.get(code, "")) for code in {piece.speaker: None for piece in pieces}}
    messages = turns(replace(piece, role=roles[piece.speaker]) for piece in pieces)
    found = transcript(source, messages, _meta(headers, people, roles))
    # “PAR Edith Participant” gives a name, which masking looks for.
    names = (" ".join(words[1:-1]).replace("_", " ") for words in listed)
    yield replace(found, people=tuple(map(Person, filter(names_somebody, names))))


def _tiers(source: Source) -> list[Tier]:
    tiers: list[Tier] = []
    for number, line in numbered_lines(source.text.rstrip("\x1a")):
        match = TIER.match(line if line[:1] == "\t" else line.lstrip())
        if match and (match[0].endswith(":") or match["mark"] == "@"):
            tiers.append(Tier(number, match["mark"], match["name"].strip(), [line.lstrip()[match.end() :]]))
        elif line.startswith("*") or (line.strip() and not tiers):
            raise source.error(
                "This line is not CHAT. Start each utterance with a star, the speaker's code and a colon, "
                "as in “*PAR:”.",
                number,
            )
        elif tiers:
            tiers[-1].parts.append(line)
        if len(tiers) > limits.MESSAGES:
            raise source.error(f"The transcript has over {limits.MESSAGES:,} lines. Split it up.")
    return tiers


def _role(code: str, title: str) -> str | None:
    by_title = ROLES.get(title.casefold()) or guess_role(title)
    # PAR is sometimes a parent, so a code counts only where the file gives no role.
    unstated = title in ("", code, "Unidentified", "Adult", "Child", "Speaker")
    return by_title or (ROLES.get(code.rstrip("0123456789")) if unstated else None)


def _piece(tier: Tier) -> Message:
    text = tier.text
    times = [int(time) / 1000 for bullet in BULLET.findall(text) for time in bullet if time]
    start, end = min(times, default=None), max(times, default=None)
    if words := chat_words(BULLET.sub(" ", text)):
        return spoken(tier.name, words, start, end)
    # A turn with no words still matters to those who code the turns around it.
    sounds = re.findall(r"&=([\w:]+)", text) + ["unintelligible"] * bool(re.search(r"\b(xxx?|yyy?)\b", text))
    return aside(spoken(tier.name, f"({', '.join(sounds)})" if sounds else "", start, end))


def _interposed(tier: Tier) -> Iterator[Message]:
    """Words that others put in, as in “&*INV:mhm”, follow the utterance."""
    for speaker, word in re.findall(r"&\*(\w{1,30}):(\S+)", tier.text):
        yield spoken(speaker, chat_words(word), None, None)


def _meta(
    headers: Sequence[tuple[str, str]],
    people: Mapping[str, Mapping[str, str]],
    roles: Mapping[str, str | None],
) -> dict[str, str]:
    meta = {name: text for name, text in reversed(headers) if name in HEADERS}
    for fields in list(people.values())[:1]:
        meta |= {name: fields[name].strip() for name in ("language", "corpus")}
    facts = {
        code: {name: fields.get(name, "").strip(" ;.") for name in ABOUT_A_SPEAKER}
        for code, fields in people.items()
    }
    return meta | speaker_meta(facts, roles)

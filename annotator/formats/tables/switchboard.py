"""The Switchboard Dialog Act Corpus, in Christopher Potts's CSV form."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from annotator.formats.errors import located
from annotator.formats.source import Found, Source
from annotator.formats.tables.spreadsheet import Table, find_table, whole_number
from annotator.formats.tables.turns import join_pieces
from modelsvc.corpus import CodeRoles, Coding, Message, Segment, Session

COLUMNS = {"conversation_no", "transcript_index", "act_tag", "caller", "text"}
# Transcribers' comments, noises, and the marks for disfluency, overlap and the end of a unit.
MARKUP = re.compile(r"\*.*|(?<!<)<++[^<>]*+>+|\{[A-Z]\s|[][{}+#/()<>]|(?<!\w)-+(?!\w)|--+", re.DOTALL)
# Tags that keep their suffix when the rest are clustered.
WHOLE_TAGS = {"qy^d", "qw^d", "b^m"}
SUFFIXED = {"nn^e": "ng", "ny^e": "na"}
CLUSTERS = {
    "qy": "qr",
    "ba": "fe",
    "sv": "fx",
    "oo_co_cc": "oo co cc",
    "aap_am": "aap am",
    "arp_nd": "arp nd",
    "fo_o_fw_by_bc": 'fo o fw by bc "',
}
CLUSTER_OF = {tag: cluster for cluster, tags in CLUSTERS.items() for tag in tags.split()}
# The rare tags that DAMSL also has, and those that only the rare set has.
KEPT_TAGS = {"qy", "qw", "qy^d", "qw^d", "^g", "qo", "br", "bh", "ny", "na", "nn", "no", "b", "b^m"}
RARE_ONLY = {"sa", "ny^e", "nn^e", "other"}


@dataclass
class Unit:
    speaker: str
    text: str
    # As the corpus gives it, with its suffixes.
    tag: str
    code: str


def _table(source: Source) -> Table | None:
    return find_table(source, COLUMNS.issubset)


def recognises(source: Source) -> bool:
    return _table(source) is not None


def read(source: Source, codes: CodeRoles) -> Iterator[Found]:
    table = _table(source)
    assert table is not None
    calls = defaultdict(list)
    for line, row in table.named_rows():
        with located(source.name, line):
            index = whole_number("transcript_index", row["transcript_index"])
            calls[whole_number("conversation_no", row["conversation_no"])].append((index, line, row))
    for number, rows in calls.items():
        units = _units([row for _, _, row in sorted(rows)])
        if codes.keys() >= RARE_ONLY:
            units = _rare_units(units)
        yield Found(_session(f"sw{number}", units), source.name, rows[0][1])


def _plain(text: str) -> str:
    words = " ".join(MARKUP.sub(" ", text).split())
    # Taking markup out leaves stray punctuation, as in “call? <laughter>.”
    return re.sub(r" ?([,.?!])[ ,.?!]*(?<! )", r"\1", words).lstrip(",.?! ")


def _damsl(tag: str) -> str:
    if tag in WHOLE_TAGS:
        return tag
    base = SUFFIXED.get(tag) or re.sub(r"(?<=.)\^.*|[()@*]", "", tag)
    return CLUSTER_OF.get(base, base)


def _units(rows: Sequence[dict[str, str]]) -> list[Unit]:
    """The spoken units, each with its continuations after an interruption joined on."""
    units: list[Unit] = []
    latest: dict[str, Unit] = {}
    for row in rows:
        speaker, text = row["caller"].strip(), _plain(row["text"])
        tag = re.split(r"[,;]", row["act_tag"])[0].strip()
        code = _damsl(tag)
        if code == "x" or not re.search(r"\w", text):
            continue
        if code != "+":
            latest[speaker] = Unit(speaker, text, tag, code)
            units.append(latest[speaker])
        elif speaker in latest:
            latest[speaker].text += f" {text}"
    return units


def _rare_units(units: Sequence[Unit]) -> list[Unit]:
    """Nasreen's tags. `qc` was added to her copy by hand, so no rule gives it."""
    rare: list[Unit] = []
    asker = None
    for unit in units:
        if rare and rare[-1].speaker == unit.speaker and rare[-1].code in ("ny", "nn") and "^e" in unit.tag:
            rare[-1].text += f" {unit.text}"
            rare[-1].code += "^e"
            continue
        code = unit.code if unit.code in KEPT_TAGS else "other"
        if unit.code == "ng":
            code = "nn^e"
        elif unit.tag.startswith("qr"):
            code = "qr"
        if code in ("qw", "qo", "qr"):
            asker = unit.speaker
        elif unit.speaker == asker:
            if unit.code in ("sd", "sv", "qy", "qy^d"):
                asker = None
        elif asker is not None and unit.code not in ("%", "^h", "b"):
            code, asker = "sa" if unit.code == "sd" else code, None
        rare.append(Unit(unit.speaker, unit.text, unit.tag, code))
    return rare


def _session(name: str, units: Sequence[Unit]) -> Session:
    messages: list[Message] = []
    segments: list[Segment] = []
    for speaker, turn in groupby(units, lambda unit: unit.speaker):
        text, cut = join_pieces(len(messages), ((unit.text, unit.code or None) for unit in turn))
        messages.append(Message(speaker, text))
        segments += cut
    return Session(name, "transcript", tuple(messages), codings=(Coding("swda", tuple(segments)),))

"""Whole participants, or else whole sessions, dealt into training, development and test sets."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Mapping

from annotator.formats.tables.columns import HEADINGS
from annotator.formats.tables.spreadsheet import column_key
from annotator.formats.values.people import names_somebody
from annotator.formats.values.spelling import folded
from modelsvc.corpus import Session

SPLITS = ("train", "dev", "test")
HELD_OUT = 0.1
PARTICIPANT_FIELD = re.compile(HEADINGS["participant"][0])
PLACEHOLDER = re.compile(r"Person \d+")


def participant_of(session: Session) -> str:
    """From a field such as “participant_id”, or a client's name or placeholder. “P1” could be anybody."""
    fields = (
        value for key, value in sorted(session.meta.items()) if PARTICIPANT_FIELD.fullmatch(column_key(key))
    )
    clients = dict.fromkeys(message.speaker for message in session.messages if message.role == "client")
    return next(filter(None, map(folded, fields)), "") or first_named(clients)


def first_named(speakers: Iterable[str]) -> str:
    return folded(
        next((name for name in speakers if PLACEHOLDER.fullmatch(name) or names_somebody(name)), "")
    )


def split_sessions(participants: Mapping[str, str], seed: int) -> dict[str, str]:
    """Each session's split, from its participant, which may be empty.

    It rests on these and the seed alone, not on their order or on Python's version.
    """
    groups = {name: f"\n{who}" if who else name for name, who in participants.items()}
    sizes = Counter(groups.values())
    left = sorted(sizes, key=lambda group: hashlib.sha256(f"{seed}:{group}".encode()).digest(), reverse=True)
    split_of = {}
    for split, later in (("test", 2), ("dev", 1)) if len(left) >= len(SPLITS) else ():
        wanted = max(round(len(groups) * HELD_OUT), 1)
        while wanted > 0 and len(left) > later:
            wanted -= sizes[left[-1]]
            split_of[left.pop()] = split
    return {name: split_of.get(group, "train") for name, group in groups.items()}

"""Whose session each is, so that a comparison can keep a person's sessions together."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping

from django.db.models import Min

from annotator.formats.bundle.splits import PLACEHOLDER, first_named
from annotator.formats.tables.columns import HEADINGS
from annotator.formats.tables.spreadsheet import column_key
from annotator.models import Message, Project

# These can as well hold a kind of case, or a topic.
VAGUE_FIELDS = ("case", "subject")
# A comparison needs this many people. Fewer names in a whole study are labels, such as “Ratsuchende”.
FEWEST_NAMES = 6


def participant_field(fields: Mapping[str, Collection[str]], compared: str = "") -> str:
    """Of the metadata fields, given with their values, the one whose name says that it identifies people.

    Of several, the one with fewest values, since a “case ID” beside it may number the sessions.
    """
    found = []
    for field, seen in fields.items():
        key = column_key(field)
        named = re.fullmatch("|".join((*HEADINGS["participant"], "subject")), key)
        yes_or_no = len(seen) <= 2 and key in ("patient", "client", *VAGUE_FIELDS)
        if named and field != compared and len(seen) > 1 and not yes_or_no:
            found.append((key in VAGUE_FIELDS, len(seen), field))
    return min(found)[-1] if found else ""


def named_clients(project: Project) -> dict[int, str]:
    """By session: its client's name or placeholder, or "" for a label such as “Client”."""
    spoken = Message.objects.filter(session__project=project, details__role="client")
    speakers = defaultdict(list)
    for session, speaker, _ in (
        spoken.values_list("session", "speaker").annotate(at=Min("index")).order_by("at")
    ):
        speakers[session].append(speaker)
    names = {session: first_named(own) for session, own in speakers.items()}
    if len(set(names.values()) - {""}) >= FEWEST_NAMES:
        return names
    return {session: first_named(filter(PLACEHOLDER.fullmatch, own)) for session, own in speakers.items()}

"""The people in a conversation, and the words that their names are made of."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from annotator.formats.values.speakers import ROLE_OF_WORD

TITLES = "mr mrs ms miss mx dr prof professor sir herr frau mme mlle sr sra jr phd md rn rd msc bsc mph lcsw"
PARTICLES = "van von der den de del della di da du la le el al bin ibn ter ten dos"
# What mailboxes and speakers are called when they are not called by a name.
GENERIC = """night morning afternoon evening luck soon week weekend happy thanks thank xx xo xoxo
outlook gmail another again monday tuesday wednesday thursday friday saturday sunday
admin administrator all and anonymous app apps assistant at both care carer caregiver center
centre child clinic co com contact corp customer dad daughter department dev everybody everyone family
father female folks for friend from group guest guys health hello help hi hospital host husband inc info
int inv list ltd madam mail mailbox male man me mom mother mum my news newsletter no noreply notification
notifications of office on one org other others par parent partner person portal program programme project
reception reply research sales sender service services some someone son speaker spk spouse staff student
study subject support system teacher team test the there to trial unidentified university unknown user
via voice wellness wife woman you your yes true false none"""
# “P01”, “INV” and “spk_2” are already anonymous.
CODED_LABEL = re.compile(r"[A-Z]{1,3}|[A-Za-z]{0,5}[ _-]?\d+\w?")
NOT_NAMES = frozenset(f"{TITLES} {PARTICLES} {GENERIC}".split()) | ROLE_OF_WORD.keys()


@dataclass(frozen=True, slots=True)
class Person:
    # What they are called as a speaker. In one import, no two people share it.
    label: str
    address: str = ""
    # Other ways in which they are named, such as in a greeting.
    aliases: tuple[str, ...] = ()


@lru_cache(maxsize=100_000)
def plain(word: str) -> str:
    """Without case or accents, since people type “Zoe” for “Zoë”."""
    letters = unicodedata.normalize("NFKD", word.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def words_of(text: str) -> list[str]:
    return "".join(
        c if c.isalpha() or unicodedata.category(c)[0] == "M" else " " for c in plain(text)
    ).split()


def name_words(name: str) -> list[str]:
    """The words that could identify somebody: “Dr J. van Dijk (Coach)” gives “dijk”."""
    return [word for word in words_of(name) if len(word) > 1 and word not in NOT_NAMES]


def names_somebody(label: str) -> bool:
    return "@" in label or (bool(name_words(label)) and not CODED_LABEL.fullmatch(label))

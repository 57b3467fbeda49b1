"""What an admin can decide about an import, on the page, in the API or on the command line."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from annotator.formats import limits
from annotator.formats.values.spelling import folded
from modelsvc.errors import UserError

GROUPINGS = {"thread": "A session for each thread", "correspondent": "A session for each correspondent"}
MASKS = ("mail", "all", "none")
ROLE_CHOICES = {"provider": "Provider", "client": "Client", "none": "No role"}
MEANINGS = {
    "text": "Text",
    "speaker": "Speaker",
    "role": "Role",
    "session": "Session id",
    "participant": "Participant id",
    "order": "Order",
    "start": "Start time",
    "end": "End time",
    "sent": "Date sent",
    "subject": "Subject line",
    "code": "Code",
    "coder": "Coder",
    "meta": "Session metadata",
    "ignore": "Leave out",
}


@dataclass(frozen=True)
class Choices:
    group: str = "thread"
    # Make a message of each earlier email that is only there as a quotation.
    unfold: bool = False
    # By heading, and by speaker. Whatever is not named here is guessed.
    columns: Mapping[str, str] = field(default_factory=dict)
    roles: Mapping[str, str] = field(default_factory=dict)
    # Files, by the name that a problem gives them.
    leave_out: Sequence[str] = ()
    mask: str = "mail"
    # Masked in every file, and never masked.
    terms: Sequence[str] = ()
    keep: Sequence[str] = ()
    find_names: bool = False
    # Import sessions that were erased from the project, which are otherwise left out.
    include_erased: bool = False

    def __post_init__(self) -> None:
        for words in (self.terms, self.keep):
            if len(words) > limits.TERMS or max(map(len, words), default=0) > limits.ID_CHARACTERS:
                raise UserError(
                    f"List at most {limits.TERMS:,} terms, one on each line, of up to "
                    f"{limits.ID_CHARACTERS} characters."
                )

    def role_of(self, speaker: str) -> str | None:
        """The role chosen for a speaker, which may be “none”, or None if there is no choice."""
        return self._roles.get(folded(speaker))

    @cached_property
    def _roles(self) -> dict[str, str]:
        return {folded(speaker): role for speaker, role in self.roles.items()}


def listed(text: str) -> list[str]:
    """Terms as they are typed, one on each line."""
    return list(dict.fromkeys(filter(None, map(str.strip, text.splitlines()))))

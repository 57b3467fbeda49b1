"""Who gives care and who receives it, from what a speaker is called."""

import re

from annotator.formats.values.spelling import folded

ROLE_WORDS = {
    "provider": "provider therapist psychotherapist physiotherapist coach ecoach counsellor counselor "
    "interviewer clinician doctor dr physician gp nurse practitioner dietitian dietician nutritionist "
    "psychologist psychiatrist pharmacist midwife facilitator moderator researcher investigator examiner "
    "helper therapeut therapeutin berater beraterin thérapeute terapeuta",
    "client": "client patient participant interviewee respondent coachee seeker "
    "klient klientin patientin cliente paciente",
}
ROLE_OF_WORD = {word: role for role, words in ROLE_WORDS.items() for word in words.split()}


def guess_role(speaker: str) -> str | None:
    """The role in a name such as “Coach” or “Patient 2”. “Patient's wife” has none."""
    if re.search(r"['’]s\b|\bof\b", speaker):
        return None
    words = re.findall(r"[^\W\d_]+", folded(speaker))
    roles = {ROLE_OF_WORD[word] for word in words if word in ROLE_OF_WORD}
    return roles.pop() if len(roles) == 1 else None

"""A study in which many coders each have a session open. `tests.coders` puts them to work."""

from annotator.actions import team
from tests.study import Study, client_for, session, user


def seat(count, turns=47):
    """What a `Coder` needs, for each of them. The median AnnoMI conversation has 47 turns."""
    study = Study("Many coders")
    said = [("Coach", f"What would you like to change about week {n}?") for n in range(turns)]
    names = [f"coder{n}" for n in range(count)]
    study.add(*(session(name, *said) for name in names))
    codes = [study.code(label).pk for label in ("OQ", "CQ", "SR")]
    for name in names:
        team.add_member(study.project, user(name), "coder")
    # They do their work without a model's proposals, and no worker need load one.
    study.project.jobs.all().delete()
    return [
        {
            "coding": study.open(name, name).pk,
            "cookie": client_for(name).cookies["sessionid"].value,
            "codes": codes,
            "turns": turns,
        }
        for name in names
    ]

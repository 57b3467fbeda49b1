"""A project's home page, which names the next useful step."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from django.http import HttpRequest, HttpResponse

from annotator.models import Member, Role
from annotator.queries import overview, versions
from annotator.views.pages import page, project_view
from modelsvc.agreement.wording import count


class Step(NamedTuple):
    title: str
    detail: str
    label: str
    route: str
    anchor: str = ""
    posts: bool = False
    # Whether the study waits for it, so that it can head the page.
    leads: bool = False


@project_view(Role.CODER)
def index(request: HttpRequest, member: Member) -> HttpResponse:
    facts = overview.for_member(member)
    steps = [*_setting_up(member, facts), *_running(member, facts), *_results(member, facts)]
    leading = next((step for step in steps if step.leads), None)
    has_own_work = facts["begun"] or facts["in_training"] or (facts["waiting"] and facts["codes_too"])
    if has_own_work and leading and leading.route != "load-codebook":
        leading = None
    return page(
        request,
        member,
        "projects/home.html",
        leading=leading,
        steps=[step for step in steps if step is not leading],
        troubles=versions.troubles(member.project) if member.is_admin else None,
        **facts,
    )


def _setting_up(member: Member, facts: dict[str, Any]) -> Iterator[Step]:
    if not member.is_admin:
        return
    progress = facts["progress"]
    if facts["has_upload"]:
        detail = "Its files are not in the project yet, and are deleted after an hour."
        yield Step("An import is unfinished", detail, "Finish the import", "import", leads=True)
    elif not progress["sessions"]:
        detail = "Bring in your transcripts or email exchanges, with or without existing codes."
        yield Step("No sessions yet", detail, "Import sessions", "import", leads=True)
    if not facts["has_codes"]:
        # A study of boundaries alone needs none, and has shown as much once it is under way.
        leads = not (facts["begun"] or progress["double_coded"] or member.project.version_id)
        detail = "Without a codebook, coders can mark boundaries only."
        yield Step("No codes yet", detail, "Choose a codebook", "load-codebook", leads=leads)
    if not facts["has_team"]:
        yield Step("Invite your coders", "Each gets a link and chooses a password.", "Invite", "team")
    if facts["lacks_recordings"]:
        detail = "The transcripts have times, so coders could hear each turn."
        yield Step("Attach the recordings", detail, "Attach", "import", "#recordings")


def _running(member: Member, facts: dict[str, Any]) -> Iterator[Step]:
    progress = facts["progress"]
    if facts["stuck"]:
        detail = "Give them more sessions to practise on, or pass them. Until then they cannot code."
        title = f"{count(facts['stuck'], 'coder')} did not qualify"
        yield Step(title, detail, "See the training", "practice", leads=facts["is_under_way"])
    if facts["to_adjudicate"]:
        detail = f"One final coding is needed for {count(facts['to_adjudicate'], 'session')}."
        yield Step("Settle the differences", detail, "Adjudicate", "adjudicate-next", posts=True, leads=True)
    if member.can_review and facts["has_team"] and facts["is_under_way"]:
        detail = f"{progress['coded']:,} of {count(progress['sessions'], 'session')} coded. "
        detail += "Coders take the next one themselves, so you need not assign any."
        yield Step("Follow the coding", detail, "See the dashboard", "dashboard", leads=True)
    if facts["worth_training"] and facts["is_under_way"]:
        detail = "A full training on the new codings may beat what proposes now."
        yield Step("Improve the proposals", detail, "Retrain", "train", posts=True)


def _results(member: Member, facts: dict[str, Any]) -> Iterator[Step]:
    if not member.can_review:
        return
    progress = facts["progress"]
    if progress["double_coded"]:
        detail = f"Kappas and a methods paragraph, from {count(progress['double_coded'], 'session')}."
        yield Step("See how well the coders agree", detail, "See agreement", "agreement")
    if member.is_admin and progress["coded"]:
        detail = "For a spreadsheet, a statistics package or another coding tool."
        yield Step("Export the corpus", detail, "Export", "export", leads=not facts["is_under_way"])
    if progress["coded"]:
        detail = "Scores for each session, what follows what, and differences between groups."
        yield Step(
            "See what the codes show", detail, "See the analysis", "analysis", leads=not facts["is_under_way"]
        )

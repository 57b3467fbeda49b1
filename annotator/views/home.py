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
    # Whether it matters more than the member's own next session.
    before_coding: bool = False


@project_view(Role.CODER)
def index(request: HttpRequest, member: Member) -> HttpResponse:
    facts = overview.for_member(member)
    steps = [*_setting_up(member, facts), *_running(member, facts), *_results(member, facts)]
    leading = next((step for step in steps if step.leads), None)
    has_own_work = facts["begun"] or facts["in_training"] or (facts["waiting"] and facts["codes_too"])
    if has_own_work and leading and not leading.before_coding:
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
        yield Step(
            "No codes yet", detail, "Choose a codebook", "load-codebook", leads=leads, before_coding=True
        )
    if not facts["has_team"]:
        yield Step("Invite your coders", "Each gets a link and chooses a password.", "Invite", "team")
    elif facts["lacks_pair"] and progress["sessions"] and not progress["double_coded"]:
        yield _find_a_pair(facts["codes_outside_team"])
    if facts["lacks_recordings"]:
        detail = "The transcripts have times, so coders could hear each turn."
        yield Step("Attach the recordings", detail, "Attach", "import", "#recordings")


def _find_a_pair(codes_outside_team: bool) -> Step:
    """A lead who codes is told at once, since each session whose codes they see is lost to the sample."""
    detail = "Agreement needs two people who share the coding. "
    if codes_outside_team:
        detail += "Tick “Shares the coding” for yourself, before you look at anybody's codes. "
    else:
        detail += "Invite another coder, or tick “Shares the coding” for an admin or reviewer. "
    detail += "If you need no such figure, set the percentage coded twice to 0 in Settings."
    title = "No session is due to be coded twice"
    return Step(title, detail, "See the team", "team", leads=codes_outside_team, before_coding=True)


def _running(member: Member, facts: dict[str, Any]) -> Iterator[Step]:
    progress = facts["progress"]
    if facts["stuck"]:
        detail = "Give them more sessions to practise on, or pass them. Until then they cannot code."
        title = f"{count(facts['stuck'], 'coder')} did not qualify"
        yield Step(title, detail, "See the training", "practice", leads=facts["is_under_way"])
    if facts["to_adjudicate"]:
        detail = f"Choose the final coding of {count(facts['to_adjudicate'], 'session')} coded twice or more."
        yield Step("Settle the differences", detail, "Adjudicate", "adjudicate-next", posts=True, leads=True)
    if member.can_review and facts["has_team"] and facts["is_under_way"]:
        if progress["coded"] < progress["sessions"]:
            detail = f"{progress['coded']:,} of {count(progress['sessions'], 'session')} coded. "
        else:
            detail = "Every session is coded, but some wait for a second coder or a revision. "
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

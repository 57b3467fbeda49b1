"""Assigning work, and sending it back."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from annotator import access
from annotator.actions import assigning
from annotator.models import Member, Role
from annotator.views.listing import back_to_list
from annotator.views.pages import go, problems_shown, project_view, user_of


@require_POST
@project_view(Role.ADMIN)
def share_out(request: HttpRequest, member: Member) -> HttpResponse:
    with problems_shown(request):
        made = assigning.share_out(member.project)
        messages.success(request, f"Made {made:,} assignment{pluralize(made)}.")
    return go(member, "dashboard")


@require_POST
@project_view(Role.ADMIN)
def assign(request: HttpRequest, member: Member) -> HttpResponse:
    coder = access.in_project(member, Member, request.POST.get("coder", ""))
    sessions = access.sessions(member, request.POST.getlist("session"))
    with problems_shown(request):
        asked, made = sessions.count(), assigning.assign(coder, sessions)
        if made:
            messages.success(request, f"Assigned {made} session{pluralize(made)} to {coder.name}.")
        if not asked:
            messages.error(request, "Tick the sessions to assign first.")
        elif made < asked:
            reasons = "has them already or has seen their codings, or they are in the training set"
            messages.warning(request, f"Passed over {asked - made}: {coder.name} {reasons}.")
    return (
        go(member, "session", sessions[0].pk)
        if "stay" in request.POST and sessions
        else back_to_list(request, "sessions", member.project_id)
    )


@require_POST
@project_view(Role.REVIEWER)
def reassign(request: HttpRequest, member: Member, assignment_id: int) -> HttpResponse:
    assignment = access.assignment(member, assignment_id)
    to = (
        access.in_project(member, Member, request.POST["coder"])
        if member.is_admin and request.POST.get("coder")
        else None
    )
    with problems_shown(request):
        assigning.reassign(assignment, to)
        messages.success(request, f"Taken from {assignment.member.name}. Any work that they did is kept.")
    return go(member, "session", assignment.session_id)


@require_POST
@project_view(Role.REVIEWER)
def reopen(request: HttpRequest, member: Member, coding_id: int) -> HttpResponse:
    viewer, coding = access.coding(user_of(request), coding_id)
    if viewer != member:
        raise Http404
    with problems_shown(request):
        assigning.reopen(coding, member)
        messages.success(
            request, f"Sent back to {coding.member.name}. It counts as it was until resubmitted."
        )
    return go(member, "session", coding.session_id)

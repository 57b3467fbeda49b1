"""Attaching a recording, and serving it to the project's members."""

import re

from django.contrib import messages
from django.core.files import File
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.views.decorators.http import require_POST, require_safe

from annotator import access
from annotator.actions import recordings
from annotator.models import Member, Role, Session
from annotator.storage import StorageError, store
from annotator.views.pages import go, problems_shown, project_view
from modelsvc.errors import UserError

# A player asks for "the rest" and then stops reading. Short answers keep it from holding a server thread.
LONGEST_ANSWER = 4 * 2**20
RANGE = re.compile(r"bytes=(?:(?P<first>\d{1,18})-(?P<last>\d{1,18})?|-(?P<tail>\d{1,18}))")


@require_safe
@project_view(Role.CODER)
def play(request: HttpRequest, member: Member, session_id: int) -> HttpResponseBase:
    session = access.in_project(member, Session, session_id)
    if not session.recording:
        raise Http404
    try:
        return _bytes_asked_for(request, store().open(session.recording.name), session.recording_type)
    except FileNotFoundError:
        raise Http404 from None
    except StorageError as problem:
        return HttpResponse(str(problem), "text/plain", 503)


def _bytes_asked_for(request: HttpRequest, file: File, content_type: str) -> HttpResponseBase:
    size, headers = file.size, {"Accept-Ranges": "bytes"}
    asked = RANGE.fullmatch(request.headers.get("Range", ""))
    if not asked:
        return FileResponse(file, content_type=content_type, headers=headers)
    first = max(0, size - int(asked["tail"])) if asked["tail"] else int(asked["first"])
    last = min(int(asked["last"] or size), size - 1, first + LONGEST_ANSWER - 1)
    with file:
        if first > last:
            return HttpResponse(status=416, headers=headers | {"Content-Range": f"bytes */{size}"})
        file.seek(first)
        headers["Content-Range"] = f"bytes {first}-{last}/{size}"
        return HttpResponse(file.read(last - first + 1), content_type, 206, headers=headers)


@require_POST
@project_view(Role.ADMIN)
def change(request: HttpRequest, member: Member, session_id: int) -> HttpResponse:
    session = access.in_project(member, Session, session_id)
    with problems_shown(request):
        if "remove" in request.POST:
            recordings.remove(session)
            messages.success(request, "The recording is removed.")
        elif uploads := request.FILES.getlist("recording"):
            recordings.attach(session, uploads[0])
            messages.success(request, "The recording is attached.")
    return go(member, "session", session.pk)


@require_POST
@project_view(Role.ADMIN)
def attach_many(request: HttpRequest, member: Member) -> HttpResponse:
    with problems_shown(request):
        if not (uploads := request.FILES.getlist("recordings")):
            raise UserError("Choose some recordings.")
        outcome = recordings.attach_by_name(member.project, uploads)
        if outcome.attached:
            messages.success(request, str(outcome))
        for notice in outcome.notices:
            messages.warning(request, notice)
    return go(member, "import")

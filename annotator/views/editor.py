from typing import Any

import orjson
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.safestring import SafeString, mark_safe
from django.views.decorators.csrf import ensure_csrf_cookie

from annotator import access
from annotator.actions import set_aside, unblinding, workers
from annotator.models import Coding, Member
from annotator.queries import editor
from annotator.views.pages import page, user_of


def full_document(member: Member, coding: Coding) -> dict[str, Any]:
    if coding.member_id != member.pk or coding.kind == Coding.Kind.ADJUDICATION:
        unblinding.record(member, Coding.objects.filter(pk=coding.pk))
    session = coding.session
    recording = None
    if session.recording:
        url = reverse("recording", args=[member.project_id, session.pk])
        recording = {"url": url, "type": session.recording_type}
    urls = {
        "document": reverse("api-coding", args=[coding.pk]),
        "edits": reverse("api-edits", args=[coding.pk]),
        "submit": reverse("api-submit", args=[coding.pk]),
        "skip": reverse("api-skip", args=[coding.pk]),
        "session": reverse("session", args=[member.project_id, session.pk]),
        "tour": reverse("api-tour"),
        "project": reverse("project", args=[member.project_id]),
        "login": f"{reverse('login')}?next={reverse('editor', args=[coding.pk])}",
    }
    may_skip = set_aside.may_change_skips(member, session)
    return editor.document(member, coding) | {"recording": recording, "urls": urls, "may_skip": may_skip}


@ensure_csrf_cookie
def show(request: HttpRequest, coding_id: int) -> HttpResponse:
    member, coding = access.coding(user_of(request), coding_id)
    document = full_document(member, coding)
    if document["editable"]:
        workers.wake_proposals()
    return page(request, member, "editor/editor.html", document=document, document_json=_for_script(document))


def _for_script(value: Any) -> SafeString:
    """As the json_script filter, but many times quicker. Only "<" can end a script element early."""
    return mark_safe(orjson.dumps(value).replace(b"<", rb"\u003c").decode())

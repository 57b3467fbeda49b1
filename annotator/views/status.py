import sys

from django.contrib.auth.decorators import login_not_required
from django.db import connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string

from annotator import storage

DISK_FULL = "The server's disk is full. Ask whoever runs it to free some space."


def expired_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    exception = "This form has expired, or cookies are blocked. Go back, reload the page and try again."
    return render(request, "403.html", {"exception": exception}, status=403)


def server_error(request: HttpRequest) -> HttpResponse:
    """Rendered without the request, since looking up its user could fail in the same way."""
    cause = DISK_FULL if storage.is_full(sys.exception()) else ""
    if cause and request.path.startswith("/api/"):
        return JsonResponse({"detail": cause}, status=500)
    return HttpResponse(render_to_string("500.html", {"cause": cause}), status=500)


@login_not_required
def health(request: HttpRequest) -> HttpResponse:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")
    return HttpResponse("ok", content_type="text/plain")

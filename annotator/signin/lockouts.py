"""django-axes's hooks."""

from typing import Any

from django.http import HttpRequest
from django.utils.crypto import salted_hmac

from annotator.actions import accounts


def counted_name(request: HttpRequest, credentials: dict[str, Any] | None) -> str:
    """What failures are stored under. A name that is no account's may be a password in the wrong box."""
    typed = (credentials or request.POST).get("username") or ""
    user = accounts.named(typed)
    return user.username if user else salted_hmac(__name__, typed.lower(), algorithm="sha256").hexdigest()

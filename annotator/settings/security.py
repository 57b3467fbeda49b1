"""Hosts, cookies and what a page may load."""

import os

from annotator.datadir import secret_key
from annotator.settings.environment import DATA_DIR, LOOPBACK, address

DEBUG = False
SECRET_KEY = os.environ.get("TURNMARK_SECRET_KEY") or secret_key(DATA_DIR)

PUBLIC_URL = ""
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if _public := address("TURNMARK_URL"):
    if _public.path:
        raise SystemExit(
            "TURNMARK_URL must end after the host or port: Turnmark needs a host name to itself."
        )
    PUBLIC_URL = _public.geturl().lower()
    ALLOWED_HOSTS.append(f"[{_public.hostname}]" if ":" in str(_public.hostname) else str(_public.hostname))
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
CSRF_FAILURE_VIEW = "annotator.views.status.expired_form"

BEHIND_PROXY = PUBLIC_URL.startswith("https:")
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = BEHIND_PROXY
if BEHIND_PROXY:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_HOST = PUBLIC_URL.removeprefix("https://")
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    # Not for localhost, where a browser would then insist on https from every other program too.
    SECURE_HSTS_SECONDS = 0 if _public and _public.hostname in LOOPBACK else 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": ["'self'", "data:"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
    }
}

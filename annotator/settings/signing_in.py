"""Passwords, idle sign-out, two-factor login and single sign-on."""

import hashlib
from datetime import timedelta

from annotator.settings.environment import address, is_private, setting

AUTH_USER_MODEL = "annotator.User"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "annotator.login_sessions.Backend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "login"
LOGIN_REDIRECT_URL = "projects"

SESSION_ENGINE = "annotator.login_sessions"
# The server holds the deadline, so putting it off needs no new cookie.
SESSION_EXPIRE_AT_BROWSER_CLOSE = True
_idle = setting("TURNMARK_IDLE_MINUTES", "30")
if not _idle.isdecimal() or not 5 <= int(_idle) <= 20160:
    raise SystemExit("TURNMARK_IDLE_MINUTES must be a whole number from 5 to 20160, which is two weeks.")
SESSION_COOKIE_AGE = 60 * int(_idle)

AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = timedelta(minutes=10)
# A lab often shares one address, so one person's typing must not lock out the others.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_RESET_ON_SUCCESS = True
# Or each try during a lockout, even with the right password, would start it again.
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_USERNAME_CALLABLE = "annotator.signin.lockouts.counted_name"
# It stores each refused form as it was sent, but for these fields and "password". `next` can hold a search.
AXES_SENSITIVE_PARAMETERS = [
    *("username", "ip_address", "csrfmiddlewaretoken", "next"),
    *("old_password", "new_password1", "new_password2"),
]
AXES_LOCKOUT_TEMPLATE = "accounts/locked.html"
# The audit log has them.
AXES_DISABLE_ACCESS_LOG = True

CACHES = {"default": {"BACKEND": "annotator.cache.JsonCache"}}
ACCOUNT_ADAPTER = "annotator.signin.adapters.AccountAdapter"
ACCOUNT_EMAIL_VERIFICATION = "none"
# Wrong codes are counted for the account, not for an address that a whole team may share.
ACCOUNT_RATE_LIMITS = {"login_failed": "5/15m/key", "reauthenticate": None}

_required = setting("TURNMARK_REQUIRE_TWO_FACTOR", "no").lower()
if _required not in ("yes", "true", "on", "1", "no", "false", "off", "0"):
    raise SystemExit("TURNMARK_REQUIRE_TWO_FACTOR must be yes or no.")
REQUIRE_TWO_FACTOR = _required in ("yes", "true", "on", "1")
MFA_TOTP_ISSUER = "Turnmark"
# Half a minute either way, for a slow typist or a phone whose clock is off.
MFA_TOTP_TOLERANCE = 1
MFA_RECOVERY_CODES_SHOW_ONCE = True

OIDC_NAME = setting("TURNMARK_OIDC_NAME", "your organisation")
OIDC_PROVIDER = ""
if _issuer := address("TURNMARK_OIDC_ISSUER"):
    if not is_private(_issuer):
        raise SystemExit("TURNMARK_OIDC_ISSUER must be an https address.")
    if not setting("TURNMARK_OIDC_CLIENT_ID"):
        raise SystemExit("Single sign-on also needs TURNMARK_OIDC_CLIENT_ID.")
    _server = _issuer.geturl().partition("/.well-known/")[0]
    # Subjects are unique only within an issuer, so another issuer must never reach these accounts.
    OIDC_PROVIDER = hashlib.sha256(_server.encode()).hexdigest()[:24]
    SOCIALACCOUNT_ADAPTER = "annotator.signin.sso.Adapter"
    _client = {
        "provider_id": OIDC_PROVIDER,
        "name": OIDC_NAME,
        "client_id": setting("TURNMARK_OIDC_CLIENT_ID"),
        "secret": setting("TURNMARK_OIDC_CLIENT_SECRET"),
        "settings": {"server_url": _server, "fetch_userinfo": False},
    }
    SOCIALACCOUNT_PROVIDERS = {
        "openid_connect": {"APPS": [_client], "OAUTH_PKCE_ENABLED": True, "SCOPE": ["openid", "profile"]}
    }

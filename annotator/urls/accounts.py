"""Signing in, accounts, teams and the audit log."""

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LogoutView
from django.urls import path

from annotator.views import accounts, audit, people, signing_in, team
from annotator.views.signing_in import when_needed

in_project = [
    path("team/", team.index, name="team"),
    path("team/<int:member_id>/", team.change, name="change-member"),
    path("team/<int:member_id>/reset/", team.reset, name="reset-member"),
    path("team/invitations/<int:invitation_id>/revoke/", team.revoke, name="revoke-invitation"),
    path("audit/", audit.of_project, name="audit-log"),
]

sign_in = signing_in.SignIn.as_view()

# Under the names that django-allauth looks for. Its sign-up, email and password pages are left out.
allauth = [
    path("login/", sign_in, name="account_login"),
    path(
        "login/code/",
        login_not_required(when_needed("allauth.mfa.base.views.authenticate")),
        name="mfa_authenticate",
    ),
    path(
        "login/sso/",
        signing_in.from_provider,
        {"provider_id": settings.OIDC_PROVIDER},
        name="openid_connect_callback",
    ),
    path("account/", accounts.account, name="mfa_index"),
    path(
        "account/confirm/", when_needed("allauth.account.views.reauthenticate"), name="account_reauthenticate"
    ),
    path(
        "account/confirm/code/",
        when_needed("allauth.mfa.base.views.reauthenticate"),
        name="mfa_reauthenticate",
    ),
    path(
        "account/two-factor/on/",
        when_needed("allauth.mfa.totp.views.activate_totp"),
        name="mfa_activate_totp",
    ),
    path(
        "account/two-factor/off/",
        when_needed("allauth.mfa.totp.views.deactivate_totp"),
        name="mfa_deactivate_totp",
    ),
    path(
        "account/recovery-codes/",
        when_needed("allauth.mfa.recovery_codes.views.view_recovery_codes"),
        name="mfa_view_recovery_codes",
    ),
    path(
        "account/recovery-codes/new/",
        when_needed("allauth.mfa.recovery_codes.views.generate_recovery_codes"),
        name="mfa_generate_recovery_codes",
    ),
]

urlpatterns = [
    path("login/", sign_in, name="login"),
    path("logout/", LogoutView.as_view(), name="logout"),
    path("join/<slug:token>/", signing_in.join, name="join"),
    path("reset/<slug:token>/", signing_in.reset, name="reset"),
    path("account/", accounts.account, name="account"),
    path("account/presence/", signing_in.presence, name="presence"),
    path("account/sso/disconnect/", accounts.disconnect, name="disconnect"),
    path("account/tokens/<int:token_id>/revoke/", accounts.revoke_token, name="revoke-token"),
    path("site/people/", people.index, name="people"),
    path("site/people/<int:user_id>/", people.change, name="change-person"),
    path("site/people/<int:user_id>/reset/", people.reset, name="reset-person"),
    path("site/audit/", audit.of_site, name="site-audit-log"),
    *allauth,
]

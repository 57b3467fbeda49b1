"""Signing in, accounts and teams."""

from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from annotator.views import accounts, team

in_project = [
    path("team/", team.index, name="team"),
    path("team/<int:member_id>/", team.change, name="change-member"),
    path("team/invitations/<int:invitation_id>/revoke/", team.revoke, name="revoke-invitation"),
]

sign_in = LoginView.as_view(template_name="accounts/login.html", authentication_form=accounts.SignInForm)

urlpatterns = [
    path("login/", sign_in, name="login"),
    path("logout/", LogoutView.as_view(), name="logout"),
    path("join/<slug:token>/", accounts.join, name="join"),
    path("account/", accounts.account, name="account"),
    path("account/tokens/<int:token_id>/revoke/", accounts.revoke_token, name="revoke-token"),
]

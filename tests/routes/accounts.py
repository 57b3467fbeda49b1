"""The least that a visitor must be for signing in, accounts and teams."""

from annotator.actions import accounts
from annotator.models import Invitation
from tests.study import user

LEAST = {
    "anyone": "login join",
    "signed in": "account logout",
    "owner": "revoke-token",
    "admin": "team change-member revoke-invitation api-invitations",
}


def arguments(study):
    accounts.issue_token(user("kim"), "script")
    return {
        "token": accounts.invite(study.project, "coder"),
        "invitation_id": Invitation.objects.get().pk,
        "token_id": user("kim").tokens.get().pk,
        "member_id": study.member("lee").pk,
    }

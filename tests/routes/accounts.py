"""The least that a visitor must be for signing in, accounts, teams and the audit log."""

from annotator.actions import accounts, resetting
from annotator.models import Invitation, ResetLink
from tests.study import user

LEAST = {
    "anyone": "login join reset account_login mfa_authenticate openid_connect_callback",
    "signed in": """account logout presence disconnect mfa_index account_reauthenticate mfa_reauthenticate
        mfa_activate_totp mfa_deactivate_totp mfa_view_recovery_codes mfa_generate_recovery_codes""",
    "owner": "revoke-token",
    "admin": "team change-member reset-member revoke-invitation api-invitations audit-log",
    "site admin": "people change-person reset-person site-audit-log",
}
# Until the visitor has two-factor login.
EMPTY_HANDED = "mfa_deactivate_totp mfa_view_recovery_codes"


def arguments(study):
    accounts.issue_token(user("kim"), "script")
    token = accounts.invite(study.project, "coder")
    # Both kinds of link are named by a `token`.
    resetting.give_link(None, user("lee"))
    ResetLink.objects.update(digest=Invitation.objects.get().digest)
    return {
        "token": token,
        "invitation_id": Invitation.objects.get().pk,
        "token_id": user("kim").tokens.get().pk,
        "member_id": study.member("lee").pk,
        "user_id": user("lee").pk,
    }

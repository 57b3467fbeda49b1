import hashlib
import secrets
import uuid

from django.contrib.auth.models import AbstractUser
from django.db import models

from annotator.models.projects import Project, Role


class User(AbstractUser):
    # Names this person in browser storage, which outlives a database and its row numbers.
    key = models.UUIDField(default=uuid.uuid4, editable=False)
    has_seen_tour = models.BooleanField(default=False)


class Secret(models.Model):
    """A token that expires. Only its hash is stored, so it is shown once."""

    digest = models.CharField(max_length=64, unique=True)
    created = models.DateTimeField(auto_now_add=True)
    expires = models.DateTimeField()

    class Meta:
        abstract = True

    @staticmethod
    def digest_of(token: str) -> str:
        return hashlib.sha256(token.encode()).hexdigest()

    def issue(self) -> str:
        """Save this row under a new token, and return the token."""
        token = secrets.token_urlsafe(32)
        self.digest = self.digest_of(token)
        self.save()
        return token


class Invitation(Secret):
    """Good for one person. With no project, it creates the first admin."""

    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="invitations")
    role = models.CharField(max_length=10, choices=Role, default=Role.CODER)
    label = models.CharField(max_length=100, blank=True)
    # It is good only for as long as they are the project's admin.
    given_by = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")


class ApiToken(Secret):
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    label = models.CharField(max_length=100)


class ResetLink(Secret):
    """Lets its holder set one account's password, once. One from the command line is given by nobody."""

    user = models.OneToOneField(User, models.CASCADE, related_name="+")
    given_by = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    ends_two_factor = models.BooleanField(default=False)

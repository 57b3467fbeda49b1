from django.db import models
from django.utils import timezone

from annotator.models.projects import Project


class Act(models.TextChoices):
    SIGNED_IN = "signed-in", "Signed in"
    SIGN_IN_FAILED = "sign-in-failed", "Failed to sign in"
    SIGNED_OUT = "signed-out", "Signed out"
    ACCOUNT = "account", "Changed an account"
    TOKEN = "token", "Changed an API token"
    INVITATION = "invitation", "Changed an invitation"
    JOINED = "joined", "Added a member"
    ROLE = "role", "Changed a role"
    VIEWED = "viewed", "Viewed a session"
    EXCERPTS = "excerpts", "Viewed excerpts"
    IMPORTED = "imported", "Imported"
    EXPORTED = "exported", "Exported"
    CORRECTED = "corrected", "Corrected a message"
    REDACTED = "redacted", "Redacted"
    ERASED = "erased", "Erased"
    MODEL = "model", "Changed the models"
    PROJECT = "project", "Changed a project"
    BACKED_UP = "backed-up", "Backed up"
    RESTORED = "restored", "Restored a backup"


class AuditEvent(models.Model):
    """Who did what. It names people and sessions without pointing at them, so it outlives them."""

    class Via(models.TextChoices):
        PAGE = "page", "Browser"
        API = "api", "API token"
        COMMAND = "command", "Command"
        WORKER = "worker", "Worker"

    time = models.DateTimeField(default=timezone.now)
    act = models.CharField(max_length=20)
    # An account's name or, for a command, the system's name for its user.
    actor = models.CharField(max_length=150, blank=True)
    via = models.CharField(max_length=10, choices=Via)
    address = models.CharField(max_length=45, blank=True)
    project = models.ForeignKey(Project, models.SET_NULL, null=True, related_name="+")
    project_name = models.CharField(max_length=100, blank=True)
    # The account that it was done to.
    person = models.CharField(max_length=150, blank=True)
    # Not its name, which may have to be redacted.
    session_number = models.BigIntegerField(null=True)
    detail = models.CharField(max_length=300, blank=True)

    class Meta:
        indexes = [models.Index(fields=["actor", "time"], name="audit_by_actor")]

    @property
    def title(self) -> str:
        return Act(self.act).label

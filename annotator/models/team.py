from django.db import models

from annotator.models.codings import Coding
from annotator.models.projects import Member
from annotator.models.sessions import Session


class Assignment(models.Model):
    """Work that waits for a member. It ends when they submit or it is taken away. Their draft stays."""

    session = models.ForeignKey(Session, models.CASCADE, related_name="assignments", db_index=False)
    member = models.ForeignKey(Member, models.CASCADE, related_name="assignments")
    kind = models.CharField(max_length=12, choices=Coding.Kind, default=Coding.Kind.CODING)
    # A submitted coding that was sent back. It still counts as it was until it is submitted again.
    reopened = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["session", "member", "kind"], name="one_assignment")]


class Unblinding(models.Model):
    """The member may have seen somebody else's codes for the session, so cannot code it independently."""

    session = models.ForeignKey(Session, models.CASCADE, related_name="unblindings", db_index=False)
    member = models.ForeignKey(Member, models.CASCADE, related_name="unblindings")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["session", "member"], name="one_unblinding")]


class Qualification(models.Model):
    """The verdict on one round of a new coder's practice, or an admin's waiver."""

    member = models.ForeignKey(Member, models.CASCADE, related_name="qualifications")
    passed = models.BooleanField()
    kappa = models.FloatField(null=True)
    # Why there is no kappa.
    reason = models.CharField(max_length=300, blank=True)
    sessions = models.PositiveIntegerField(default=0)
    created = models.DateTimeField(auto_now_add=True)

from django.db import models

from annotator.models.fields import LargeJSONField
from annotator.models.projects import Project
from annotator.models.sessions import Session


class SessionResult(models.Model):
    """What the analyses need of a session's final coding, or else of its proposal. It holds no text.

    It is replaced, never changed. The pages read every session's, so what is large lies in its `detail`.
    """

    session = models.OneToOneField(Session, models.CASCADE, related_name="result")
    # It is used only while these three stand: a snapshot's id or minus a proposal's, the text's revision,
    # and a hash of the codebook.
    source = models.BigIntegerField()
    revision = models.PositiveIntegerField()
    codebook = models.CharField(max_length=24)
    coded_segments = models.PositiveIntegerField()
    figures = models.JSONField()
    spelling = models.TextField()


class SessionDetail(models.Model):
    result = models.OneToOneField(SessionResult, models.CASCADE, primary_key=True, related_name="detail")
    chain = models.JSONField()
    summary = models.JSONField()


class Pool(models.Model):
    """The pairs of codes in a project's final codings, or in its proposals, added up for each lag.

    A reader corrects it to the results that they may use, so it can be behind but cannot mislead.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="pools", db_index=False)
    proposed = models.BooleanField()
    # The reliability sample is added up apart, since a lead who codes can be blind to most of it.
    in_sample = models.BooleanField(default=False)
    # The ids of the sessions' results that it adds up.
    results = LargeJSONField()
    pairs = LargeJSONField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "proposed", "in_sample"], name="one_pool_of_each_kind")
        ]


class GroupComparison(models.Model):
    """A comparison that somebody asked for, which a worker then keeps current."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="comparisons")
    field = models.TextField()
    participant = models.TextField(blank=True)
    proposals = models.BooleanField(default=False)
    asked = models.DateTimeField()
    # A hash of the sessions and values behind `result`, or behind the `problem` that there is instead.
    source = models.CharField(max_length=64, blank=True)
    result = models.JSONField(null=True)
    problem = models.TextField(blank=True)

from django.db import models

from annotator.models.projects import Project
from modelsvc.corpus import ROLES


class Code(models.Model):
    """Codings hold a code's id, so it can be renamed, merged or retired, but never deleted."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="codes")
    code = models.CharField(max_length=100)
    name = models.TextField(blank=True)
    parent = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="children")
    role = models.CharField(max_length=10, blank=True, choices=[(role, role.title()) for role in ROLES])
    key = models.CharField(max_length=1, blank=True)
    colour = models.CharField(max_length=7)
    definition = models.TextField(blank=True)
    examples = models.TextField(blank=True)
    # Its spelling in the built-in codebook that it came from, by which a starter knows it after a renaming.
    origin = models.CharField(max_length=100, blank=True)
    retired = models.BooleanField(default=False)
    merged_into = models.ForeignKey("self", models.CASCADE, null=True, related_name="absorbed")
    # The codes that were under it when it was merged, which return to it if it is separated.
    former_children = models.JSONField(default=list)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["project", "code"], condition=models.Q(merged_into=None), name="one_row_per_code"
            )
        ]

    def __str__(self) -> str:
        return f"{self.code} · {self.name}" if self.name and self.name != self.code else self.code


class Scale(models.Model):
    """A rating of a whole session, such as MITI's empathy from 1 to 5."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="scales")
    name = models.CharField(max_length=100)
    low = models.SmallIntegerField(default=1)
    high = models.SmallIntegerField(default=5)
    description = models.TextField(blank=True)
    retired = models.BooleanField(default=False)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_scale_per_name")]


class CodeGroup(models.Model):
    """Codes that are counted together, such as MITI's two kinds of reflection."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="groups")
    name = models.CharField(max_length=100)
    code_ids = models.JSONField(default=list)
    per_volley = models.CharField(max_length=10, blank=True)
    in_sequences = models.BooleanField(default=False)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_group_per_name")]


class ScoreRule(models.Model):
    """How one of a session's scores is worked out. See `modelsvc.analysis.scheme.Score`."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="score_rules")
    name = models.CharField(max_length=100)
    title = models.CharField(max_length=100)
    calculation = models.CharField(max_length=10)
    # Lists such as ["code:7", "group:2", "scale:1"].
    of = models.JSONField(default=list)
    out_of = models.JSONField(default=list)
    role = models.CharField(max_length=10, blank=True)
    fair = models.FloatField(null=True, blank=True)
    good = models.FloatField(null=True, blank=True)
    description = models.TextField(blank=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_score_per_name")]

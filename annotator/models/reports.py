from django.db import models

from annotator.models.fields import LargeJSONField
from annotator.models.projects import Project


class AgreementReport(models.Model):
    """The latest reliability figures, kept current by a worker."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="agreement")
    figures = models.JSONField()
    computed = models.DateTimeField(auto_now=True)


class AgreementCell(models.Model):
    """Where the text behind one cell of a report's confusion matrix lies."""

    report = models.ForeignKey(AgreementReport, models.CASCADE, related_name="cells", db_index=False)
    # The ids of its two codes, the lower first.
    first = models.BigIntegerField()
    second = models.BigIntegerField()
    # Among the codings that were assisted, or were not. None is for all of them.
    assisted = models.BooleanField(null=True)
    # [session's id, number of pieces], in the order of import.
    sessions = LargeJSONField()

    class Meta:
        indexes = [models.Index(fields=["report", "first", "second"], name="cell_of_report")]

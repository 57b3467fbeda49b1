from django.db import models

from annotator.models.codebook import Code
from annotator.models.codings import Snapshot
from annotator.models.jobs import Job
from annotator.models.projects import Project
from annotator.models.sessions import Session


class TrainedModel(models.Model):
    """A segmenter or a tagger. Its files never change."""

    class Task(models.TextChoices):
        SEGMENTER = "segmenter"
        TAGGER = "tagger"

    project = models.ForeignKey(Project, models.CASCADE, related_name="trained_models")
    task = models.CharField(max_length=10, choices=Task)
    title = models.CharField(max_length=200)
    settings = models.JSONField()
    seed = models.BigIntegerField()
    # Asked for by name, so it proposes exactly as it was trained. What `auto` chose keeps learning.
    named = models.BooleanField(default=True)
    folder = models.CharField(max_length=100)
    # Each code as the model names it, with its id in this project, so that renames and merges carry over.
    code_ids = models.JSONField(default=dict)
    snapshot_ids = models.JSONField(default=list)
    # In any project, so that a redaction can find every copy of a model that read the text.
    session_ids = models.JSONField(default=list)
    # The fingerprints of the sessions that it learned from: it is never scored on those.
    fingerprints = models.JSONField(default=list)
    scores = models.JSONField(null=True)
    # The project that trained it, if that was another one.
    borrowed_from = models.CharField(max_length=100, blank=True)
    created = models.DateTimeField(auto_now_add=True)

    @property
    def method(self) -> str:
        return self.title.partition(",")[0]


class ModelVersion(models.Model):
    """A segmenter and a tagger that propose together. Either may be missing or carried over."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    segmenter = models.ForeignKey(TrainedModel, models.RESTRICT, null=True, related_name="+")
    tagger = models.ForeignKey(TrainedModel, models.RESTRICT, null=True, related_name="+")
    # Known only when both halves were scored together.
    corrections_per_100 = models.FloatField(null=True)
    notes = models.JSONField(default=list)
    # For each half that `auto` chose, the comparison behind it.
    contests = models.JSONField(default=dict)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="one_version_per_number")]

    @property
    def halves(self) -> list[TrainedModel]:
        return [half for half in (self.segmenter, self.tagger) if half]


class Outlook(models.Model):
    """What a session's proposal rests on and leads one to expect. Small, so that queues read it quickly."""

    session = models.OneToOneField(Session, models.CASCADE, primary_key=True, related_name="outlook")
    # See `queries.freshness`.
    basis = models.CharField(max_length=40)
    # The newest snapshot when it was made.
    learned_to = models.BigIntegerField()
    # These three are described in `modelsvc.ordering`. `expected` is by code id.
    doubt = models.FloatField()
    rarity = models.FloatField(null=True)
    expected = models.JSONField()


class VectorFile(models.Model):
    """The project's word2vec or GloVe file."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="vectors")
    name = models.CharField(max_length=255)
    file = models.FileField()


class Experiment(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="experiments")
    job = models.OneToOneField(Job, models.CASCADE, related_name="experiment")
    plan = models.JSONField()
    result = models.JSONField(null=True)


class Disagreement(models.Model):
    """A submitted segment that a model, trained without its session, would code otherwise.

    It holds positions and no text, so a redaction leaves nothing behind here.
    """

    snapshot = models.ForeignKey(Snapshot, models.CASCADE, related_name="disagreements")
    # The session's, since the positions are true only until its text is rewritten.
    revision = models.PositiveIntegerField()
    message = models.PositiveIntegerField()
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    coded = models.ForeignKey(Code, models.CASCADE, related_name="+")
    proposed = models.ForeignKey(Code, models.CASCADE, related_name="+")
    chance = models.FloatField()
    # A reviewer found the coder right.
    dismissed = models.BooleanField(default=False)

from datetime import timedelta

from django.conf import settings
from django.db import models

from annotator.models.projects import Project


class Job(models.Model):
    """The truth about a piece of background work. The broker carries only its id."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    class Queue(models.TextChoices):
        LIGHT = "light"
        PROPOSALS = "proposals"
        TRAINING = "training"

    ACTIVE = (State.QUEUED, State.RUNNING)
    TITLES = {
        "train": "Training",
        "experiment": "The experiment",
        "evaluate": "Scoring",
        "propose": "Refreshing proposals",
        "adapt": "Learning from the latest codings",
        "review": "Checking the codings",
        "agreement": "Computing agreement",
        "analysis": "Updating the analysis",
        "compare": "Comparing the groups",
        "preview": "Reading the files",
        "find-names": "Looking for names",
        "import": "Importing",
        "tag": "Tagging an utterance",
        "backup": "Making a backup",
        "wipe": "Wiping removed text",
    }

    # Null only for the site's own jobs, such as a backup, whose handlers never read it.
    project: "models.ForeignKey[Project | None, Project]" = models.ForeignKey(  # type: ignore[misc]
        Project, models.CASCADE, null=True, related_name="jobs"
    )
    requested_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    kind = models.CharField(max_length=20)
    queue = models.CharField(max_length=10, choices=Queue)
    params = models.JSONField(default=dict)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED, db_index=True)
    # Raised by each claim. A run whose number is out of date has lost the job, and may not finish it.
    attempt = models.PositiveSmallIntegerField(default=0)
    worker = models.ForeignKey("Worker", models.SET_NULL, null=True, related_name="jobs")
    progress = models.FloatField(default=0)
    step = models.CharField(max_length=200, blank=True)
    result = models.JSONField(default=dict)
    error = models.TextField(blank=True)
    # Any other error may quote the project's text, so only its members see it.
    error_is_text_free = models.BooleanField(default=False)
    created = models.DateTimeField(auto_now_add=True)
    started = models.DateTimeField(null=True)
    # When it last reported progress.
    heartbeat = models.DateTimeField(null=True)
    finished = models.DateTimeField(null=True)

    @property
    def title(self) -> str:
        return self.TITLES.get(self.kind, self.kind)

    @property
    def is_active(self) -> bool:
        return self.state in self.ACTIVE

    @property
    def seconds_left(self) -> float | None:
        """None until enough is done to tell."""
        if self.state != self.State.RUNNING or not self.started or not self.heartbeat or self.progress < 0.03:
            return None
        return (self.heartbeat - self.started).total_seconds() * (1 - self.progress) / self.progress


class Worker(models.Model):
    """One machine's undertaking to serve a queue. Its process may be asleep until there is work."""

    # How long a worker, or a job that a command runs, may go unheard before it counts as dead.
    SILENCE_LIMIT = timedelta(seconds=45)

    name = models.CharField(max_length=200)
    queue = models.CharField(max_length=10, choices=Job.Queue)
    heartbeat = models.DateTimeField()
    # None while it sleeps.
    pid = models.PositiveIntegerField(null=True)
    # Somebody expects work for it soon.
    wanted = models.BooleanField(default=False)
    device = models.CharField(max_length=200, blank=True)

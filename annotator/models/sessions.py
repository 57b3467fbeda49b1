import hashlib
from collections.abc import Iterable
from pathlib import PurePath

import orjson
from django.db import models
from django.db.models.functions import Lower
from django.utils.crypto import salted_hmac

from annotator.models.projects import Project
from modelsvc import corpus

RECORDING_TYPES = {
    ".mp3": "audio/mpeg",
    ".m4a": "audio/mp4",
    ".wav": "audio/wav",
    ".ogg": "audio/ogg",
    ".opus": "audio/ogg",
    ".flac": "audio/flac",
    ".aac": "audio/aac",
    ".mp4": "video/mp4",
    ".webm": "video/webm",
}


class Session(models.Model):
    """An email exchange or a transcript."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="sessions")
    name = models.CharField(max_length=200)
    kind = models.CharField(max_length=10)
    meta = models.JSONField(default=dict)
    # A hash of the messages, which tells a repeated import from a different text.
    fingerprint = models.CharField(max_length=64)
    # A keyed hash of the messages as the file had them, before any masking, correction or redaction.
    source_key = models.CharField(max_length=32, blank=True, default="")
    message_count = models.PositiveIntegerField()
    word_count = models.PositiveIntegerField()
    proposal = models.ForeignKey("Proposal", models.SET_NULL, null=True, related_name="+")
    # Set when the session is first opened or coded. Its proposal then never changes, so a
    # second coder cannot be shown what a model learned from the first.
    pinned = models.BooleanField(default=False)
    recording = models.FileField(blank=True)
    # Unknown until the reliability sample is drawn.
    in_sample = models.BooleanField(null=True)
    # Set while the session is in the training set: what new coders are compared with.
    reference = models.ForeignKey("Snapshot", models.SET_NULL, null=True, related_name="+")
    # Raised each time that its text is rewritten.
    revision = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_session_per_name")]
        indexes = [models.Index("project", Lower("name"), "id", name="sessions_by_name")]

    @staticmethod
    def fingerprint_of(messages: Iterable[corpus.Message]) -> str:
        return hashlib.sha256(orjson.dumps([(m.speaker, m.text, m.skip) for m in messages])).hexdigest()

    @property
    def recording_type(self) -> str:
        return RECORDING_TYPES[PurePath(self.recording.name).suffix]


class Message(models.Model):
    session = models.ForeignKey(Session, models.CASCADE, related_name="messages", db_index=False)
    index = models.PositiveIntegerField()
    speaker = models.CharField(max_length=150)
    text = models.TextField()
    # Whichever of role, start, end, sent, subject and skip the message has.
    details = models.JSONField(default=dict)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["session", "index"], name="one_message_per_index")]


class TextChange(models.Model):
    """Where a rewrite moved a message's text, so that an edit made before it can still be placed."""

    session = models.ForeignKey(Session, models.CASCADE, related_name="text_changes")
    revision = models.PositiveIntegerField()
    message = models.PositiveIntegerField()
    # (start, end, new length) for each replacement. It holds no text.
    spans = models.JSONField()
    # Where text that was skipped now begins a segment of its own.
    opened = models.PositiveIntegerField(null=True)
    # The codes that were on text which this change set aside.
    set_aside = models.JSONField(null=True)


class RedactedTerm(models.Model):
    """A keyed hash of redacted words, to keep a page that was open at the time from saving them again."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="redacted_terms")
    digest = models.CharField(max_length=64)
    length = models.PositiveIntegerField()
    stand_in = models.CharField(max_length=50)

    @staticmethod
    def digest_of(folded: str) -> str:
        return salted_hmac("turnmark.redaction", folded, algorithm="sha256").hexdigest()

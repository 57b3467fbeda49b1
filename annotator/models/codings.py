import uuid
from collections import Counter
from typing import Any, NotRequired, TypedDict

from django.db import models

from annotator.models.fields import LargeJSONField
from annotator.models.projects import Member
from annotator.models.sessions import Session


class Mark(TypedDict):
    """A stored segment. It ends where the next one starts, or at skipped text."""

    start: int
    code: int | None
    origin: NotRequired[str]
    note: NotRequired[str]
    flag: NotRequired[bool]
    reply: NotRequired[list[int]]


class Proposal(models.Model):
    """What the models, the sentence rules or an imported file proposed. Never changed."""

    RULES = "sentence rules"

    session = models.ForeignKey(Session, models.CASCADE, related_name="proposals")
    version = models.ForeignKey("ModelVersion", models.SET_NULL, null=True, related_name="proposals")
    source = models.CharField(max_length=160)
    imported = models.BooleanField(default=False)
    # A list of marks for each message.
    segments = LargeJSONField()
    # For each message, its segments' likeliest codes and the likeliest further splits.
    hints = models.JSONField(null=True)
    created = models.DateTimeField(auto_now_add=True)

    @property
    def is_by_rules(self) -> bool:
        return self.source == self.RULES


class Coding(models.Model):
    """One coder's work on one session: a starting point, a log of edits, and snapshots."""

    class Kind(models.TextChoices):
        CODING = "coding"
        PARSE = "parse"
        ADJUDICATION = "adjudication"
        PRACTICE = "practice"
        # Kept so that an imported file comes back whole. It counts as nobody's work.
        PROPOSAL = "proposal"

    STUDY_KINDS = (Kind.CODING, Kind.PARSE, Kind.ADJUDICATION)

    key = models.UUIDField(default=uuid.uuid4, editable=False)
    session = models.ForeignKey(Session, models.CASCADE, related_name="codings", db_index=False)
    member = models.ForeignKey(Member, models.RESTRICT, related_name="codings")
    kind = models.CharField(max_length=12, choices=Kind, default=Kind.CODING)
    assisted = models.BooleanField(default=False)
    # Begun without proposals on purpose, because it will be compared with another.
    blind_to_proposals = models.BooleanField(default=False)
    given_boundaries = models.BooleanField(default=False)
    # False if its coder had seen another coding before first submitting it, so that no snapshot is compared.
    independent = models.BooleanField(default=True, db_default=True)
    # The proposal that the coder is shown, with its hints.
    proposal = models.ForeignKey(Proposal, models.RESTRICT, null=True, related_name="codings")
    # The marks that it began with, where those are not the proposal's own. An imported coding has neither.
    start = models.JSONField(null=True)
    start_ratings = models.JSONField(default=dict)
    imported = models.BooleanField(default=False)
    # The snapshots that an adjudication settles, or that a practice coding is compared with.
    sources = models.JSONField(default=list)
    created = models.DateTimeField(auto_now_add=True)
    submitted = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["session", "member", "kind"], name="one_coding_per_coder"),
            models.UniqueConstraint(
                fields=["session"], condition=models.Q(kind="adjudication"), name="one_adjudication"
            ),
        ]


class Edit(models.Model):
    """The new value of one target: a message's marks, the memo or the ratings. Append-only."""

    MEMO = "memo"
    RATINGS = "ratings"

    coding = models.ForeignKey(Coding, models.CASCADE, related_name="edits", db_index=False)
    # Made by the browser, so that a repeated request is applied once.
    key = models.UUIDField(unique=True)
    target = models.CharField(max_length=10)
    value = models.JSONField()
    # The edit of this target that the browser had seen last.
    after = models.UUIDField(null=True)
    # Set on an undo or a redo, which lets the browser rebuild its history.
    reverts = models.UUIDField(null=True)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        indexes = [
            models.Index(fields=["coding", "target", "id"], name="latest_edit_of_target"),
            models.Index(fields=["coding", "id"], name="latest_edit_of_coding"),
        ]


class Snapshot(models.Model):
    """A coding as it was submitted. Agreement, training and exports read only these."""

    coding = models.ForeignKey(Coding, models.CASCADE, related_name="snapshots")
    current = models.BooleanField(default=True)
    # The one that agreement reads: the last from before its coder could be swayed by another coding.
    compared = models.BooleanField(default=True, db_default=True)
    last_edit = models.BigIntegerField(default=0)
    # Time spent coding, without the breaks. Zero if it was imported.
    seconds = models.PositiveIntegerField(default=0)
    created = models.DateTimeField(auto_now_add=True)
    # Summaries of `segments`, so that lists and searches need not read it.
    segment_count = models.PositiveIntegerField()
    flag_count = models.PositiveIntegerField()
    has_codes = models.BooleanField()
    has_unchecked = models.BooleanField(default=False)
    code_counts = models.JSONField()
    memo = models.TextField(blank=True)
    ratings = models.JSONField(default=dict)
    segments = LargeJSONField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["coding"], condition=models.Q(current=True), name="one_current_snapshot"
            )
        ]
        indexes = [
            # Each row fills a page of the database, so counting a study's work reads this instead.
            models.Index(
                fields=[
                    *("coding", "current", "has_codes", "has_unchecked", "last_edit"),
                    *("seconds", "segment_count", "flag_count", "created"),
                ],
                name="snapshot_summaries",
            ),
            models.Index(
                fields=["coding"], condition=models.Q(current=True, compared=False), name="swayed_snapshots"
            ),
        ]

    @classmethod
    def all_current(cls) -> "models.QuerySet[Snapshot]":
        # Given `current=True`, SQLite would go by the unique constraint and read rows, not the summaries.
        return cls.objects.filter(current__in=[True])

    @classmethod
    def of(cls, segments: list[list[Mark]], **fields: Any) -> "Snapshot":
        snapshot = cls(**fields)
        snapshot.hold(segments)
        return snapshot

    def hold(self, segments: list[list[Mark]]) -> None:
        marks = [mark for message in segments for mark in message]
        counts = Counter(mark["code"] for mark in marks if mark["code"] is not None)
        self.segments = segments
        self.segment_count = len(marks)
        self.flag_count = sum("flag" in mark for mark in marks)
        self.has_codes = bool(counts)
        self.has_unchecked = any(mark.get("origin") == "proposed" for mark in marks)
        self.code_counts = {str(code): count for code, count in counts.items()}

from django.conf import settings
from django.db import models


class Role(models.TextChoices):
    """In rising order: each role may do all that the ones before it may."""

    CODER = "coder"
    REVIEWER = "reviewer"
    ADMIN = "admin"


class Project(models.Model):
    class Grain(models.TextChoices):
        CLAUSE = "clause", "Clauses"
        ACT = "act", "Speech acts"
        THOUGHT = "thought", "Thought units"
        TURN = "turn", "Whole turns"

    class QueueOrder(models.TextChoices):
        IMPORTED = "imported", "As imported"
        INFORMATIVE = "informative", "Most informative first"
        RARE = "rare", "Likely rare codes first"

    name = models.CharField(max_length=100, unique=True)
    description = models.TextField(blank=True, max_length=2000)
    # Blank until a codebook or the first import settles it.
    grain = models.CharField(max_length=10, choices=Grain, blank=True)
    # False while no codebook has been given: imports then create the codes that they meet.
    has_codebook = models.BooleanField(default=False)
    version = models.ForeignKey("ModelVersion", models.SET_NULL, null=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    # The percentage of sessions in the reliability sample, which is coded twice.
    double_share = models.PositiveSmallIntegerField(default=20)
    sample_unassisted = models.BooleanField(default=True)
    two_pass = models.BooleanField(default=False)
    # In a two-pass project, the one member who parses. With none, whoever gets to a session first does.
    parser = models.ForeignKey("Member", models.SET_NULL, null=True, blank=True, related_name="+")
    qualifying_kappa = models.FloatField(default=0.6)
    queue_order = models.CharField(max_length=12, choices=QueueOrder, default=QueueOrder.IMPORTED)
    # Retrain after this many submissions. Zero leaves it to the admin.
    retrain_every = models.PositiveSmallIntegerField(default=0)

    @property
    def people(self) -> "models.QuerySet[Member]":
        """The members who have access, as `Member.has_access` says of one."""
        return self.members.filter(active=True, user__isnull=False)

    def lock(self) -> None:
        """Take turns with others who lock it until the transaction ends, and see what they changed."""
        # A weaker lock than the default, so that it does not hold up rows that only refer to the project.
        self.refresh_from_db(from_queryset=Project.objects.select_for_update(no_key=True))


class Member(models.Model):
    """Somebody in a project. A coder named in an imported file is a member with no account."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="members")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="memberships")
    name = models.CharField(max_length=160)
    role = models.CharField(max_length=10, choices=Role, default=Role.CODER)
    active = models.BooleanField(default=True)
    # Coders always share in the coding. Reviewers and admins do if this is set.
    also_codes = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "name"], name="one_member_per_name"),
            models.UniqueConstraint(fields=["project", "user"], name="one_member_per_user"),
        ]

    def __str__(self) -> str:
        return self.name

    def is_at_least(self, role: Role) -> bool:
        return Role.values.index(self.role) >= Role.values.index(role)

    @property
    def has_access(self) -> bool:
        return self.active and self.user_id is not None

    @property
    def can_review(self) -> bool:
        return self.is_at_least(Role.REVIEWER)

    @property
    def is_admin(self) -> bool:
        return self.is_at_least(Role.ADMIN)

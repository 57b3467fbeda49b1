import uuid

from django.db import models

from annotator.models.jobs import Job
from annotator.models.projects import Project
from annotator.models.sessions import Session


class Upload(models.Model):
    """Files that wait for an admin's Confirm. All that could name anybody is in its folder, not here."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="uploads")
    key = models.UUIDField(default=uuid.uuid4, editable=False)
    # The latest preview, or the import itself.
    job = models.ForeignKey(Job, models.CASCADE, related_name="+")
    touched = models.DateTimeField(auto_now=True)

    @property
    def folder(self) -> str:
        """In the storage of uploads."""
        return self.key.hex

    @property
    def is_imported(self) -> bool:
        return self.job.kind == "import" and self.job.state == Job.State.DONE


class Placeholder(models.Model):
    """The number that stands for a name, address, phone number or link, which is kept as a keyed hash."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="placeholders", db_index=False)
    digest = models.CharField(max_length=32)
    kind = models.CharField(max_length=10)
    number = models.PositiveIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "digest"], name="one_placeholder")]


class MaskedTerm(models.Model):
    """A keyed hash of a term that later imports mask too, or of the first words of one."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="masked_terms", db_index=False)
    digest = models.CharField(max_length=32)
    # The id of the project's newest session before the term was given. None for first words.
    after_session = models.BigIntegerField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "digest"], name="one_masked_term")]


class MailKey(models.Model):
    """A keyed hash by which an imported email is known again, however it is masked or grouped."""

    session = models.ForeignKey(Session, models.CASCADE, related_name="mail_keys")
    digest = models.CharField(max_length=32)


class ErasedKey(models.Model):
    """A keyed hash of an erased session's id or text, of one of its emails, or of its client."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="erased_keys", db_index=False)
    digest = models.CharField(max_length=32)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "digest"], name="one_erased_key")]

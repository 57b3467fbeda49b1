"""Run in an installation's own process. These go through Django's models, which backups do not."""

import json
import uuid
from datetime import UTC, datetime

from django.apps import apps

from annotator.actions import accounts, redacting, running, training
from annotator.management import base
from annotator.models import Job, Project, Session
from annotator.queries.exports import Export
from modelsvc.methods import SegmenterSettings
from tests.study import client_for, user

MOMENT = datetime(2031, 3, 4, 5, 6, 7, 891011, UTC)
# Every kind of field that backups are known to carry between the two databases.
EXAMPLES = {
    **dict.fromkeys(("AutoField", "BigAutoField", "ForeignKey", "OneToOneField")),
    **dict.fromkeys(("SmallIntegerField", "PositiveSmallIntegerField"), 7),
    **dict.fromkeys(("IntegerField", "PositiveIntegerField"), 70_000),
    **dict.fromkeys(("BigIntegerField", "PositiveBigIntegerField"), 2**60 + 1),
    "BooleanField": True,
    "CharField": "é",
    "DateField": MOMENT.date(),
    "DateTimeField": MOMENT,
    "FileField": "",
    "FloatField": 0.1 + 0.2,
    "GenericIPAddressField": "2001:db8::1",
    "JSONField": {"clé": ["🙂\t\\N", None, 1e-07]},
    "TextField": "a\tb\r\n\\N \\. \u2028'\"🙂",
    "UUIDField": uuid.UUID(int=2**127 + 5),
}


def every_model():
    return [model for model in apps.get_models(include_auto_created=True) if not model._meta.proxy]


def fill_empty_tables():
    """So that a table which is added later, by any app, is tested without anybody remembering to."""
    base.migrate()
    for model in every_model():
        _any_row(model)


def _any_row(model):
    if not model._base_manager.exists():
        values = {
            field.name: _any_row(field.related_model)
            if field.is_relation
            else EXAMPLES[field.get_internal_type()]
            for field in model._meta.concrete_fields
        }
        model._base_manager.bulk_create([model(**values)])
    return model._base_manager.first()


def rows():
    return {
        model._meta.label: [
            json.dumps(row, sort_keys=True, default=str)
            for row in model._base_manager.order_by("pk").values()
        ]
        for model in every_model()
    }


def carry_on():
    """The next session's id, and how many sessions are found by a metadata field with an accent."""
    new = Session.objects.create(project=Project.objects.get(), name="new", message_count=0, word_count=0)
    return new.pk, Session.objects.filter(meta__région="Nord").count()


def exports():
    base.migrate()
    return {
        what: b"".join(Export(Project.objects.get(), what).chunks("jsonl"))
        for what in ("all", "final", "proposals")
    }


def forget_proposals():
    return Session.objects.filter(pinned=False).update(proposal=None)


def redact(term):
    redacting.redact_everywhere(Project.objects.get(), term)


def run_jobs(kind):
    waiting = Job.objects.filter(kind=kind, state="queued").values_list("pk", flat=True)
    for pk in (ids := list(waiting)):
        running.run(pk)
    return [job.error or job.state for job in Job.objects.filter(pk__in=ids)]


def train_with_the_vector_file():
    training.request_training(Project.objects.get(), None, SegmenterSettings("mlp", embeddings="file"), None)
    return run_jobs("train")


def credentials(name):
    """A login session's cookie, and an API token."""
    return client_for(name).cookies["sessionid"].value, accounts.issue_token(user(name), "Test")

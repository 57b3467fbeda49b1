"""Run in an installation's own process. These go through Django's models, which backups do not."""

import json
import uuid
from datetime import UTC, datetime

from django.apps import apps

from annotator.management import base
from annotator.models import Project, Session
from annotator.queries.exports import Export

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

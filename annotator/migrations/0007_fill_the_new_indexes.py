"""Apart from the change of schema, which PostgreSQL cannot finish while new rows wait to be checked."""

from django.db import migrations

from annotator.models.search import SearchText
from modelsvc.corpus import Message


def index_sessions(apps, schema_editor):
    """The table holds nothing of its own, so today's rules fill it."""
    table, messages = (apps.get_model("annotator", name) for name in ("SearchText", "Message"))
    for pk in list(apps.get_model("annotator", "Session").objects.values_list("pk", flat=True)):
        rows = messages.objects.filter(session=pk).order_by("index").values_list("speaker", "text")
        made = SearchText.of([Message(*row) for row in rows])
        table.objects.create(session_id=pk, speakers=made.speakers, runs=made.runs, text=made.text)


def mark_unchecked(apps, schema_editor):
    snapshots = apps.get_model("annotator", "Snapshot").objects
    snapshots.filter(segments__icontains='"origin": "proposed"').update(has_unchecked=True)


class Migration(migrations.Migration):
    dependencies = [("annotator", "0006_indexes_for_large_studies")]

    operations = [
        migrations.RunPython(fill, migrations.RunPython.noop) for fill in (index_sessions, mark_unchecked)
    ]

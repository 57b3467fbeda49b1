"""Apart from the change of schema, which PostgreSQL cannot finish while new rows wait to be checked."""

import csv
from importlib.resources import files

from django.apps.registry import Apps
from django.db import migrations

from annotator.models.search import SearchText
from modelsvc.corpus import Message


def recognise_built_in_codes(apps: Apps, schema_editor: object) -> None:
    """By spelling and name, or by definition for one that has been renamed."""
    by_name: dict[tuple[str, str], str] = {}
    by_definition: dict[str, str] = {}
    for name in ("annomi", "damsl", "misc", "miti", "rare-da"):
        with (files("annotator") / "codebooks" / f"{name}.csv").open(encoding="utf-8") as file:
            for row in csv.DictReader(file):
                if row["code"] and row["definition"]:
                    by_name[row["code"], row["name"]] = by_definition[row["definition"]] = row["code"]
    codes = apps.get_model("annotator", "Code").objects
    for pk, code, name, definition in codes.values_list("pk", "code", "name", "definition"):
        if origin := by_name.get((code, name)) or by_definition.get(definition):
            codes.filter(pk=pk).update(origin=origin)


def index_sessions(apps: Apps, schema_editor: object) -> None:
    """The table holds nothing of its own, so today's rules fill it."""
    table, messages = (apps.get_model("annotator", name) for name in ("SearchText", "Message"))
    for pk in list(apps.get_model("annotator", "Session").objects.values_list("pk", flat=True)):
        rows = messages.objects.filter(session=pk).order_by("index").values_list("speaker", "text")
        made = SearchText.of([Message(*row) for row in rows])
        table.objects.create(session_id=pk, speakers=made.speakers, runs=made.runs, text=made.text)


def mark_unchecked(apps: Apps, schema_editor: object) -> None:
    snapshots = apps.get_model("annotator", "Snapshot").objects
    snapshots.filter(segments__icontains='"origin": "proposed"').update(has_unchecked=True)


class Migration(migrations.Migration):
    dependencies = [("annotator", "0002_second_release")]

    operations = [
        migrations.RunPython(fill, migrations.RunPython.noop)
        for fill in (recognise_built_in_codes, index_sessions, mark_unchecked)
    ]

from django.apps.registry import Apps
from django.db import migrations


def ask_again(apps: Apps, schema_editor: object) -> None:
    """Sessions' results come back in another shape, and reports with the sessions behind their cells."""
    job, result, report = (
        apps.get_model("annotator", name).objects for name in ("Job", "SessionResult", "AgreementReport")
    )
    due = {"analysis": result.values_list("session__project"), "agreement": report.values_list("project")}
    for kind, projects in due.items():
        for (project,) in projects.distinct():
            job.create(project_id=project, kind=kind, queue="light")


class Migration(migrations.Migration):
    dependencies = [("annotator", "0007_fill_independence")]

    operations = [
        migrations.RunPython(ask_again, migrations.RunPython.noop),
        migrations.DeleteModel(name="SessionResult"),
    ]

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotator", "0010_sessions_by_name"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="snapshot",
            name="unchecked_snapshots",
        ),
        migrations.AddIndex(
            model_name="snapshot",
            index=models.Index(
                fields=[
                    "coding",
                    "current",
                    "has_codes",
                    "has_unchecked",
                    "last_edit",
                    "seconds",
                    "segment_count",
                    "flag_count",
                    "created",
                ],
                name="snapshot_summaries",
            ),
        ),
    ]

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("annotator", "0005_unblindings")]

    operations = [
        migrations.AddField("coding", "independent", models.BooleanField(default=True, db_default=True)),
        migrations.AddField("snapshot", "compared", models.BooleanField(default=True, db_default=True)),
        migrations.AddIndex(
            "snapshot",
            models.Index(
                fields=["coding"], condition=models.Q(current=True, compared=False), name="swayed_snapshots"
            ),
        ),
    ]

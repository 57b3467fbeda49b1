import django.db.models.functions.text
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotator", "0009_pooled_results"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="session",
            index=models.Index(
                models.F("project"),
                django.db.models.functions.text.Lower("name"),
                models.F("id"),
                name="sessions_by_name",
            ),
        ),
    ]

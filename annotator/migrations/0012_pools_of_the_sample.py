from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotator", "0011_snapshot_summaries"),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="pool",
            name="one_pool_of_a_kind",
        ),
        migrations.AddField(
            model_name="pool",
            name="in_sample",
            field=models.BooleanField(default=False),
        ),
        migrations.AddConstraint(
            model_name="pool",
            constraint=models.UniqueConstraint(
                fields=("project", "proposed", "in_sample"), name="one_pool_of_each_kind"
            ),
        ),
    ]

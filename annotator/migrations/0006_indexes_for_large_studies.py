from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("annotator", "0005_starters_queue_order_and_review_list")]

    operations = [
        migrations.DeleteModel("SearchText"),
        migrations.CreateModel(
            name="SearchText",
            fields=[
                (
                    "session",
                    models.OneToOneField(
                        on_delete=models.CASCADE,
                        primary_key=True,
                        related_name="search",
                        serialize=False,
                        to="annotator.session",
                    ),
                ),
                ("speakers", models.TextField()),
                ("runs", models.CharField(max_length=1024)),
                ("text", models.TextField()),
            ],
        ),
        migrations.AddField("snapshot", "has_unchecked", models.BooleanField(default=False)),
        migrations.AddIndex(
            "snapshot",
            models.Index(fields=["id"], condition=models.Q(has_unchecked=True), name="unchecked_snapshots"),
        ),
        migrations.AddIndex("edit", models.Index(fields=["coding", "id"], name="latest_edit_of_coding")),
    ]

from django.db import migrations, models
from django.utils import timezone


class Migration(migrations.Migration):
    dependencies = [("annotator", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="job", name="error_is_text_free", field=models.BooleanField(default=False)
        ),
        migrations.AddField(
            model_name="worker", name="device", field=models.CharField(blank=True, max_length=200)
        ),
        migrations.AddField(model_name="worker", name="pid", field=models.PositiveIntegerField(null=True)),
        migrations.AddField(model_name="worker", name="wanted", field=models.BooleanField(default=False)),
        migrations.AlterField(
            model_name="job",
            name="queue",
            field=models.CharField(
                choices=[("light", "Light"), ("proposals", "Proposals"), ("training", "Training")],
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="worker",
            name="queue",
            field=models.CharField(
                choices=[("light", "Light"), ("proposals", "Proposals"), ("training", "Training")],
                max_length=10,
            ),
        ),
        migrations.CreateModel(
            name="CacheEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=300, unique=True)),
                ("value", models.JSONField()),
                ("expires", models.DateTimeField()),
            ],
        ),
        migrations.AddField(
            model_name="invitation",
            name="given_by",
            field=models.ForeignKey(
                null=True, on_delete=models.CASCADE, related_name="+", to="annotator.user"
            ),
        ),
        migrations.CreateModel(
            name="ResetLink",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("expires", models.DateTimeField()),
                ("ends_two_factor", models.BooleanField(default=False)),
                (
                    "given_by",
                    models.ForeignKey(
                        null=True, on_delete=models.CASCADE, related_name="+", to="annotator.user"
                    ),
                ),
                (
                    "user",
                    models.OneToOneField(on_delete=models.CASCADE, related_name="+", to="annotator.user"),
                ),
            ],
            options={"abstract": False},
        ),
        migrations.CreateModel(
            name="AuditEvent",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("time", models.DateTimeField(default=timezone.now)),
                ("act", models.CharField(max_length=20)),
                ("actor", models.CharField(blank=True, max_length=150)),
                (
                    "via",
                    models.CharField(
                        choices=[
                            ("page", "Browser"),
                            ("api", "API token"),
                            ("command", "Command"),
                            ("worker", "Worker"),
                        ],
                        max_length=10,
                    ),
                ),
                ("address", models.CharField(blank=True, max_length=45)),
                ("project_name", models.CharField(blank=True, max_length=100)),
                ("person", models.CharField(blank=True, max_length=150)),
                ("session_number", models.BigIntegerField(null=True)),
                ("detail", models.CharField(blank=True, max_length=300)),
                (
                    "project",
                    models.ForeignKey(
                        null=True, on_delete=models.SET_NULL, related_name="+", to="annotator.project"
                    ),
                ),
            ],
            options={"indexes": [models.Index(fields=["actor", "time"], name="audit_by_actor")]},
        ),
        migrations.AlterField(
            model_name="job",
            name="project",
            field=models.ForeignKey(
                null=True, on_delete=models.CASCADE, related_name="jobs", to="annotator.project"
            ),
        ),
        migrations.CreateModel(
            name="Outlook",
            fields=[
                (
                    "session",
                    models.OneToOneField(
                        on_delete=models.CASCADE,
                        primary_key=True,
                        related_name="outlook",
                        serialize=False,
                        to="annotator.session",
                    ),
                ),
                ("basis", models.CharField(max_length=40)),
                ("learned_to", models.BigIntegerField()),
                ("doubt", models.FloatField()),
                ("rarity", models.FloatField(null=True)),
                ("expected", models.JSONField()),
            ],
        ),
        migrations.AddField(
            model_name="code", name="origin", field=models.CharField(blank=True, max_length=100)
        ),
        migrations.AddField(model_name="modelversion", name="contests", field=models.JSONField(default=dict)),
        migrations.AddField(
            model_name="project",
            name="queue_order",
            field=models.CharField(
                choices=[
                    ("imported", "As imported"),
                    ("informative", "Most informative first"),
                    ("rare", "Likely rare codes first"),
                ],
                default="imported",
                max_length=12,
            ),
        ),
        migrations.AddField(
            model_name="project", name="retrain_every", field=models.PositiveSmallIntegerField(default=0)
        ),
        migrations.AddField(model_name="trainedmodel", name="named", field=models.BooleanField(default=True)),
        migrations.CreateModel(
            name="Disagreement",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("revision", models.PositiveIntegerField()),
                ("message", models.PositiveIntegerField()),
                ("start", models.PositiveIntegerField()),
                ("end", models.PositiveIntegerField()),
                ("chance", models.FloatField()),
                ("dismissed", models.BooleanField(default=False)),
                ("coded", models.ForeignKey(on_delete=models.CASCADE, related_name="+", to="annotator.code")),
                (
                    "proposed",
                    models.ForeignKey(on_delete=models.CASCADE, related_name="+", to="annotator.code"),
                ),
                (
                    "snapshot",
                    models.ForeignKey(
                        on_delete=models.CASCADE, related_name="disagreements", to="annotator.snapshot"
                    ),
                ),
            ],
        ),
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
        migrations.CreateModel(
            name="MaskedTerm",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(max_length=32)),
                ("after_session", models.BigIntegerField(null=True)),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=models.CASCADE,
                        related_name="masked_terms",
                        to="annotator.project",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("project", "digest"), name="one_masked_term")]
            },
        ),
    ]

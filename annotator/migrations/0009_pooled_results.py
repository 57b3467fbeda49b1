import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotator", "0008_drop_session_results"),
    ]

    operations = [
        migrations.CreateModel(
            name="SessionResult",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("source", models.BigIntegerField()),
                ("revision", models.PositiveIntegerField()),
                ("codebook", models.CharField(max_length=24)),
                ("coded_segments", models.PositiveIntegerField()),
                ("figures", models.JSONField()),
                ("spelling", models.TextField()),
                (
                    "session",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="result",
                        to="annotator.session",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SessionDetail",
            fields=[
                (
                    "result",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="detail",
                        serialize=False,
                        to="annotator.sessionresult",
                    ),
                ),
                ("chain", models.JSONField()),
                ("summary", models.JSONField()),
            ],
        ),
        migrations.CreateModel(
            name="AgreementCell",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("first", models.BigIntegerField()),
                ("second", models.BigIntegerField()),
                ("assisted", models.BooleanField(null=True)),
                ("sessions", models.JSONField()),
                (
                    "report",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="cells",
                        to="annotator.agreementreport",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["report", "first", "second"], name="cell_of_report")],
            },
        ),
        migrations.CreateModel(
            name="Pool",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("proposed", models.BooleanField()),
                ("results", models.JSONField()),
                ("pairs", models.JSONField()),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="pools",
                        to="annotator.project",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("project", "proposed"), name="one_pool_of_a_kind")
                ],
            },
        ),
    ]

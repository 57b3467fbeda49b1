"""Apart from the change of schema, which PostgreSQL cannot finish while new rows wait to be checked."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.models import Exists, OuterRef, Q


def compare_what_was_independent(apps: Apps, schema_editor: object) -> None:
    """A resubmission is passed over if its coder could see another coding, or adjudication had begun."""
    snapshot, coding, report, job = (
        apps.get_model("annotator", name).objects for name in ("Snapshot", "Coding", "AgreementReport", "Job")
    )
    snapshot.filter(current=False).update(compared=False)
    others = coding.filter(session=OuterRef("coding__session"), created__lt=OuterRef("created"))
    others = others.exclude(pk=OuterRef("coding"))
    could_see = ~Q(coding__member__role="coder") & Q(Exists(others.filter(kind="coding")))
    earlier = snapshot.filter(coding=OuterRef("coding"), pk__lt=OuterRef("pk"))
    swayed = snapshot.filter(
        could_see | Q(Exists(others.filter(kind="adjudication"))), Exists(earlier), coding__kind="coding"
    )
    projects = set()
    for revised, project in list(
        swayed.filter(current=True).values_list("coding", "coding__member__project")
    ):
        own = snapshot.filter(coding=revised)
        last = own.exclude(pk__in=swayed.values("pk")).latest("pk").pk
        own.update(compared=Q(pk=last))
        projects.add(project)
    report.filter(project__in=projects).delete()
    for project in projects:
        job.create(project_id=project, kind="agreement", queue="light")


def assume_all_was_seen(apps: Apps, schema_editor: object) -> None:
    """Nothing recorded which searches, analyses and exports reviewers had read."""
    member, coding, unblinding = (
        apps.get_model("annotator", name).objects for name in ("Member", "Coding", "Unblinding")
    )
    for reviewer in member.exclude(role="coder").exclude(user=None):
        held = reviewer.assignments.filter(kind__in=("coding", "practice")).values("session")
        theirs = coding.filter(member__project=reviewer.project_id).exclude(member=reviewer)
        with_codes = theirs.filter(Q(imported=False) | Q(snapshots__has_codes=True))
        seen = with_codes.exclude(kind__in=("parse", "proposal")).exclude(session__in=held)
        unblinding.bulk_create(
            (
                unblinding.model(session_id=pk, member=reviewer)
                for pk in {*seen.values_list("session", flat=True)}
            ),
            ignore_conflicts=True,
        )


class Migration(migrations.Migration):
    dependencies = [("annotator", "0006_independence")]

    operations = [
        migrations.RunPython(fill, migrations.RunPython.noop)
        for fill in (compare_what_was_independent, assume_all_was_seen)
    ]

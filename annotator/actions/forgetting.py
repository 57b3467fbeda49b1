"""Removing what was learned from text that has been redacted or erased."""

from collections.abc import Collection

from django.db.models import Q

from annotator.actions import audit, proposing, training, wiping
from annotator.models import Act, Job, ModelVersion, Project, TrainedModel

DELETED = "A model of this version had read text that was later removed, so it was deleted."


def forget(project: Project, session_ids: Collection[int], files: Collection[str] = ()) -> int:
    """Delete each model that read these sessions as they no longer are, and retrain those in use.

    A vocabulary holds words. Copies that other projects borrowed go too. Returns how many went.
    The stored `files`, the database's old pages and the backups that Turnmark keeps are wiped with them.
    """
    # Whatever is being computed may have read the old text, so it starts again.
    project.jobs.filter(state=Job.State.RUNNING).update(state=Job.State.QUEUED, progress=0, step="")
    present = dict(project.sessions.values_list("pk", "fingerprint"))
    doomed = TrainedModel.objects.filter(
        pk__in=[
            pk
            for pk, ids, fingerprints in TrainedModel.objects.values_list("pk", "session_ids", "fingerprints")
            if any(
                i in session_ids and present.get(i) != read for i, read in zip(ids, fingerprints, strict=True)
            )
        ]
    )
    affected = list(Project.objects.filter(Q(version__segmenter__in=doomed) | Q(version__tagger__in=doomed)))
    project.refresh_from_db()
    in_use = project.version.halves if project.version else []
    own = {half.task: half for half in in_use if half in doomed and not half.borrowed_from}
    folders = list(doomed.values_list("folder", flat=True))
    for task in TrainedModel.Task.values:
        ModelVersion.objects.filter(**{f"{task}__in": doomed}).update(
            **{task: None}, corrections_per_100=None, notes=[DELETED]
        )
    doomed.delete()
    Project.objects.filter(version__isnull=False, version__segmenter=None, version__tagger=None).update(
        version=None
    )
    for each in affected:
        each.refresh_from_db()
        proposing.withdraw(each)
    if own:
        training.request_again(project, own)
    if folders:
        audit.record(Act.MODEL, project, f"Deleted for having read removed text: {len(folders)}")
    wiping.request([*folders, *files], with_backups=True)
    return len(folders)

"""The review list: submitted segments that a model would code otherwise."""

from django.db import transaction

from annotator.actions import jobs
from annotator.actions.running import Run
from annotator.models import Disagreement, Job, Project
from annotator.queries import corpus, freshness
from annotator.queries.codebook import ProjectCodes
from modelsvc.errors import UserError


@transaction.atomic
def request_check(project: Project) -> Job:
    if project.sessions.filter(corpus.has_snapshot(has_codes=True))[:2].count() < 2:
        raise UserError("This takes two coded sessions, since each is checked by what the others teach.")
    return jobs.enqueue_once(project, "review")


def judge(disagreement: Disagreement, dismissed: bool) -> None:
    Disagreement.objects.filter(pk=disagreement.pk).update(dismissed=dismissed)


def check(run: Run) -> None:
    """Make the list afresh. What a reviewer has dismissed stays dismissed."""
    from modelsvc.reviewing import disagreements

    project = run.job.project
    codes = ProjectCodes(project.pk)
    sessions = corpus.training_set(project, codes)
    found = disagreements(
        [stored.value for stored in sessions], freshness.study_of(project, codes), run.progress
    )
    places = {
        (stored.value.id, coding.coder): (snapshot, stored.row.revision)
        for stored in sessions
        for coding, snapshot in zip(stored.value.codings, stored.snapshot_ids, strict=True)
        if coding.has_codes
    }
    ids = codes.ids
    with run.finishing():
        project.lock()
        present = set(freshness.submitted(project).values_list("pk", flat=True))
        earlier = Disagreement.objects.filter(snapshot__coding__member__project=project)
        earlier.filter(dismissed=False).delete()
        dismissed = set(earlier.values_list("snapshot", "revision", "message", "start"))
        Disagreement.objects.bulk_create(
            Disagreement(
                snapshot_id=snapshot,
                revision=revision,
                message=each.message,
                start=each.start,
                end=each.end,
                coded_id=ids[each.coded],
                proposed_id=ids[each.proposed],
                chance=each.chance,
            )
            for each in found
            for snapshot, revision in [places[each.session, each.coder]]
            if snapshot in present and (snapshot, revision, each.message, each.start) not in dismissed
        )
        run.job.result = {"sessions": len({session for session, _ in places})}

"""The jobs that store proposals. `proposing` asks for them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from operator import itemgetter

from django.db import transaction
from django.db.models import QuerySet

from annotator.actions import analysing, jobs, running
from annotator.actions.proposer import Proposer, forget_models
from annotator.actions.running import Run
from annotator.models import Job, Outlook, Project, Proposal, Session
from annotator.queries import corpus, freshness, versions, worklist
from annotator.queries.codebook import ProjectCodes
from modelsvc import ordering
from modelsvc.grouping import in_groups
from modelsvc.progress import part

# About a second's work, which is as long as a coder who needs the worker has to wait for it.
WORDS_AT_ONCE = 15_000
# How far down a coder's queue their submission is applied at once.
SESSIONS_AHEAD = 10


def refresh(run: Run) -> None:
    """Every waiting session, in the queue's order. A second attempt carries on where the first stopped."""
    project = run.job.project
    if thorough := run.job.params.get("thorough"):
        forget_models()
    lesson = freshness.newest_lesson(project) if thorough else freshness.lesson_for_all(project)
    run.job.result = {"sessions": 0}
    check_again = thorough and versions.troubles(project)["problems"]
    if check_again or freshness.out_of_date(project, lesson, stopgaps_too=True).exists():
        proposer = Proposer(project, part(run.progress, 0, 0.02))
        due = freshness.out_of_date(project, lesson, proposer.codes, stopgaps_too=not proposer.problems)
        queue = due.order_by(*worklist.queue_order(project)).values_list("pk", "word_count")
        _work_through(run, proposer, due, _batches(queue), in_bulk=True)
    _rank_by_rarity(project)
    _finish(run)


def adapt(run: Run) -> None:
    """The sessions that somebody is opening, then the next ones of the members who have just submitted."""
    project, params = run.job.project, run.job.params
    due = freshness.out_of_date(project, freshness.newest_lesson(project))
    queues = [
        worklist.upcoming(member, SESSIONS_AHEAD)
        for member in project.people.filter(pk__in=params["members"])
    ]
    first = [*params["sessions"], *(pk for queue in queues for pk, _ in queue[:1])]
    later = [pk for queue in queues for batch in _batches(queue[1:])[:1] for pk in batch]
    run.job.result = {"sessions": 0}
    if due.filter(pk__in=first + later).exists():
        batches = [*([pk] for pk in first), later]
        _work_through(run, Proposer(project, part(run.progress, 0, 0.02)), due, batches, in_bulk=False)
    _finish(run)


def warm_up() -> None:
    """Load the libraries and the encoder before anybody is waiting for them."""
    if job := Job.objects.filter(kind__in=("propose", "adapt")).order_by("pk").last():
        Proposer(job.project)


def _finish(run: Run) -> None:
    with run.finishing():
        if run.job.result["sessions"]:
            analysing.refresh(run.job.project)


def _batches(sessions: Iterable[tuple[int, int]]) -> list[list[int]]:
    """Of ids, from each session's id and words."""
    groups = in_groups(sessions, itemgetter(1), WORDS_AT_ONCE, corpus.BATCH_SESSIONS)
    return [[pk for pk, _ in group] for group in groups]


def _work_through(
    run: Run, proposer: Proposer, due: QuerySet[Session], batches: Sequence[list[int]], *, in_bulk: bool
) -> None:
    run.job.result |= {
        "version": proposer.project.version_id,
        "problems": proposer.problems,
        "lacks_encoder": bool(proposer.models.missing),
    }
    for n, ids in enumerate(batches):
        if in_bulk:
            _give_way(run)
        if not (read := list(corpus.load(due.filter(pk__in=ids), proposer.codes))):
            continue
        made = proposer.proposals(read, part(run.progress, n / len(batches), (n + 1) / len(batches)))
        with transaction.atomic():
            project = Project.objects.select_for_update(no_key=True).get(pk=proposer.project.pk)
            if freshness.basis(project, ProjectCodes(project.pk)) != proposer.basis:
                jobs.enqueue_once(project, "propose")
                return
            run.job.result["sessions"] += _store(_still_due(due, read), made, in_bulk)


def _give_way(run: Run) -> None:
    """A worker runs one job at a time, so a long one does the urgent ones between its batches."""
    if run.job.worker_id is None:
        return
    urgent = Job.objects.filter(queue=run.job.queue, state=Job.State.QUEUED).exclude(kind="propose")
    for pk in list(urgent.order_by("pk").values_list("pk", flat=True)):
        running.run(pk, run.job.worker)


def _still_due(due: QuerySet[Session], read: Sequence[corpus.Stored]) -> set[int]:
    """Leaves out whatever was opened, rewritten, parsed or proposed for while the models worked."""
    ids = [stored.row.pk for stored in read]
    revisions = dict(due.filter(pk__in=ids).values_list("pk", "revision"))
    snapshots = corpus.current_snapshots().filter(coding__session__in=ids)
    seen = [pk for stored in read for pk in stored.snapshot_ids]
    parsed_since = set(snapshots.exclude(pk__in=seen).values_list("coding__session", flat=True))
    return {s.row.pk for s in read if revisions.get(s.row.pk) == s.row.revision} - parsed_since


def _store(free: set[int], made: Sequence[tuple[Proposal, Outlook]], in_bulk: bool) -> int:
    # One that somebody is parsing from stays with their parse.
    Proposal.objects.filter(session__in=free, codings=None).only("pk").delete()
    kept = Proposal.objects.bulk_create(proposal for proposal, _ in made if proposal.session_id in free)
    Session.objects.bulk_update([Session(pk=p.session_id, proposal=p) for p in kept], ["proposal"])
    Outlook.objects.bulk_create(
        (outlook for _, outlook in made if outlook.session_id in free),
        update_conflicts=True,
        unique_fields=["session"],
        # A few sessions scored by a wiser model would lose their places to all those that were not.
        update_fields=["basis", "learned_to", *(["doubt", "expected"] if in_bulk else [])],
    )
    return len(kept)


def _rank_by_rarity(project: Project) -> None:
    """A code is rare by what has been submitted and what the waiting sessions are expected to hold."""
    if project.queue_order != Project.QueueOrder.RARE:
        return
    outlooks = Outlook.objects.filter(session__project=project, session__pinned=False)
    rows = list(outlooks.values_list("session", "session__word_count", "expected", "rarity"))
    counts = Counter({str(pk): count for pk, count in ProjectCodes(project.pk).uses().items()})
    for _, _, expected, _ in rows:
        counts.update(expected)
    rare = ordering.rare_codes(counts)
    changed = [
        Outlook(session_id=pk, rarity=rarity)
        for pk, words, expected, before in rows
        if (rarity := round(ordering.rarity(expected, rare, words), 6)) != before
    ]
    # A transaction for each batch, so that no coder's save waits for them all.
    for start in range(0, len(changed), corpus.BATCH_SESSIONS):
        Outlook.objects.bulk_update(changed[start : start + corpus.BATCH_SESSIONS], ["rarity"])

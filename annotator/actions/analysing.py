"""Keeping each session's result, and the group comparisons that were asked for, current."""

from collections.abc import Collection, Iterator
from itertools import product

from django.db import transaction
from django.utils import timezone

from annotator.actions import jobs
from annotator.actions.running import Run
from annotator.formats.errors import quoted
from annotator.models import GroupComparison, Job, Pool, Project, SessionDetail, SessionResult
from annotator.queries import corpus, sequences
from annotator.queries.analysis import MAY_HAVE_CODES, Loaded, Selection
from annotator.queries.participants import named_clients, participant_field
from modelsvc.analysis import pooling
from modelsvc.analysis.chains import chain_of
from modelsvc.analysis.shapes import Case
from modelsvc.analysis.summary import figures_of, summarise
from modelsvc.errors import UserError

# A job stops after this many and queues another, so that coders' proposals never wait long behind it.
SEGMENTS_A_JOB = 40_000
# Each is computed again after every change, so only the latest few are kept.
COMPARISONS_KEPT = 8


def refresh(project: Project) -> None:
    """Call after anything that could change the results, new proposals included."""
    if project.sessions.filter(corpus.has_snapshot() | MAY_HAVE_CODES).exists():
        jobs.enqueue_once(project, "analysis")


def discard(project: Project) -> None:
    """Comparisons hold metadata. Sessions' results hold nothing but codes and numbers."""
    project.comparisons.all().delete()


def take_out(project: Project, session_ids: Collection[int]) -> None:
    """Before erasing sessions, while it can still be told what they added to the pools."""
    if project.pools.exists():
        selection = Selection(project, proposals=True)
        for pk in session_ids:
            selection.used.pop(pk, None)
        _store(selection, [], list(_pools(selection, [])))


def working_on(project: Project, kind: str) -> Job:
    """The job that will bring an old result up to date, or else the one that failed to."""
    latest = project.jobs.filter(kind=kind).order_by("pk").last()
    return latest if latest and latest.state != Job.State.DONE else jobs.enqueue_once(project, kind)


def update_sessions(run: Run) -> None:
    project = run.job.project
    selection = Selection(project, proposals=True)
    made: list[SessionDetail] = []
    segments = 0
    for loaded in selection.load(selection.waiting):
        run.progress(max(len(made) / len(selection.waiting), segments / SEGMENTS_A_JOB), "Scoring sessions")
        made.append(_analysed(selection, loaded))
        segments += len(loaded.coding.segments)
        if segments >= SEGMENTS_A_JOB:
            break
    pools = list(_pools(selection, made))
    with run.finishing():
        project.lock()
        _store(selection, made, pools)
        if len(made) < len(selection.waiting):
            jobs.enqueue_once(project, "analysis")
        elif next(_out_of_date(project), None):
            jobs.enqueue_once(project, "compare")


def _analysed(selection: Selection, loaded: Loaded) -> SessionDetail:
    (row, session, coding), scheme = loaded, selection.codes.scheme
    summary, chain = summarise(session, coding, scheme), chain_of(session, coding, scheme.roles)
    result = SessionResult(
        session=row,
        source=selection.sources[row.pk],
        revision=row.revision,
        codebook=selection.codebook,
        coded_segments=len(chain["codes"]),
        figures=figures_of(summary),
        spelling=selection.alphabet.spelt(chain),
    )
    return SessionDetail(result=result, chain=chain, summary=summary)


def _pools(selection: Selection, made: list[SessionDetail]) -> Iterator[tuple[Pool, list[SessionResult]]]:
    """Each pool that changes, and the new results in it, which have no ids yet."""
    project, parts = selection.project, pooling.everything(selection.codes.scheme.sequence_groups)
    stored = {(pool.proposed, pool.in_sample): pool for pool in project.pools.all()}
    used = sequences.by_pool(selection)
    for kind in product((False, True), (False, True)):
        before, kept = stored.get(kind), used[kind]
        new = [d for d in made if d.result.coded_segments and selection.pool_of(d.result.session_id) == kind]
        if new or kept != set(before.results if before else ()):
            pairs = sequences.corrected(before, kept, parts)
            for part, pooled in zip(parts, pairs, strict=True):
                pooling.add(pooled, (detail.chain for detail in new), part)
            pool = Pool(
                project=project, proposed=kind[0], in_sample=kind[1], results=sorted(kept), pairs=pairs
            )
            yield pool, [detail.result for detail in new]


def _store(
    selection: Selection, made: list[SessionDetail], pools: list[tuple[Pool, list[SessionResult]]]
) -> None:
    ids = [detail.result.session_id for detail in made]
    if selection.project.sessions.filter(pk__in=ids).count() < len(ids):
        # One has been erased, which asked for another run.
        return
    SessionResult.objects.filter(session__in=ids).only("pk").delete()
    SessionResult.objects.bulk_create(detail.result for detail in made)
    SessionDetail.objects.bulk_create(made)
    for pool, new in pools:
        pool.results += [result.pk for result in new]
        selection.project.pools.filter(proposed=pool.proposed, in_sample=pool.in_sample).delete()
        pool.save()


@transaction.atomic
def request_comparison(
    project: Project, field: str, participant: str | None, proposals: bool
) -> GroupComparison:
    """With None for `participant`, a field that is named like one is used."""
    project.lock()
    selection = Selection(project, proposals)
    for name in filter(None, (field, participant)):
        if name not in selection.fields:
            known = ", ".join(map(quoted, selection.fields)) or "none"
            raise UserError(
                f"No session with a final coding has the field {quoted(name)}. They have: {known}."
            )
    if participant == field:
        raise UserError("The participant field must differ from the field that makes the groups.")
    comparison, _ = project.comparisons.update_or_create(
        field=field,
        participant=participant_field(selection.fields, field) if participant is None else participant,
        proposals=proposals,
        defaults={"asked": timezone.now()},
    )
    oldest = project.comparisons.order_by("-asked").values_list("pk", flat=True)[COMPARISONS_KEPT:]
    project.comparisons.filter(pk__in=list(oldest)).delete()
    if comparison.source != selection.stamp:
        jobs.enqueue_once(project, "analysis" if selection.waiting else "compare")
    return comparison


def _out_of_date(project: Project) -> Iterator[tuple[GroupComparison, Selection]]:
    """The one that was asked for last comes first."""
    selections: dict[bool, Selection] = {}
    for comparison in project.comparisons.defer("result").order_by("-asked"):
        if comparison.proposals not in selections:
            selections[comparison.proposals] = Selection(project, comparison.proposals)
        if comparison.source != selections[comparison.proposals].stamp:
            yield comparison, selections[comparison.proposals]


def update_comparison(run: Run) -> None:
    """One comparison a job."""
    # scikit-learn is slow to import, and only a worker needs it.
    from modelsvc.analysis.groups import compare

    project = run.job.project
    due = list(_out_of_date(project))
    if not due or due[0][1].waiting:
        with run.finishing():
            if due:
                jobs.enqueue_once(project, "analysis")
        return
    comparison, selection = due[0]
    chains, summaries = selection.stored("chain"), selection.stored("summary")
    clients = named_clients(project)
    cases = [
        Case(
            pk,
            meta.get(comparison.field, ""),
            meta.get(comparison.participant) or clients.get(pk, ""),
            chains[pk],
            summaries[pk],
        )
        for pk, meta in selection.metadata.items()
        if pk in chains and pk in summaries
    ]
    try:
        result, problem = compare(cases, selection.codes.scheme, progress=run.progress), ""
    except UserError as error:
        result, problem = None, str(error)
    with run.finishing():
        row = GroupComparison.objects.filter(pk=comparison.pk)
        row.update(result=result, problem=problem, source=selection.stamp)
        if due[1:]:
            jobs.enqueue_once(project, "compare")

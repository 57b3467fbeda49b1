"""A study of a given size, part-way through its coding, with one of everything that a URL can name."""

import io
import random
import tempfile
import uuid
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

import orjson
from django.core.files.base import ContentFile
from django.core.management import call_command
from django.db import connection, transaction
from django.db.models import F, Max, OuterRef, Subquery
from django.utils import timezone

from annotator.actions import (
    accounts,
    analysing,
    assigning,
    derived,
    editing,
    importing,
    opening,
    projects,
    recordings,
    running,
    team,
    uploads,
    versioning,
)
from annotator.formats.choices import Choices
from annotator.models import (
    Assignment,
    Coding,
    Disagreement,
    Edit,
    Job,
    Outlook,
    Project,
    Proposal,
    Snapshot,
    Upload,
    User,
)
from annotator.queries import worklist
from annotator.queries.codebook import ProjectCodes
from benchmarks.interfaces import generated
from tests.study import Study, user

NAME, PILOT = "Study", "Pilot"
# The models learn from these first sessions, so that their cost does not grow with the study.
PILOT_SESSIONS = 3
NEW_SESSIONS = 20
MODELS = ("--segmenter", "crf", "--tagger", "bilstm")
EXPERIMENT = ("--task", "segmenter", "--methods", "crf", "--folds", "2")
# In SQLite's own SQL, since Python would take a minute over the largest study.
EDITS = """
INSERT INTO annotator_edit (coding_id, key, target, value, created)
SELECT coding_id, printf('%%016x%%016x', coding_id, marks.key), marks.key, marks.value, %s
FROM annotator_snapshot, json_each(segments) AS marks
"""
PROPOSALS = """
INSERT INTO annotator_proposal (session_id, source, imported, version_id, segments, created)
SELECT session_id, 'Pilot', 0, %s,
    replace(replace(segments, 'confirmed', 'proposed'), 'changed', 'proposed'), %s
FROM annotator_snapshot JOIN annotator_coding AS coding ON coding.id = coding_id GROUP BY session_id
"""


def found(seed: int, with_models: bool = True) -> None:
    """The team, the first sessions and the models, which studies of every size begin with."""
    project = Study(NAME).project
    User.objects.filter(username="ada").update(is_superuser=True)
    for coder in generated.CODERS:
        team.add_member(project, user(coder), "coder")
    _import(project, range(PILOT_SESSIONS), seed)
    if with_models:
        for command, options in {"train": MODELS, "experiment": EXPERIMENT}.items():
            call_command(command, NAME, *options, stdout=io.StringIO(), stderr=io.StringIO())
        project.refresh_from_db()
        versioning.borrow_version(projects.create_project(user("ada"), PILOT), project.version)


def grow(size: int, seed: int) -> None:
    project = Project.objects.get(name=NAME)
    _import(project, range(PILOT_SESSIONS, size), seed)
    _as_if_coded_here(project)
    projects.set_workflow(project, double_share=20, sample_unassisted=False)
    uncoded = list(project.sessions.filter(~worklist.coded()).order_by("pk"))
    for coder, session in zip(generated.CODERS, uncoded[: len(uncoded) // 2], strict=False):
        coding = opening.open_session(project.members.get(name=coder), session)
        editing.save_edits(coding, [editing.Change(uuid.uuid4(), "memo", "Half done.", None)])
    assigning.assign(
        project.members.get(name="lee"), project.sessions.filter(pk__in=[s.pk for s in uncoded[1::3]])
    )
    recordings.attach(project.sessions.get(name=generated.name_of(0)), ContentFile(bytes(2**20), "talk.wav"))
    _as_if_the_models_had_run(project)
    derived.refresh(project)
    analysing.request_comparison(project, "arm", None, proposals=False)
    run_derived()
    Job.objects.filter(state=Job.State.QUEUED).delete()


def run_derived() -> None:
    run_all("agreement", "analysis", "compare")


def run_all(*kinds: str) -> None:
    """Some jobs do a slice of their work, and queue another for the rest."""
    while job := Job.objects.filter(kind__in=kinds, state=Job.State.QUEUED).order_by("pk").first():
        running.run(job.pk)
        job.refresh_from_db()
        if job.state != Job.State.DONE:
            raise RuntimeError(job.error)


def _import(project: Project, numbers: range, seed: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = generated.write(Path(folder, "sessions.jsonl"), numbers, ProjectCodes(project.pk).roles, seed)
        with path.open("rb") as file:
            importing.import_files(project, [(path.name, file)])


@transaction.atomic
def _as_if_coded_here(project: Project) -> None:
    """The editor leaves far more rows than an import does: a proposal, and an edit of each message."""
    now = connection.ops.adapt_datetimefield_value(timezone.now())
    with connection.cursor() as cursor:
        cursor.execute(EDITS, [now])
        cursor.execute(PROPOSALS, [project.version_id, now])
    snapshots = Snapshot.objects.all()
    last = Edit.objects.filter(coding=OuterRef("coding")).values("coding").annotate(last=Max("pk"))
    snapshots.update(last_edit=Subquery(last.values("last")), seconds=F("segment_count") * 6)
    newest = Proposal.objects.order_by("-pk").values("pk")
    project.sessions.update(proposal=Subquery(newest.filter(session=OuterRef("pk"))[:1]))
    Coding.objects.filter(member__project=project).update(
        imported=False, assisted=True, proposal=Subquery(newest.filter(session=OuterRef("session"))[:1])
    )


def _as_if_the_models_had_run(project: Project) -> None:
    """A score for each waiting session, and a doubted segment in each coding."""
    chance, ids = random.Random(0), ProjectCodes(project.pk).ids
    Outlook.objects.bulk_create(
        (
            Outlook(session_id=pk, basis="", learned_to=0, doubt=chance.random(), expected={})
            for pk in project.sessions.filter(pinned=False).values_list("pk", flat=True)
        ),
        ignore_conflicts=True,
    )
    place = {
        "revision": 0,
        "message": 0,
        "start": 0,
        "end": 4,
        "coded_id": ids["OQ"],
        "proposed_id": ids["CQ"],
    }
    Disagreement.objects.bulk_create(
        Disagreement(snapshot_id=pk, chance=chance.random(), **place)
        for pk in Snapshot.objects.values_list("pk", flat=True)
    )


class Site:
    """Finds things in a built study. Those that a request would use up are made afresh."""

    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.project = Project.objects.get(name=NAME)
        self.codes = ProjectCodes(self.project.pk)
        self.session = self.project.sessions.get(name=generated.name_of(0))
        self.ada = self.project.members.get(name="ada")

    @cached_property
    def draft(self) -> Coding:
        return Coding.objects.filter(
            member__project=self.project, member__name="kim", submitted=None
        ).earliest("pk")

    def uncoded(self) -> int:
        return self.project.sessions.filter(codings=None).earliest("pk").pk

    def to_adjudicate(self) -> int:
        return worklist.to_adjudicate(self.project).earliest("pk").pk

    def new_sessions(self) -> ContentFile:
        made = (generated.session(-n, self.codes.roles, self.seed) for n in range(1, NEW_SESSIONS + 1))
        return ContentFile(b"\n".join(map(orjson.dumps, made)), "new.jsonl")

    def upload(self, previewed: bool = True) -> Upload:
        upload = uploads.create(self.ada, [("new.jsonl", self.new_sessions())], Choices())
        if previewed:
            run_all("preview")
            upload.job.refresh_from_db()
        return upload

    def argument(self, name: str) -> Any:
        """A value for one of a URL's parameters. Raises KeyError for a parameter that is new."""
        return ARGUMENTS[name](self)


def _token(site: Site) -> int:
    accounts.issue_token(user("ada"), "script")
    return user("ada").tokens.latest("pk").pk


def _invitation(site: Site) -> int:
    accounts.invite(site.project, "coder")
    return site.project.invitations.latest("pk").pk


ARGUMENTS: dict[str, Callable[[Site], Any]] = {
    "project_id": lambda site: site.project.pk,
    "session_id": lambda site: site.session.pk,
    "coding_id": lambda site: site.draft.pk,
    "code_id": lambda site: site.codes.ids["OQ"],
    "other_id": lambda site: site.codes.ids["CQ"],
    "scale_id": lambda site: site.project.scales.earliest("pk").pk,
    "group_id": lambda site: site.project.groups.earliest("pk").pk,
    "score_id": lambda site: site.project.score_rules.earliest("pk").pk,
    "member_id": lambda site: site.project.members.get(name="lee").pk,
    "assignment_id": lambda site: Assignment.objects.filter(member__project=site.project).earliest("pk").pk,
    "comparison_id": lambda site: site.project.comparisons.earliest("pk").pk,
    "version_id": lambda site: site.project.versions.earliest("pk").pk,
    "experiment_id": lambda site: site.project.experiments.earliest("pk").pk,
    "job_id": lambda site: site.project.jobs.latest("pk").pk,
    "upload_id": lambda site: site.upload().pk,
    "disagreement_id": lambda site: Disagreement.objects.earliest("pk").pk,
    "user_id": lambda site: user("kim").pk,
    "token": lambda site: accounts.invite(site.project, "coder"),
    "token_id": _token,
    "invitation_id": _invitation,
    "index": lambda site: 0,
    "row": lambda site: 0,
    "task": lambda site: "tagger",
    "name": lambda site: "scores",
    "extension": lambda site: "png",
}

"""How each command and each kind of job is set going."""

from collections.abc import Callable
from dataclasses import dataclass

from annotator.actions import analysing, backups, jobs, proposing, training, uploads
from annotator.models import ModelVersion, SessionResult
from benchmarks.interfaces.site import NAME, PILOT, Site
from modelsvc.experiments.plan import Plan

# Their time goes on the models, which benchmarks.training measures, so they run at the usual size only.
HEAVY = {"train", "experiment", "evaluate", "propose", "review"}
NOT_TIMED = {
    "turnmark serve": "see benchmarks.bulk",
    "turnmark worker": "see benchmarks.bulk",
    "turnmark train": "it runs the job `train`",
    "turnmark experiment": "it runs the job `experiment`",
    "job wipe": "it works outside a transaction, so it cannot be undone between runs",
    "job find-names": "it needs a downloaded name model",
}


@dataclass(frozen=True)
class Line:
    """A command's arguments. It runs in a folder that holds the study as sessions.jsonl."""

    arguments: tuple[str, ...]
    label: str = ""
    # Otherwise it gets a copy of the study's data folder.
    from_empty: bool = False
    # Run beforehand, on the copy.
    after: tuple[str, ...] = ()


COMMANDS = {
    "import": [Line((NAME, "sessions.jsonl", "--codebook", "misc"), from_empty=True)],
    "export": [
        Line((NAME, "--what", "all", "-o", "out.jsonl")),
        Line((NAME, "--session", "session-00000"), "one session"),
    ],
    "agreement": [Line((NAME, "--json"))],
    "analyze": [Line((NAME, "--json"))],
    "propose": [Line((NAME,))],
    "backup": [Line(("backup.zip",))],
    "restore": [Line(("backup.zip",), from_empty=True, after=("backup", "backup.zip"))],
    "reset-link": [Line(("kim",))],
}


def _plain(kind: str) -> Callable[[Site], object]:
    return lambda site: jobs.enqueue(site.project, kind, {})


def _analysis(site: Site) -> None:
    SessionResult.objects.all().delete()
    site.project.pools.all().delete()
    analysing.refresh(site.project)


def _evaluation(site: Site) -> None:
    version = ModelVersion.objects.filter(project__name=PILOT).earliest("pk")
    training.request_evaluation(site.project, site.ada.user, version)


def _comparison(site: Site) -> None:
    site.project.comparisons.all().delete()
    analysing.request_comparison(site.project, "arm", None, proposals=False)


def _proposals(site: Site) -> None:
    site.project.sessions.filter(pinned=False).update(proposal=None)
    jobs.enqueue(site.project, "propose", {})


def _adaptation(site: Site) -> None:
    proposing.learn_from(site.draft.member)


# Each leaves one job of its kind in the queue.
JOBS: dict[str, Callable[[Site], object]] = {
    "train": lambda site: training.request_training(
        site.project, None, *training.named_settings("crf", "none")
    ),
    "experiment": lambda site: training.request_experiment(
        site.project, None, Plan.from_json(site.project.experiments.earliest("pk").plan)
    ),
    "evaluate": _evaluation,
    "propose": _proposals,
    "tag": lambda site: jobs.enqueue(
        site.project, "tag", {"utterances": [{"speaker": "Coach", "text": "Ta te?"}]}
    ),
    "adapt": _adaptation,
    "review": _plain("review"),
    "preview": lambda site: site.upload(previewed=False),
    "import": lambda site: uploads.confirm(site.ada, site.upload()),
    "agreement": _plain("agreement"),
    "analysis": _analysis,
    "compare": _comparison,
    "backup": lambda site: backups.request(site.ada.user),
}

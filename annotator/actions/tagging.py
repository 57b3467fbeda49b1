"""Tagging one utterance as a conversation unfolds. A worker holds the model; the caller waits for it."""

import time
from typing import Any

from annotator.actions import jobs
from annotator.actions.proposer import Proposer
from annotator.actions.running import Run
from annotator.models import Job, Project
from annotator.queries.jobs import unserved_queues
from modelsvc.corpus import Message
from modelsvc.errors import UserError
from modelsvc.proposals import tag_next

LONGEST_WAIT_SECONDS = 60
POLL_SECONDS = 0.02


class NoAnswer(Exception):
    """No worker is running, or it is too busy."""


def tag(project: Project, utterances: list[dict[str, Any]]) -> dict[str, Any]:
    """The text travels in the job's row, never through the broker, and is deleted with it."""
    if Job.Queue.PROPOSALS in unserved_queues():
        raise NoAnswer
    job = jobs.enqueue(project, "tag", {"utterances": utterances})
    try:
        deadline = time.monotonic() + LONGEST_WAIT_SECONDS
        while job.is_active:
            if time.monotonic() > deadline:
                raise NoAnswer
            time.sleep(POLL_SECONDS)
            job.refresh_from_db(fields=["state", "result", "error"])
        if job.state != Job.State.DONE:
            raise UserError(job.error)
        return job.result
    finally:
        job.delete()


def answer(run: Run) -> None:
    project, utterances = run.job.project, run.job.params["utterances"]
    proposer = Proposer(project)
    if proposer.models.tagger is None:
        raise UserError(
            "This project has no tagger yet. Load a codebook with definitions, or code a session."
        )
    given = [utterance.get("code") for utterance in utterances[:-1]]
    if unknown := set(given) - {None, *proposer.codes.ids}:
        raise UserError(f"The code “{min(unknown)}” is not in the codebook.")
    messages = [Message(u["speaker"], u["text"], u.get("role")) for u in utterances]
    roles = proposer.study.roles
    earlier = [code if code in roles else None for code in given]
    likeliest = tag_next(proposer.models.tagger, messages, earlier, roles)
    with run.finishing():
        run.row.update(params={})
        run.job.result = {
            "code": likeliest[0][0] if likeliest else None,
            "likeliest": [{"code": code, "probability": round(chance, 3)} for code, chance in likeliest],
            "version": proposer.version and proposer.version.number,
            "source": proposer.source,
        }

"""Tagging one utterance as a conversation unfolds. A worker holds the model; the caller waits for it."""

import time
from typing import Any

from annotator.actions import jobs
from annotator.actions.proposing import Proposer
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
    if project.version is None or project.version.tagger_id is None:
        raise UserError("This project has no tagger yet. Train one first.")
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
    proposer = Proposer(project, project.version)
    if project.version is None or proposer.tagger is None:
        raise UserError("This project's tagger has just been taken out of use.")
    learned_as = {code.code: label for label, code in proposer.usable.items()}
    given = [utterance.get("code") for utterance in utterances[:-1]]
    if unknown := set(given) - {None, *proposer.codes.ids}:
        raise UserError(f"The code “{min(unknown)}” is not in the codebook.")
    messages = [Message(u["speaker"], u["text"], u.get("role")) for u in utterances]
    likeliest = tag_next(proposer.tagger, messages, [learned_as.get(code) for code in given], proposer.roles)
    ranked = [{"code": code.code, "probability": chance} for code, chance in proposer.ranked(likeliest)]
    with run.finishing():
        run.row.update(params={})
        best = ranked[0]["code"] if ranked else None
        run.job.result = {"code": best, "likeliest": ranked, "version": project.version.number}

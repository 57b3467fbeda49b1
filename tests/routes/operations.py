"""The least that a visitor must be for jobs, workers and the server's health."""

from annotator.actions import jobs

LEAST = {
    "anyone": "health",
    "reviewer": "job",
    "admin": "cancel-job api-job",
    "site admin": "workers retry-job",
}


def arguments(study):
    return {"job_id": jobs.enqueue(study.project, "experiment", {}).pk}

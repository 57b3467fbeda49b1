"""The least that a visitor must be for models and experiments."""

from annotator.actions import jobs
from annotator.models import Experiment

LEAST = {
    "reviewer": "api-tag",
    "admin": """models train model-from-elsewhere version use-version experiments vectors new-experiment
        experiment experiment-table chart train-row api-train api-versions api-use-version api-experiments
        api-experiment""",
}
EMPTY_HANDED = "experiment-table chart model-from-elsewhere"


def arguments(study):
    project = study.project
    job = jobs.enqueue(project, "experiment", {})
    return {
        "version_id": project.versions.create(number=1).pk,
        "experiment_id": Experiment.objects.create(project=project, job=job, plan={"task": "tagger"}).pk,
        "task": "tagger",
        "name": "scores",
        "extension": "svg",
        "row": 0,
    }

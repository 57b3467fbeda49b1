"""The least that a visitor must be for models and experiments."""

from annotator.actions import jobs
from annotator.models import Experiment

LEAST = {
    "reviewer": "api-tag review review-check review-judge api-review api-review-judge",
    "admin": """models train model-from-elsewhere version use-version experiments vectors new-experiment
        experiment experiment-table chart train-row api-train api-versions api-use-version api-experiments
        api-experiment learning-settings refresh-proposals use-starters starter api-use-starters
        api-proposals""",
}
EMPTY_HANDED = "experiment-table chart model-from-elsewhere starter review-judge api-review-judge"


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
        "disagreement_id": 1,
    }

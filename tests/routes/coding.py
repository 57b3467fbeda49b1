"""The least that a visitor must be for projects, their sessions and the work on them."""

from django.core.files.base import ContentFile

from annotator.actions import jobs, recordings
from annotator.models import Upload

LEAST = {
    "signed in": "projects api-projects api-tour api-schema api-docs",
    "an admin anywhere": "new-project",
    "owner": "api-edits api-submit",
    "owner or reviewer": "editor api-skip api-coding",
    "coder": """project next sessions session open recording search codebook codebook-csv
        api-project api-codebook api-sessions api-open api-next api-search""",
    "reviewer": """analysis reanalyse session-report sequences sequence-examples comparisons comparison
        api-analysis agreement agreement-workbook agreement-methods agreement-cell api-agreement
        privacy message dashboard reopen adjudication adjudicate-next adjudicate api-adjudicate""",
    "admin": """new-group group new-score score import import-metadata import-preview discard-import
        api-import api-uploads api-upload api-confirm-upload api-metadata erase change-recording
        import-recordings api-recordings
        load-codebook new-code code merge-code unmerge-code new-scale scale export export-file api-export
        assign share-out reassign practice change-practice waive workflow api-assign settings
        delete-project""",
}
LEAST_TO_POST = {"api-projects": "an admin anywhere", "api-codebook": "admin"}
EMPTY_HANDED = "assign change-practice api-agreement merge-code agreement-workbook agreement-methods"


def arguments(study):
    project = study.project
    recordings.attach(study.session("one"), ContentFile(b"sound", "one.wav"))
    return {
        "project_id": project.pk,
        "session_id": study.session("one").pk,
        "coding_id": study.open("kim", "one").pk,
        "code_id": study.code("OQ").pk,
        "other_id": study.code("CQ").pk,
        "scale_id": project.scales.first().pk,
        "comparison_id": project.comparisons.create(field="arm", asked=project.created).pk,
        "group_id": project.groups.first().pk,
        "score_id": project.score_rules.first().pk,
        "assignment_id": study.member("kim").assignments.get().pk,
        "upload_id": Upload.objects.create(project=project, job=jobs.enqueue(project, "experiment", {})).pk,
        "index": 0,
    }

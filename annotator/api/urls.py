from csp.decorators import csp_update
from django.urls import include, path
from drf_spectacular.views import SpectacularJSONAPIView, SpectacularSwaggerSplitView

from annotator.api import (
    agreement,
    analysis,
    codings,
    exporting,
    importing,
    learning,
    projects,
    review,
    sessions,
    skips,
    team,
)

in_project = [
    path("", projects.ProjectDetail.as_view(), name="api-project"),
    path("codebook/", projects.Codebook.as_view(), name="api-codebook"),
    path("invitations/", projects.Invitations.as_view(), name="api-invitations"),
    path("import/", importing.Import.as_view(), name="api-import"),
    path("uploads/", importing.Uploads.as_view(), name="api-uploads"),
    path("uploads/<int:upload_id>/", importing.UploadDetail.as_view(), name="api-upload"),
    path("uploads/<int:upload_id>/confirm/", importing.Confirm.as_view(), name="api-confirm-upload"),
    path("metadata/", importing.Metadata.as_view(), name="api-metadata"),
    path("recordings/", importing.Recordings.as_view(), name="api-recordings"),
    path("export/", exporting.Download.as_view(), name="api-export"),
    path("sessions/", sessions.Sessions.as_view(), name="api-sessions"),
    path("sessions/<int:session_id>/open/", sessions.Open.as_view(), name="api-open"),
    path("next/", sessions.Next.as_view(), name="api-next"),
    path("sessions/<int:session_id>/adjudicate/", team.Adjudicate.as_view(), name="api-adjudicate"),
    path("assign/", team.Assign.as_view(), name="api-assign"),
    path("search/", sessions.Search.as_view(), name="api-search"),
    path("agreement/", agreement.Agreement.as_view(), name="api-agreement"),
    path("analysis/", analysis.Analysis.as_view(), name="api-analysis"),
    path("train/", learning.Train.as_view(), name="api-train"),
    path("versions/", learning.Versions.as_view(), name="api-versions"),
    path("versions/<int:version_id>/use/", learning.UseVersion.as_view(), name="api-use-version"),
    path("starters/use/", learning.UseStarters.as_view(), name="api-use-starters"),
    path("proposals/", learning.Proposals.as_view(), name="api-proposals"),
    path("review/", review.ReviewList.as_view(), name="api-review"),
    path("review/<int:disagreement_id>/", review.Judge.as_view(), name="api-review-judge"),
    path("tag/", learning.Tag.as_view(), name="api-tag"),
    path("experiments/", learning.Experiments.as_view(), name="api-experiments"),
    path("experiments/<int:experiment_id>/", learning.ExperimentDetail.as_view(), name="api-experiment"),
    path("jobs/<int:job_id>/", learning.JobDetail.as_view(), name="api-job"),
]

# Swagger UI styles some of its elements inline. Its script is still a file.
docs = csp_update({"style-src": ["'self'", "'unsafe-inline'"]})(
    SpectacularSwaggerSplitView.as_view(url_name="api-schema")
)
# A page, so a stranger is sent to sign in rather than given the API's 401.
docs.login_required = True  # type: ignore[attr-defined]

urlpatterns = [
    path("codings/<int:coding_id>/", codings.Document.as_view(), name="api-coding"),
    path("codings/<int:coding_id>/edits/", codings.Edits.as_view(), name="api-edits"),
    path("codings/<int:coding_id>/submit/", codings.Submit.as_view(), name="api-submit"),
    path("codings/<int:coding_id>/skip/", skips.Skip.as_view(), name="api-skip"),
    path("tour/", codings.Tour.as_view(), name="api-tour"),
    path("projects/", projects.Projects.as_view(), name="api-projects"),
    path("projects/<int:project_id>/", include(in_project)),
    path("schema/", SpectacularJSONAPIView.as_view(), name="api-schema"),
    path("docs/", docs, name="api-docs"),
]

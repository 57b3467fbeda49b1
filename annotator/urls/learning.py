"""Models, experiments and the review list."""

from django.urls import path

from annotator.views import experiments, learning, review

in_project = [
    path("models/", learning.index, name="models"),
    path("models/train/", learning.train, name="train"),
    path("models/settings/", learning.set_learning, name="learning-settings"),
    path("models/refresh/", learning.refresh, name="refresh-proposals"),
    path("models/starters/", learning.use_starters, name="use-starters"),
    path("models/starters/<slug:name>/", learning.starter, name="starter"),
    path("models/elsewhere/", learning.from_elsewhere, name="model-from-elsewhere"),
    path("models/<int:version_id>/", learning.version, name="version"),
    path("models/<int:version_id>/use/", learning.use, name="use-version"),
    path("review/", review.index, name="review"),
    path("review/check/", review.check, name="review-check"),
    path("review/<int:disagreement_id>/", review.judge, name="review-judge"),
    path("experiments/", experiments.index, name="experiments"),
    path("experiments/vectors/", experiments.vectors, name="vectors"),
    path("experiments/new/<slug:task>/", experiments.create, name="new-experiment"),
    path("experiments/<int:experiment_id>/", experiments.detail, name="experiment"),
    path(
        "experiments/<int:experiment_id>/tables/<slug:name>.csv", experiments.table, name="experiment-table"
    ),
    path(
        "experiments/<int:experiment_id>/charts/<slug:name>.<slug:extension>", experiments.chart, name="chart"
    ),
    path("experiments/<int:experiment_id>/rows/<int:row>/train/", experiments.train_row, name="train-row"),
]

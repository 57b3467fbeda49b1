"""Backups."""

from django.urls import path

from annotator.views import backups

urlpatterns = [
    path("site/backups/", backups.index, name="backups"),
    path("site/backups/download/", backups.download, name="download-backup"),
]

"""The audit log's pages: a project's for its admins, and the whole of it for the site's."""

from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import render

from annotator import access
from annotator.formats.tables.spreadsheet import csv_bytes
from annotator.models import Act, AuditEvent, Member, Project, Role
from annotator.queries import audit
from annotator.views.listing import Filters, any_of, listing
from annotator.views.pages import download, project_view, user_of

ORDERS = {"when": "pk", "who": "actor", "what": "act"}


class FilterForm(Filters):
    act = any_of(Act.choices, "Event")
    who = forms.CharField(label="Person", max_length=150, widget=forms.TextInput({"size": 10}))
    first_day = forms.DateField(label="From", widget=forms.DateInput({"type": "date"}))
    last_day = forms.DateField(label="To", widget=forms.DateInput({"type": "date"}))

    def narrowed(self, rows: Any, asked: dict[str, Any]) -> Any:
        return audit.filtered(rows, audit.Asked(**asked))


class ProjectFilterForm(FilterForm):
    session = forms.CharField(max_length=200, widget=forms.TextInput({"size": 10}))
    field_order = ["act", "who", "session"]


class SiteFilterForm(FilterForm):
    project = forms.ModelChoiceField(Project.objects.order_by("name"), empty_label="Any")
    field_order = ["act", "who", "project"]

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        fields: Any = self.fields
        fields["project"].label_from_instance = lambda project: project.name


@project_view(Role.ADMIN)
def of_project(request: HttpRequest, member: Member) -> HttpResponseBase:
    project = member.project
    return _log(request, audit.of_project(project), ProjectFilterForm, member=member, project=project)


def of_site(request: HttpRequest) -> HttpResponseBase:
    access.require_site_admin(user_of(request))
    return _log(request, audit.of_site(), SiteFilterForm)


def _log(
    request: HttpRequest, events: QuerySet[AuditEvent], form_class: type[FilterForm], **context: Any
) -> HttpResponseBase:
    form = form_class(request)
    if "csv" in request.GET and form.is_valid():
        chunks = csv_bytes(audit.COLUMNS, audit.rows(form.narrowed(events, form.cleaned_data)))
        return download(chunks, "text/csv; charset=utf-8", "audit log", "csv")
    return render(request, "audit/log.html", listing(request, events, form, ORDERS) | context)

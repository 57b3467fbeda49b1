"""The audit log's pages: a project's for its admins, and the whole of it for the site's."""

from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import render

from annotator import access
from annotator.formats.spreadsheet import csv_bytes
from annotator.models import Act, AuditEvent, Member, Project, Role
from annotator.queries import audit
from annotator.views.pages import download, project_view, user_of

PAGE_SIZE = 100


class FilterForm(forms.Form):
    act = forms.ChoiceField(label="Event", required=False, choices=[("", "Any"), *Act.choices])
    who = forms.CharField(
        label="Person", required=False, max_length=150, widget=forms.TextInput({"size": 10})
    )
    first_day = forms.DateField(label="From", required=False, widget=forms.DateInput({"type": "date"}))
    last_day = forms.DateField(label="To", required=False, widget=forms.DateInput({"type": "date"}))


class ProjectFilterForm(FilterForm):
    session = forms.CharField(required=False, max_length=200, widget=forms.TextInput({"size": 10}))
    field_order = ["act", "who", "session"]


class SiteFilterForm(FilterForm):
    project = forms.ModelChoiceField(Project.objects.order_by("name"), required=False, empty_label="Any")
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
    form = form_class(request.GET)
    events = audit.filtered(events, audit.Asked(**form.cleaned_data)) if form.is_valid() else events.none()
    if "csv" in request.GET and form.is_valid():
        chunks = csv_bytes(audit.COLUMNS, audit.rows(events))
        return download(chunks, "text/csv; charset=utf-8", "audit log", "csv")
    shown = Paginator(events, PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "audit/log.html", {"form": form, "shown": shown, **context})

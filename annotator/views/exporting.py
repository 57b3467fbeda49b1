"""The export page, and the download."""

from typing import Any

from django import forms
from django.db.models import Exists, OuterRef
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.utils.html import format_html
from django.utils.text import Truncator

from annotator.actions import audit
from annotator.formats.writing import WRITERS
from annotator.models import Act, Coding, Member, Role
from annotator.queries import metadata
from annotator.queries.export_choices import CHOICES, STATUSES, Options
from annotator.queries.exports import Export
from annotator.views.pages import download, page, problems_shown, project_view

# A longer list is no use to choose from.
MOST_LISTED = 500
DEFAULTS = {"what": "final", "format": "xlsx"}


def _described(title: str, description: str) -> str:
    return format_html("<strong>{}</strong><small>{}</small>", title, description)


class ExportForm(forms.Form):
    what = forms.ChoiceField(
        label="What",
        widget=forms.RadioSelect,
        choices=[(name, _described(*choice)) for name, choice in CHOICES.items()],
    )
    status = forms.ChoiceField(required=False, choices=[("", "Any"), *STATUSES.items()])
    coder = forms.ChoiceField(required=False)
    meta = forms.ChoiceField(required=False, label="Metadata")
    session = forms.CharField(
        required=False,
        strip=False,
        label="Session",
        widget=forms.SearchInput({"list": "session-names", "placeholder": "Any", "autocomplete": "off"}),
    )
    format = forms.ChoiceField(
        widget=forms.RadioSelect,
        choices=[(name, _described(writer.title, writer.purpose)) for name, writer in WRITERS.items()],
    )
    pseudonymise = forms.BooleanField(required=False, label="Replace coders’ names with numbers")

    def __init__(self, request: HttpRequest, member: Member) -> None:
        super().__init__(DEFAULTS | request.GET.dict())
        self.member = member
        fields: Any = self.fields
        work = Coding.objects.filter(
            member=OuterRef("pk"), submitted__isnull=False, kind__in=Coding.STUDY_KINDS
        )
        names = member.project.members.filter(Exists(work)).order_by("name").values_list("name", flat=True)
        fields["coder"].choices = [("", "Any"), *((name, name) for name in names)]
        groups = [
            (field, [(f"{field}={v}", Truncator(f"{field}: {v}").chars(60)) for v in sorted(values)])
            for field, values in metadata.values_in(member.project).items()
            if len(values) <= MOST_LISTED
        ]
        fields["meta"].choices = [("", "Any"), *sorted(groups, key=lambda group: len(group[1]))]
        if not groups:
            fields["meta"].widget = forms.HiddenInput()

    def export(self) -> Export | None:
        """None if the form has a problem to show."""
        if self.is_valid():
            asked = self.cleaned_data
            coders, meta, sessions = ([asked[n]] if asked[n] else [] for n in ("coder", "meta", "session"))
            options = Options(asked["status"], coders, meta, sessions, asked["pseudonymise"])
            with problems_shown(self):
                return Export(self.member.project, asked["what"], options, self.member)
        return None


@project_view(Role.ADMIN)
def index(request: HttpRequest, member: Member) -> HttpResponse:
    form = ExportForm(request, member)
    return _page(request, form, form.export())


@project_view(Role.ADMIN)
def export_file(request: HttpRequest, member: Member) -> HttpResponseBase:
    form = ExportForm(request, member)
    export = form.export()
    if export and export.sessions:
        return export_response(export, form.cleaned_data["format"])
    return _page(request, form, export)


def _page(request: HttpRequest, form: ExportForm, export: Export | None) -> HttpResponse:
    names = form.member.project.sessions.order_by("pk").values_list("name", flat=True)[:MOST_LISTED]
    remarks = export.remarks(form.cleaned_data["format"]) if export else []
    context = {"form": form, "export": export, "remarks": remarks, "session_names": list(names)}
    return page(request, form.member, "transfer/export.html", **context)


def export_response(export: Export, file_format: str) -> HttpResponseBase:
    writer = WRITERS[file_format]
    # Several formats share an ending, so the name tells them apart.
    name = f"{export.name} {file_format.removesuffix(writer.extension)}"
    response = download(export.chunks(file_format), writer.content_type, name, writer.extension)
    audit.record(Act.EXPORTED, export.project, f"{file_format}, {export.what}: {export.summary}")
    response["Turnmark-Summary"] = export.statement(file_format)
    response["Cache-Control"] = "no-store"
    return response

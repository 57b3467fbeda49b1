"""A project's settings, and deleting it."""

from typing import Any

from django import forms
from django.contrib import messages
from django.forms import model_to_dict
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from annotator.actions import projects
from annotator.models import Member, Project, Role
from annotator.views.pages import go, page, posted, problems_shown, project_view
from annotator.views.projects import NameForm


class SettingsForm(NameForm):
    grain = forms.ChoiceField(
        label="Size of proposed segments",
        choices=Project.Grain.choices,
        help_text="Used until the project has trained its own segmenter. A speech act is about a sentence, "
        "and a clause is finer. Thought units join neighbouring sentences that get the same code.",
    )


class WorkflowForm(forms.ModelForm):
    double_share = forms.IntegerField(
        label="Percentage coded twice",
        min_value=0,
        max_value=100,
        help_text="This reliability sample is drawn at random, once the project has two coders.",
    )

    class Meta:
        model = Project
        fields = ["double_share", "sample_unassisted", "two_pass", "parser"]
        labels = {
            "sample_unassisted": "Code the reliability sample without proposals",
            "two_pass": "Work in two passes",
            "parser": "Who marks the boundaries, in two passes",
        }
        help_texts = {
            "sample_unassisted": "Coders who see the same proposals agree more than they otherwise would.",
            "two_pass": "One person marks a session's boundaries. Everyone then codes those, unchanged.",
        }

    def __init__(self, project: Project, **kwargs: Any) -> None:
        super().__init__(initial=model_to_dict(project), **kwargs)
        parser: Any = self.fields["parser"]
        parser.queryset = project.people.order_by("name")
        parser.empty_label = "Whoever gets to the session first"


@project_view(Role.ADMIN)
def index(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    initial = {"name": project.name, "description": project.description, "grain": project.grain or "act"}
    form = SettingsForm(initial=initial, **posted(request))
    if form.is_valid():
        with problems_shown(form):
            projects.update_project(project, form.cleaned_data["name"], form.cleaned_data["description"])
            if "grain" in form.changed_data:
                projects.set_grain(project, form.cleaned_data["grain"])
            messages.success(request, "The settings are saved.")
            return go(member, "settings")
    return page(request, member, "projects/settings.html", form=form, workflow=WorkflowForm(project))


@require_POST
@project_view(Role.ADMIN)
def workflow(request: HttpRequest, member: Member) -> HttpResponse:
    form = WorkflowForm(member.project, data=request.POST)
    if form.is_valid():
        projects.set_workflow(member.project, **form.cleaned_data)
        messages.success(request, "The settings are saved. They apply to codings that begin from now on.")
    else:
        messages.error(request, "Nothing was saved: give a percentage from 0 to 100, and a present member.")
    return go(member, "settings")


@require_POST
@project_view(Role.ADMIN)
def delete(request: HttpRequest, member: Member) -> HttpResponse:
    if request.POST.get("confirmation", "").strip() != member.project.name:
        messages.error(request, "That is not the project's name, so nothing was deleted.")
        return go(member, "settings")
    projects.delete_project(member.project)
    messages.success(request, "The project is deleted.")
    return redirect("projects")

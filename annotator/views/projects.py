"""The list of projects, and making one."""

from django import forms
from django.db import transaction
from django.db.models import Count
from django.db.models.functions import Lower
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotator import access
from annotator.actions import projects
from annotator.views.codebook import CodebookChoiceForm
from annotator.views.listing import NameFilter, listing
from annotator.views.pages import posted, problems_shown, user_of

ORDERS = {
    "name": Lower("project__name"),
    "role": "role",
    "sessions": "sessions",
    "created": "project__created",
}


class NameForm(forms.Form):
    name = forms.CharField(max_length=projects.LONGEST_NAME)
    description = forms.CharField(
        label="Description (optional)", required=False, max_length=2000, widget=forms.Textarea({"rows": 2})
    )


class NewProjectForm(CodebookChoiceForm, NameForm):
    may_choose_none = True


def index(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    memberships = access.memberships(user).annotate(sessions=Count("project__sessions"))
    by_name = memberships.order_by(Lower("project__name"), "pk")
    context = listing(request, by_name, NameFilter(request, "project__name"), ORDERS)
    context["may_create"] = access.may_create_projects(user)
    return render(request, "projects/index.html", context)


def create(request: HttpRequest) -> HttpResponse:
    access.require_project_creator(user_of(request))
    form = NewProjectForm(**posted(request))
    if form.is_valid():
        with problems_shown(form), transaction.atomic():
            given = form.cleaned_data
            project = projects.create_project(user_of(request), given["name"], given["description"])
            form.apply_to(project, request)
            return redirect("project", project.pk)
    return render(request, "projects/new.html", {"form": form})

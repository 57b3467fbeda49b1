"""The training set for new coders."""

from django import forms
from django.contrib import messages
from django.db.models import Count, Q
from django.db.models.functions import Lower
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_POST

from annotator import access
from annotator.actions import projects, qualifying
from annotator.models import Coding, Member, Role, Session
from annotator.queries import practice, session_list, worklist
from annotator.views.listing import NameFilter, listing
from annotator.views.pages import go, page, posted, problems_shown, project_view

SESSIONS_OFFERED = 500
ORDERS = {"name": Lower("name"), "reference": Lower("reference__coding__member__name"), "words": "word_count"}


class ThresholdForm(forms.Form):
    qualifying_kappa = forms.FloatField(
        label="Kappa to qualify", min_value=0, max_value=1, widget=forms.NumberInput({"step": "0.01"})
    )


@project_view(Role.ADMIN)
def index(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    form = ThresholdForm(initial={"qualifying_kappa": project.qualifying_kappa}, **posted(request))
    if form.is_valid():
        projects.set_workflow(project, **form.cleaned_data)
        messages.success(request, "Saved. It applies to verdicts from now on.")
        return go(member, "practice")
    whole_set = practice.training_set(project)
    with_references = whole_set.select_related("reference__coding__member").defer("reference__segments")
    listed = listing(request, with_references, NameFilter(request), ORDERS)
    sessions = list(listed["shown"])
    codings = session_list.codings_of(member, sessions)
    trainees = practice.trainees(project)
    submitted = Q(
        codings__kind=Coding.Kind.PRACTICE, codings__submitted__isnull=False, codings__session__in=whole_set
    )
    people = project.members.filter(
        Q(pk__in=trainees) | Q(pk__in=project.members.exclude(qualifications=None))
    )
    return page(
        request,
        member,
        "team/practice.html",
        form=form,
        **listed,
        set_size=whole_set.count(),
        rows=[(s, [c for c in codings[s.pk] if c.kind == Coding.Kind.PRACTICE]) for s in sessions],
        offered=project.sessions.filter(worklist.coded(), reference=None).order_by("name")[:SESSIONS_OFFERED],
        trainees=set(trainees),
        people=people.annotate(practised=Count("codings", filter=submitted))
        .prefetch_related("qualifications")
        .order_by("name"),
    )


@require_POST
@project_view(Role.ADMIN)
def change(request: HttpRequest, member: Member) -> HttpResponse:
    session = access.in_project(member, Session, request.POST.get("session", ""))
    with problems_shown(request):
        (qualifying.remove_from_training_set if "remove" in request.POST else qualifying.add_to_training_set)(
            session
        )
    return go(member, "practice")


@require_POST
@project_view(Role.ADMIN)
def waive(request: HttpRequest, member: Member, member_id: int) -> HttpResponse:
    trainee = access.in_project(member, Member, member_id)
    qualifying.waive(trainee)
    messages.success(request, f"{trainee.name} can now code the study's sessions.")
    return go(member, "practice")

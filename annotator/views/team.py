"""A project's members and invitations."""

from django import forms
from django.conf import settings
from django.contrib import messages
from django.db.models import Count, Exists, F, OuterRef, Q
from django.db.models.functions import Lower
from django.db.models.lookups import IsNull
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST

from annotator import access
from annotator.actions import accounts, resetting, team
from annotator.models import Coding, Invitation, Member, Role
from annotator.views.listing import NameFilter, back_to_list, listing
from annotator.views.pages import go, page, posted, problems_shown, project_view

ORDERS = {"name": Lower("name"), "submitted": "submitted", "role": "role"}


class InvitationForm(forms.Form):
    label = forms.CharField(label="Who it is for (optional)", max_length=100, required=False)
    role = forms.ChoiceField(choices=Role.choices)


class MemberForm(forms.Form):
    role = forms.ChoiceField(choices=Role.choices)
    active = forms.BooleanField(required=False)
    also_codes = forms.BooleanField(required=False)


def link_to(request: HttpRequest, route: str, token: str) -> str:
    path = reverse(route, args=[token])
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)


@project_view(Role.ADMIN)
def index(request: HttpRequest, member: Member) -> HttpResponse:
    form = InvitationForm(**posted(request))
    if not form.is_valid():
        return _page(request, member, form)
    token = accounts.invite(member.project, given_by=member.user, **form.cleaned_data)
    return _page(
        request,
        member,
        InvitationForm(),
        link=link_to(request, "join", token),
        invited=form.cleaned_data["label"],
    )


def _page(request: HttpRequest, member: Member, form: InvitationForm, **context: object) -> HttpResponse:
    project = member.project
    submitted = Q(codings__submitted__isnull=False, codings__kind__in=Coding.STUDY_KINDS)
    members = project.members.order_by(IsNull(F("user"), True), Lower("name"), "pk").annotate(
        submitted=Count("codings", filter=submitted),
        has_reset_link=Exists(access.reset_links().filter(user=OuterRef("user"))),
    )
    return page(
        request,
        member,
        "team/members.html",
        form=form,
        list_path=reverse("team", args=[project.pk]),
        only_this_computer=not settings.PUBLIC_URL,
        **listing(request, members.exclude(user=None, submitted=0), NameFilter(request), ORDERS),
        invitations=project.invitations.filter(expires__gt=timezone.now()).order_by("pk"),
        roles=Role.choices,
        **context,
    )


@require_POST
@project_view(Role.ADMIN)
def change(request: HttpRequest, member: Member, member_id: int) -> HttpResponse:
    other = access.in_project(member, Member, member_id)
    form = MemberForm(request.POST)
    if form.is_valid():
        with problems_shown(request):
            team.change_member(other, **form.cleaned_data)
            messages.success(request, f"Saved the change to {other.name}.")
            if other == member and not (other.active and other.is_admin):
                return redirect("projects")
    return back_to_list(request, "team", member.project_id)


@require_POST
@project_view(Role.ADMIN)
def revoke(request: HttpRequest, member: Member, invitation_id: int) -> HttpResponse:
    accounts.revoke_invitation(access.in_project(member, Invitation, invitation_id))
    messages.success(request, "The link no longer works.")
    return go(member, "team")


@require_POST
@project_view(Role.ADMIN)
def reset(request: HttpRequest, member: Member, member_id: int) -> HttpResponse:
    user = access.in_project(member, Member, member_id).user
    if user is None:
        raise Http404
    with problems_shown(request):
        if "revoke" in request.POST:
            resetting.revoke_link(user)
            messages.success(request, "The link no longer works.")
        else:
            link = link_to(request, "reset", resetting.give_link(member.user, user))
            return _page(request, member, InvitationForm(), reset_link=link, reset_for=user)
    return go(member, "team")

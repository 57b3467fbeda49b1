"""Every account on the site, for its admins."""

from django import forms
from django.contrib import messages
from django.db.models import Count, Exists, OuterRef, Q
from django.db.models.functions import Lower
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST

from annotator import access
from annotator.actions import accounts, resetting
from annotator.models import User
from annotator.views.listing import NameFilter, back_to_list, listing
from annotator.views.pages import problems_shown, user_of
from annotator.views.team import link_to

ORDERS = {"name": Lower("username"), "seen": "last_login"}


class StandingForm(forms.Form):
    active = forms.BooleanField(required=False)
    site_admin = forms.BooleanField(required=False)


def index(request: HttpRequest) -> HttpResponse:
    access.require_site_admin(user_of(request))
    return _page(request)


def _page(request: HttpRequest, **context: object) -> HttpResponse:
    people = User.objects.order_by(Lower("username"), "pk").annotate(
        two_factor=Count("authenticator", distinct=True),
        single_sign_on=Count("socialaccount", distinct=True),
        api_tokens=Count("tokens", distinct=True, filter=Q(tokens__expires__gt=timezone.now())),
        has_reset_link=Exists(access.reset_links().filter(user=OuterRef("pk"))),
    )
    listed = listing(request, people, NameFilter(request, "username"), ORDERS)
    return render(request, "accounts/people.html", listed | {"list_path": reverse("people")} | context)


@require_POST
def change(request: HttpRequest, user_id: int) -> HttpResponse:
    user = access.account(user_of(request), user_id)
    form = StandingForm(request.POST)
    if form.is_valid():
        with problems_shown(request):
            accounts.change_standing(user_of(request), user, **form.cleaned_data)
            messages.success(request, f"Saved the change to {user}.")
    return back_to_list(request, "people")


@require_POST
def reset(request: HttpRequest, user_id: int) -> HttpResponse:
    user = access.account(user_of(request), user_id)
    if "revoke" in request.POST:
        resetting.revoke_link(user)
        messages.success(request, "The link no longer works.")
    else:
        with problems_shown(request):
            token = resetting.give_link(user_of(request), user, "lost_device" in request.POST)
            return _page(request, reset_link=link_to(request, "reset", token), reset_for=user)
    return redirect("people")

"""Fixing a message, redacting and erasing."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotator import access
from annotator.actions import masked_terms, redacting, rewriting
from annotator.formats import limits
from annotator.models import Coding, Member, Role, Session
from annotator.queries import redaction
from annotator.views.pages import go, page, problems_shown, project_view
from modelsvc.corpus import ROLES

SHOWN = 20


class MessageForm(forms.Form):
    speaker = forms.CharField(max_length=limits.NAME_CHARACTERS)
    role = forms.ChoiceField(
        choices=[("", "Unknown"), *((role, role.title()) for role in ROLES)], required=False
    )
    throughout = forms.BooleanField(
        label="Change this speaker's name and role throughout the session", required=False
    )
    subject = forms.CharField(required=False, max_length=2000)
    text = forms.CharField(strip=False, required=False, widget=forms.Textarea({"rows": 8, "dir": "auto"}))
    revision = forms.IntegerField(widget=forms.HiddenInput)


class RedactionForm(forms.Form):
    words = forms.CharField(label="Words to redact", max_length=10_000, widget=forms.Textarea({"rows": 2}))
    stand_in = forms.CharField(label="Replace them with", max_length=50, initial=redacting.STAND_IN)


def _report(request: HttpRequest, verb: str, removed: redacting.Removed) -> None:
    models = f" {removed.models} model{pluralize(removed.models)} had read the text and had to be deleted. "
    retraining = "Those that were in use are being retrained, if there is anything left to learn from."
    summary = f"{verb} {removed.sessions:,} session{pluralize(removed.sessions)}."
    messages.success(request, summary + (models + retraining if removed.models else ""))


@project_view(Role.REVIEWER)
def message(request: HttpRequest, member: Member, session_id: int, index: int) -> HttpResponse:
    session = access.in_project(member, Session, session_id)
    found = access.message(session, index)
    initial = {"speaker": found.speaker, "text": found.text, "revision": session.revision, **found.details}
    fix = MessageForm(request.POST if "fix" in request.POST else None, initial=initial)
    if session.kind != "email":
        fix.fields["subject"].widget = forms.HiddenInput()
    redact = RedactionForm(request.POST if "redact" in request.POST else None)
    back = reverse("session", args=[member.project_id, session.pk]) + f"#message-{index}"
    if fix.is_valid():
        with problems_shown(fix):
            rewriting.fix_message(session, index, **fix.cleaned_data)
            return redirect(back)
    if redact.is_valid():
        with problems_shown(redact):
            words, stand_in = redact.cleaned_data["words"], redact.cleaned_data["stand_in"]
            _report(request, "Redacted in", redacting.redact_passage(session, index, words, stand_in))
            return go(member, "session", session.pk)
    return page(request, member, "privacy/message.html", session=session, fix=fix, redact=redact, back=back)


@project_view(Role.REVIEWER)
def index(request: HttpRequest, member: Member) -> HttpResponse:
    """Two steps, both by POST, so that the words reach no address bar, history or proxy log."""
    form = RedactionForm(request.POST or None)
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        words, stand_in = form.cleaned_data["words"], form.cleaned_data["stand_in"]
        with problems_shown(form):
            if "confirm" in request.POST:
                _report(request, "Redacted in", redacting.redact_everywhere(member.project, words, stand_in))
                return go(member, "privacy")
            found = list(redaction.occurrences(member.project, words))
            places = [(session, place) for session, own in found for place in own]
            context |= {
                "sessions": len(found),
                "count": len(places),
                "places": places[:SHOWN],
                "terms": [words],
            }
    return page(request, member, "privacy/index.html", **context)


@require_POST
@project_view(Role.ADMIN)
def erase(request: HttpRequest, member: Member) -> HttpResponse:
    """The first request lists what would go. The second, with the confirmation, erases just those."""
    # One field holds them all, since a request may have only a thousand fields.
    sessions = access.sessions(member, " ".join(request.POST.getlist("session")).split())
    if participant := request.POST.get("participant", "").strip():
        sessions = redaction.sessions_naming(member.project, participant)
        if placeholder := masked_terms.placeholder_of(member.project, participant):
            sessions |= redaction.sessions_naming(member.project, placeholder)
    if not sessions and "participant" in request.POST:
        messages.error(request, "No session has exactly that speaker, id or metadata value.")
        return go(member, "privacy")
    if not sessions:
        messages.error(request, "Tick the sessions to erase first.")
        return go(member, "sessions")
    if request.POST.get("confirmation", "").strip().casefold() == "erase":
        _report(request, "Erased", redacting.erase(member.project, sessions))
        return go(member, "sessions")
    if "confirmation" in request.POST:
        messages.error(request, "That is not the word “erase”, so nothing was erased.")
    codings = Coding.objects.filter(session__in=sessions).exclude(kind=Coding.Kind.PROPOSAL)
    return page(
        request, member, "privacy/erase.html", sessions=sessions.order_by("pk"), codings=codings.count()
    )

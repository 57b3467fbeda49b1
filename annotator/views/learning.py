"""What proposes, training, and the versions that it makes."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.db.models import F, FloatField, Q, TextField, Value
from django.db.models.fields.json import KeyTextTransform
from django.db.models.functions import Cast, NullIf
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.safestring import mark_safe
from django.views.decorators.http import require_POST

from annotator import access
from annotator.actions import projects, proposing, training, versioning
from annotator.models import Job, Member, ModelVersion, Project, Role
from annotator.queries import corpus, overview, versions
from annotator.queries.codebook import ProjectCodes
from annotator.views import contests
from annotator.views.listing import Filters, NameFilter, listing, words_field
from annotator.views.pages import go, page, problems_shown, project_view, user_of
from modelsvc.methods import AUTO, SEGMENTERS, TAGGERS, Method
from modelsvc.starters.catalogue import CARDS


def _method_field(methods: Mapping[str, Method]) -> forms.ChoiceField:
    choices = [
        (AUTO, "Compare, and keep the best"),
        *((name, method.title) for name, method in methods.items()),
        (training.NONE, "Leave as it is"),
    ]
    return forms.ChoiceField(choices=choices, required=False)


def _score(scores: str, measure: str) -> Cast:
    text = KeyTextTransform(measure, F(scores))
    return Cast(NullIf(text, Value("null"), output_field=TextField()), FloatField())


ORDERS = {
    "version": "number",
    "boundaries": _score("segmenter__scores__boundaries", "f1"),
    "accuracy": _score("tagger__scores__codes", "accuracy"),
    "macro": _score("tagger__scores__codes", "macro_f1"),
    "corrections": "corrections_per_100",
}


class MethodFilter(Filters):
    offered_from = NameFilter.offered_from

    method = words_field("Segmenter or tagger")

    def narrowed(self, rows: Any, asked: dict[str, Any]) -> Any:
        words = asked["method"]
        named = Q(segmenter__title__icontains=words) | Q(tagger__title__icontains=words)
        return rows.filter(named) if words else rows


class TrainingForm(forms.Form):
    segmenter = _method_field(SEGMENTERS)
    tagger = _method_field(TAGGERS)
    encoder = forms.ChoiceField(
        choices=[(name, name) for name in settings.ENCODERS],
        required=False,
        widget=forms.Select if len(settings.ENCODERS) > 1 else forms.HiddenInput,
    )


class LearningForm(forms.Form):
    queue_order = forms.ChoiceField(
        label="Order in which coders get sessions",
        choices=Project.QueueOrder.choices,
        help_text="“Most informative” are those that the models are least sure of. If you code only part of "
        "the sessions in either of the last two orders, that part is not a fair sample of the whole.",
    )
    retrain_every = forms.IntegerField(
        label="Retrain after this many submissions",
        min_value=0,
        max_value=training.MOST_BETWEEN_TRAININGS,
        help_text="With 0, it retrains only when you ask. The quick learner follows every submission anyway.",
    )


@project_view(Role.ADMIN)
def index(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    newest, names = project.jobs.order_by("-pk"), ProjectCodes(project.pk).names
    trained = newest.filter(kind="train", state=Job.State.DONE).first()
    made = project.versions.select_related("segmenter", "tagger").order_by("-number")
    return page(
        request,
        member,
        "models/index.html",
        form=TrainingForm(),
        learning=LearningForm(initial={name: getattr(project, name) for name in LearningForm.base_fields}),
        names=names,
        now=versions.proposing_now(project),
        sessions=corpus.trainable(project).count(),
        unlearned=overview.unlearned_codings(project),
        active=newest.filter(kind__in=("train", "propose", "evaluate"), state__in=Job.ACTIVE).reverse(),
        latest=[newest.filter(kind__in=kinds).first() for kinds in (["train"], ["propose", "adapt"])],
        trained=trained,
        contests=contests.laid_out(trained.result.get("contests", {}), names) if trained else [],
        **listing(request, made, MethodFilter(request), ORDERS),
        list_id="versions",
        starters=CARDS,
        evaluations=newest.filter(kind="evaluate", state__in=(Job.State.DONE, Job.State.FAILED))[:5],
        elsewhere=access.versions_elsewhere(member)
        .select_related("project")
        .order_by("project__name", "-number"),
    )


@require_POST
@project_view(Role.ADMIN)
def train(request: HttpRequest, member: Member) -> HttpResponse:
    form = TrainingForm(request.POST)
    if not form.is_valid():
        messages.error(request, "Choose the methods and the encoder from the lists.")
        return go(member, "models")
    with problems_shown(request):
        segmenter, tagger, encoder = (form.cleaned_data[name] for name in ("segmenter", "tagger", "encoder"))
        halves = training.named_settings(segmenter or AUTO, tagger or AUTO, encoder)
        training.request_training(member.project, user_of(request), *halves, encoder=encoder)
    return go(member, "models")


@require_POST
@project_view(Role.ADMIN)
def set_learning(request: HttpRequest, member: Member) -> HttpResponse:
    form = LearningForm(request.POST)
    if form.is_valid():
        projects.set_learning(member.project, **form.cleaned_data)
        messages.success(request, "The settings are saved.")
    else:
        most = training.MOST_BETWEEN_TRAININGS
        messages.error(request, f"Nothing was saved: choose an order, and a whole number from 0 to {most:,}.")
    return go(member, "models")


@require_POST
@project_view(Role.ADMIN)
def refresh(request: HttpRequest, member: Member) -> HttpResponse:
    proposing.refresh_all(member.project)
    return go(member, "models")


@project_view(Role.ADMIN)
def starter(request: HttpRequest, member: Member, name: str) -> HttpResponse:
    if name not in CARDS:
        raise Http404
    # Most servers never show a card.
    from markdown_it import MarkdownIt

    card = MarkdownIt("js-default").render(CARDS[name].read_text(encoding="utf-8"))
    return page(request, member, "models/starter.html", name=name, card=mark_safe(card))


@require_POST
@project_view(Role.ADMIN)
def use_starters(request: HttpRequest, member: Member) -> HttpResponse:
    versioning.use_version(member.project, None)
    messages.success(request, "The starters now propose for sessions that nobody has opened.")
    return go(member, "models")


@project_view(Role.ADMIN)
def version(request: HttpRequest, member: Member, version_id: int) -> HttpResponse:
    found = access.in_project(member, ModelVersion, version_id)
    names = ProjectCodes(member.project_id).names
    return page(
        request,
        member,
        "models/version.html",
        version=found,
        names=names,
        contests=contests.laid_out(found.contests, names),
    )


@require_POST
@project_view(Role.ADMIN)
def use(request: HttpRequest, member: Member, version_id: int) -> HttpResponse:
    chosen = access.in_project(member, ModelVersion, version_id)
    with problems_shown(request):
        versioning.use_version(member.project, chosen)
        messages.success(
            request, f"Version {chosen.number} now proposes for sessions that nobody has opened."
        )
    return go(member, "models")


@require_POST
@project_view(Role.ADMIN)
def from_elsewhere(request: HttpRequest, member: Member) -> HttpResponse:
    chosen = access.version_elsewhere(member, request.POST.get("version", ""))
    with problems_shown(request):
        if "use" in request.POST:
            copy = versioning.borrow_version(member.project, chosen)
            messages.success(request, f"It is now in use here, as version {copy.number}.")
        else:
            training.request_evaluation(member.project, user_of(request), chosen)
    return go(member, "models")

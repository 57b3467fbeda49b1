"""Comparing methods on a project's own codings."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.views.decorators.http import require_POST

from annotator import access
from annotator.actions import training, vector_files
from annotator.formats.tables.spreadsheet import csv_bytes
from annotator.models import Experiment, Member, Role, VectorFile
from annotator.queries import corpus
from annotator.queries.codebook import ProjectCodes
from annotator.views.experiment_forms import FORMS
from annotator.views.listing import Filters, NameFilter, any_of, listing
from annotator.views.pages import download, go, page, posted, problems_shown, project_view, user_of
from modelsvc.experiments import results
from modelsvc.experiments.plan import Plan

CHART_TYPES = {"svg": "image/svg+xml", "png": "image/png"}


class TaskFilter(Filters):
    offered_from = NameFilter.offered_from

    task = any_of(((task, f"{task.title()}s") for task in FORMS), "Compares")

    def narrowed(self, rows: Any, asked: dict[str, Any]) -> Any:
        return rows.filter(plan__task=asked["task"]) if asked["task"] else rows


@project_view(Role.ADMIN)
def index(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    experiments = project.experiments.select_related("job").order_by("-pk")
    listed = listing(request, experiments, TaskFilter(request), {"when": "pk"})
    return page(
        request,
        member,
        "experiments/index.html",
        **listed,
        rows=[(each, len(Plan.from_json(each.plan).rows()), _best(each)) for each in listed["shown"]],
        sessions=corpus.trainable(project).count(),
        vectors=VectorFile.objects.filter(project=project).first(),
    )


def _best(experiment: Experiment) -> dict[str, str] | None:
    if not experiment.result:
        return None
    task, row = experiment.plan["task"], experiment.result["rows"][experiment.result["best"]]
    main = results.MAIN_SCORE[task]
    return {
        "label": row["label"],
        "measure": results.COLUMNS[task][main],
        "score": results.describe(row["scores"].get(main)),
    }


@project_view(Role.ADMIN)
def create(request: HttpRequest, member: Member, task: str) -> HttpResponse:
    if task not in FORMS:
        raise Http404
    form = FORMS[task](**posted(request))
    if form.is_valid():
        with problems_shown(form):
            plan = Plan(task=task, encoder=settings.ENCODER, **form.cleaned_data)
            return go(
                member, "experiment", training.request_experiment(member.project, user_of(request), plan).pk
            )
    return page(request, member, "experiments/new.html", form=form, task=task)


@project_view(Role.ADMIN)
def detail(request: HttpRequest, member: Member, experiment_id: int) -> HttpResponse:
    experiment = access.in_project(member, Experiment, experiment_id)
    context: dict[str, Any] = {"experiment": experiment, "best": _best(experiment)}
    if result := experiment.result:
        header, lines = results.table(result)
        asked = request.GET.get("row", "")
        chosen = {str(n): row for n, row in enumerate(result["rows"])}.get(
            asked, result["rows"][result["best"]]
        )
        context |= {
            "result": result,
            "columns": [title.partition(", ") for title in header[1:]],
            "lines": [(line[0], [cell.partition(" ") for cell in line[1:]]) for line in lines],
            "charts": results.chart_names(result),
            "chosen": chosen,
            "names": ProjectCodes(member.project_id).names,
        }
    return page(request, member, "experiments/detail.html", **context)


def _finished(member: Member, experiment_id: int) -> Any:
    if not (result := access.in_project(member, Experiment, experiment_id).result):
        raise Http404
    return result


@project_view(Role.ADMIN)
def table(request: HttpRequest, member: Member, experiment_id: int, name: str) -> HttpResponseBase:
    if not (found := results.tables(_finished(member, experiment_id)).get(name)):
        raise Http404
    return download(csv_bytes(*found), "text/csv; charset=utf-8", f"experiment {experiment_id} {name}", "csv")


@project_view(Role.ADMIN)
def chart(
    request: HttpRequest, member: Member, experiment_id: int, name: str, extension: str
) -> HttpResponse:
    result = _finished(member, experiment_id)
    if name not in results.chart_names(result) or extension not in CHART_TYPES:
        raise Http404
    # Matplotlib is large, and most servers never draw.
    from modelsvc.experiments import charts

    return HttpResponse(charts.chart(result, name, extension), content_type=CHART_TYPES[extension])


@require_POST
@project_view(Role.ADMIN)
def train_row(request: HttpRequest, member: Member, experiment_id: int, row: int) -> HttpResponse:
    with problems_shown(request):
        training.train_row(access.in_project(member, Experiment, experiment_id), user_of(request), row)
    return go(member, "models")


@require_POST
@project_view(Role.ADMIN)
def vectors(request: HttpRequest, member: Member) -> HttpResponse:
    with problems_shown(request):
        for upload in request.FILES.getlist("vectors")[:1]:
            vector_files.replace(member.project, upload)
            messages.success(
                request, "The vectors are stored. Choose “Vectors from a file” in an experiment."
            )
    return go(member, "experiments")

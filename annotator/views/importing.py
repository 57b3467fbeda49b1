"""Importing: dropping files, the preview with its choices, and the metadata sheet."""

import io
from dataclasses import replace
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.utils import timezone
from django.views.decorators.http import require_POST

from annotator import access
from annotator.actions import jobs, metadata, running, uploads
from annotator.actions.import_storing import Imported
from annotator.formats import limits
from annotator.formats.choices import GROUPINGS, MASKS, MEANINGS, ROLE_CHOICES, Choices, listed
from annotator.models import Member, Role, Upload
from annotator.models.sessions import RECORDING_TYPES
from annotator.views.pages import go, page, problems_shown, project_view
from modelsvc.errors import UserError

# Up to this size, reading the files takes less time than waiting for a worker.
AT_ONCE_BYTES = limits.MB // 2
FINDINGS = {
    "Person": "Names",
    "Email": "Email addresses",
    "Phone": "Phone numbers",
    "Link": "Links",
    "Address": "Postal addresses",
    "Id": "Record numbers and dates of birth",
    "Term": "Your terms",
}


@project_view(Role.ADMIN)
def index(request: HttpRequest, member: Member) -> HttpResponse:
    uploads.delete_abandoned()
    sent: list[Any] = request.FILES.getlist("files")
    files = [(each.name, each.file) for each in sent]
    if text := request.POST.get("text", "").strip():
        title = " ".join(request.POST.get("title", "").replace("/", "-").replace("\\", "-").split())
        title = title or f"Pasted {timezone.now():%Y-%m-%d %H.%M.%S}"
        files.append((f"{title}.txt", io.BytesIO(text.encode())))
    if files:
        return _on_to_preview(member, uploads.create(member, files, Choices()))
    if request.method == "POST":
        messages.error(request, "Choose some files, or paste some text.")
    waiting = [each for each in member.project.uploads.select_related("job") if not each.is_imported]
    return page(
        request,
        member,
        "transfer/import.html",
        megabytes=limits.FILE_BYTES // limits.MB,
        waiting=[(each, uploads.names_of(each)) for each in waiting],
        recording_types=",".join(RECORDING_TYPES),
        has_sessions=member.project.sessions.exists(),
    )


def _on_to_preview(member: Member, upload: Upload) -> HttpResponse:
    if uploads.size_of(upload) <= AT_ONCE_BYTES and not uploads.choices_of(upload).find_names:
        running.run(upload.job_id)
    return go(member, "import-preview", upload.pk)


@project_view(Role.ADMIN)
def preview(request: HttpRequest, member: Member, upload_id: int) -> HttpResponse:
    upload = access.in_project(member, Upload, upload_id)
    if upload.is_imported:
        messages.success(request, f"{Imported(**upload.job.result)} The uploaded files were deleted.")
        return go(member, "project")
    choices, shown = uploads.choices_of(upload), uploads.preview_of(upload)
    if request.method == "POST":
        with problems_shown(request):
            _act(request, member, upload, choices, shown or {})
        return _on_to_preview(member, upload)
    uploads.touch(upload)
    for finding in shown["findings"] if shown else ():
        finding["title"] = FINDINGS[finding["kind"]]
    return page(
        request,
        member,
        "transfer/import_preview.html",
        upload=upload,
        job=upload.job,
        names=uploads.names_of(upload),
        shown=shown,
        unmasked=sum(finding["unmasked"] for finding in shown["findings"]) if shown else 0,
        choices=choices,
        groupings=GROUPINGS,
        meanings=MEANINGS,
        roles=ROLE_CHOICES,
    )


def _act(request: HttpRequest, member: Member, upload: Upload, old: Choices, shown: dict[str, Any]) -> None:
    form = request.POST
    if form.get("job") != str(upload.job_id):
        raise UserError("The preview has changed since that page was shown. Here is the latest.")
    new = _chosen(form, old, shown) if shown else replace(old, find_names=False)
    if "confirm" not in form:
        uploads.choose(member, upload, new)
    elif new == old:
        uploads.confirm(member, upload)
    else:
        uploads.choose(member, upload, new)
        messages.info(
            request, "Nothing has been imported yet. Check the preview with your changes, then confirm."
        )


def _chosen(form: QueryDict, old: Choices, shown: dict[str, Any]) -> Choices:
    def changes(rows: str, name: str, value: str, allowed: dict[str, str]) -> dict[str, str]:
        """Only what differs from the guess is a choice, so other files can still be guessed."""
        picked = ((row, form.get(f"{rows}-{number}")) for number, row in enumerate(shown[rows]))
        return {row[name]: pick for row, pick in picked if pick and pick in allowed and pick != row[value]}

    problem_files = [problem["file"].partition(", sheet ")[0] for problem in shown["problems"]]
    leave_out = [*old.leave_out, *(problem_files if "leave_out" in form else ())]
    return Choices(
        group=next((group for group in GROUPINGS if group == form.get("group")), old.group),
        unfold="unfold" in form,
        columns={**old.columns, **changes("columns", "heading", "meaning", MEANINGS)},
        roles={**old.roles, **changes("speakers", "name", "role", ROLE_CHOICES)},
        leave_out=[] if "put_back" in form else list(dict.fromkeys(leave_out)),
        mask=next((mask for mask in MASKS if mask == form.get("mask")), old.mask),
        terms=listed(form.get("terms", "")),
        keep=listed(form.get("keep", "")),
        find_names="find_names" in form,
        include_erased="include_erased" in form,
    )


@require_POST
@project_view(Role.ADMIN)
def discard(request: HttpRequest, member: Member, upload_id: int) -> HttpResponse:
    upload = access.in_project(member, Upload, upload_id)
    jobs.cancel(upload.job)
    # The import may have finished just before it could be cancelled.
    upload.job.refresh_from_db()
    if upload.is_imported:
        return go(member, "import-preview", upload.pk)
    uploads.discard(upload)
    messages.success(request, "Nothing was imported, and the uploaded files were deleted.")
    return go(member, "import")


@require_POST
@project_view(Role.ADMIN)
def add_metadata(request: HttpRequest, member: Member) -> HttpResponse:
    sheet: Any = request.FILES.get("sheet")
    with problems_shown(request):
        if sheet is None:
            raise UserError("Choose a sheet.")
        described = metadata.add_sheet(member.project, sheet.name, sheet.file)
        (messages.warning if described.unmatched else messages.success)(request, str(described))
    return go(member, "import")

"""The jobs that preview an upload and import it. What could name anybody stays in the upload's folder."""

from dataclasses import asdict
from typing import Any

from annotator.actions import importing, uploads
from annotator.actions.import_preview import Preview, described
from annotator.actions.import_staging import Known, Staging, staged
from annotator.actions.import_storing import Importer
from annotator.actions.running import NoLongerOurs, Run
from annotator.formats.errors import FormatError
from annotator.models import Upload
from modelsvc.errors import UserError
from modelsvc.progress import part


def _upload(run: Run) -> Upload:
    if upload := Upload.objects.filter(job=run.job).first():
        return upload
    raise NoLongerOurs


def _staging(run: Run, upload: Upload, **options: Any) -> Staging:
    if not uploads.names_of(upload):
        raise UserError("The files have been deleted. Upload them again.")
    known, names = Known.of(run.job.project), uploads.read(upload, "model-names") or {}
    return Staging(
        known, uploads.choices_of(upload), part(run.progress, 0, 0.95), model_names=names, **options
    )


def preview(run: Run) -> None:
    upload, shown = _upload(run), Preview()
    staging = _staging(run, upload, on_problem=shown.add_problem, surveying=True)
    importer = Importer(run.job.project, saves=False, on_problem=shown.add_problem)
    for found, session in staging.sessions(uploads.files_of(upload), len(uploads.names_of(upload))):
        shown.add(found, session)
        importer.add(staged(found, session))
    counts = asdict(importer.finish())
    with run.finishing():
        if not run.row.exists():
            raise NoLongerOurs
        uploads.write(upload, "model-names", staging.model_names)
        uploads.write(upload, "preview", counts | shown.summary(staging))


def carry_out(run: Run) -> None:
    upload = _upload(run)
    files, count = uploads.files_of(upload), len(uploads.names_of(upload))
    try:
        with importing.prepared(_staging(run, upload), files, count) as ready, run.finishing():
            imported = importing.store(run.job.project, ready)
            # The notices name files, and the preview has shown them.
            run.job.result = asdict(imported) | {"notices": []}
    except FormatError as problem:
        uploads.write(upload, "preview", uploads.read(upload, "preview") | {"problems": [described(problem)]})
        raise UserError("Nothing was imported.") from None
    uploads.delete_files(upload)

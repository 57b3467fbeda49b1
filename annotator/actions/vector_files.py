"""A project's word2vec or GloVe file."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.core.files import File

from annotator.models import Project, VectorFile
from annotator.storage import store
from modelsvc.errors import UserError
from modelsvc.vector_files import check_vectors


def replace(project: Project, upload: File) -> None:
    stored = store().save(f"vectors/{uuid.uuid4().hex}", upload)
    try:
        with store().local(stored) as path:
            check_vectors(path)
    except UserError:
        store().delete(stored)
        raise
    earlier = VectorFile.objects.filter(project=project).first()
    name = Path(upload.name or "vectors").name[:255]
    VectorFile.objects.update_or_create(project=project, defaults={"name": name, "file": stored})
    if earlier:
        store().delete(earlier.file.name)


@contextmanager
def local(project: Project) -> Iterator[Path | None]:
    """On this machine's disk, if the project has one."""
    if vectors := VectorFile.objects.filter(project=project).first():
        with store().local(vectors.file.name) as path:
            yield path
    else:
        yield None

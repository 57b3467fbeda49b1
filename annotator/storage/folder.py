"""Files in the data folder, or in one that several machines share."""

import shutil
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path

from django.core.files import File
from django.core.files.storage import FileSystemStorage

from annotator.storage import Store, disk_failures_explained
from annotator.storage.disk import replacing


class Folder(FileSystemStorage, Store):
    def __init__(self, location: Path) -> None:
        super().__init__(location, allow_overwrite=True)

    def _save(self, name: str, content: File) -> str:
        path = Path(self.path(name))
        with disk_failures_explained():
            for folder in reversed(Path(name).parents):
                Path(self.location, folder).mkdir(mode=0o700, exist_ok=True)
            with replacing(path) as draft, draft.open("wb") as file:
                file.writelines(content.chunks(2**20))
        return name

    def contents(self, folder: str = "") -> list[str]:
        paths = Path(self.path(folder)).rglob("*")
        return sorted(path.relative_to(self.location).as_posix() for path in paths if path.is_file())

    def delete_folder(self, folder: str) -> None:
        with suppress(FileNotFoundError):
            shutil.rmtree(self.path(folder))

    def local(self, name: str) -> AbstractContextManager[Path]:
        return nullcontext(Path(self.path(name)))

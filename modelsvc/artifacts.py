"""A model as a flat folder of JSON, safetensors and CRFsuite files. Nothing in it is a pickle."""

import hashlib
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from modelsvc.errors import UserError
from modelsvc.methods import SETTINGS, SegmenterSettings, implementation
from modelsvc.protocols import Segmenter, Tagger

FORMAT = 1
MANIFEST, DESCRIPTION = "manifest.json", "model.json"


def save(model: Segmenter | Tagger, folder: Path) -> None:
    """Write the model into a folder of its own."""
    folder.mkdir(parents=True, exist_ok=True)
    description = {
        "kind": "segmenter" if isinstance(model.settings, SegmenterSettings) else "tagger",
        "settings": asdict(model.settings),
        "tuned": model.tuned,
        "state": model.save(folder),
    }
    (folder / DESCRIPTION).write_text(json.dumps(description))
    files = {path.name: _digest(path) for path in sorted(folder.iterdir()) if path.name != MANIFEST}
    # Last, so that a folder which was only half written does not load.
    (folder / MANIFEST).write_text(json.dumps({"format": FORMAT, "sha256": files}, indent=1))


def load(folder: Path) -> Any:
    """The Segmenter or Tagger that was saved there."""
    _verify(folder)
    description = json.loads((folder / DESCRIPTION).read_bytes())
    settings = SETTINGS[description["kind"]](**description["settings"])
    model = implementation(settings).restore(settings, description["state"], folder)
    model.tuned = description["tuned"]
    return model


def _verify(folder: Path) -> None:
    """Checked before any library reads the files, since CRFsuite crashes on a damaged one."""
    name = MANIFEST
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format"] > FORMAT:
            raise UserError("This model was saved by a newer Turnmark. Upgrade, or train a new version.")
        for name in (DESCRIPTION, *manifest["sha256"]):
            if _digest(folder / name) != manifest["sha256"][name]:
                raise ValueError(name)
    except (OSError, ValueError, KeyError, TypeError):
        raise UserError(
            f"The model's file {name} is missing or damaged. Roll back, or train a new version."
        ) from None


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()

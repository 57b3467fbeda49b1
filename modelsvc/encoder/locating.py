"""Where an encoder's files are. Light, and it asks the model hub only for one that is not here yet."""

import os
from pathlib import Path

from modelsvc.errors import UserError
from modelsvc.methods import DEFAULT_ENCODER

FOLDER_VARIABLE = "TURNMARK_ENCODER_FOLDER"
WEIGHTS = "model.safetensors"
_FILES = (WEIGHTS, "config.json", "tokenizer.json", "tokenizer_config.json")


class EncoderMissing(UserError):
    """Whatever needs no encoder can go on."""


def unavailable(name: str, why: str) -> EncoderMissing:
    place = f"set {FOLDER_VARIABLE} to that folder" if name == DEFAULT_ENCODER else "give that folder's path"
    return EncoderMissing(
        f"The encoder “{name}” {why}. Let this machine reach the model hub once, or copy "
        f"{', '.join(_FILES)} from the encoder's page there into a folder, and {place}."
    )


def locate(name: str) -> Path:
    supplied = os.environ.get(FOLDER_VARIABLE) if name == DEFAULT_ENCODER else None
    if supplied or Path(name).is_dir():
        if not _complete(Path(supplied or name)):
            raise unavailable(name, "is missing from the folder that was named for it")
        return Path(supplied or name)
    from huggingface_hub import snapshot_download

    for offline in (True, False):
        try:
            folder = Path(snapshot_download(name, allow_patterns=list(_FILES), local_files_only=offline))
        except Exception:
            continue
        if _complete(folder):
            return folder
    raise unavailable(name, "is not on this machine, and could not be downloaded")


def _complete(folder: Path) -> bool:
    return all((folder / file).is_file() for file in _FILES)

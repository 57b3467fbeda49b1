"""Where an encoder's files are. Light, and it asks the model hub only for one that is not here yet."""

import os
from pathlib import Path

from cachetools.func import ttl_cache

from modelsvc.errors import UserError
from modelsvc.methods import DEFAULT_ENCODER

FOLDER_VARIABLE = "TURNMARK_ENCODER_FOLDER"
_FILES = ("model.safetensors", "config.json", "tokenizer.json", "tokenizer_config.json")
# Older models have these in place of tokenizer.json.
_VOCABULARIES = ("vocab.txt", "vocab.json", "merges.txt")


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
    if folder := _from_hub(name):
        return folder
    raise unavailable(name, "is not on this machine, and could not be downloaded")


# Behind a firewall each try can take many seconds, so the answer stands for a while.
@ttl_cache(ttl=300)
def _from_hub(name: str) -> Path | None:
    from huggingface_hub import snapshot_download

    for offline in (True, False):
        try:
            folder = Path(
                snapshot_download(name, allow_patterns=[*_FILES, *_VOCABULARIES], local_files_only=offline)
            )
        except Exception:
            continue
        if _complete(folder):
            return folder
    return None


def look_again() -> None:
    _from_hub.cache_clear()


def _complete(folder: Path) -> bool:
    weights, config, tokenizer, _ = ((folder / file).is_file() for file in _FILES)
    return weights and config and (tokenizer or any((folder / file).is_file() for file in _VOCABULARIES))

"""People's names in text, found by a pretrained model that runs on this machine."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from transformers import AutoModelForTokenClassification, AutoTokenizer, logging, pipeline

from modelsvc.encoder.locating import EncoderMissing, locate
from modelsvc.errors import UserError
from modelsvc.neural.devices import device, kept_until_released

# The model is likelier to take a product or a capitalised word for a name below this.
LEAST_SCORE = 0.6
# Short turns are read together, which is quicker and gives the model some context.
PASSAGE = re.compile(r"\S.{0,1200}(?:\n|$)|\S.{0,1200}\s|\S.{0,1200}", re.DOTALL)


@kept_until_released
def _load(name: str) -> Any:
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        folder = locate(name)
        safely: dict[str, Any] = {"trust_remote_code": False, "local_files_only": True}
        model = AutoModelForTokenClassification.from_pretrained(folder, use_safetensors=True, **safely)
        tokenizer = AutoTokenizer.from_pretrained(folder, model_max_length=512, **safely)
    except (OSError, ValueError, EncoderMissing) as error:
        raise UserError(
            f"The name model “{name}” could not be loaded. Check that this machine can reach the model hub, "
            "or set TURNMARK_NAME_MODEL to a folder that holds the model in safetensors form."
        ) from error
    return pipeline(
        "token-classification",
        model,
        tokenizer=tokenizer,
        aggregation_strategy="max",
        stride=32,
        device=device(),
    )


def find_names(model: str, texts: Sequence[str]) -> Iterator[list[str]]:
    """The names in each passage in turn, so that the caller can report progress or stop."""
    for passage in PASSAGE.findall("\n".join(texts)):
        yield [
            passage[entity["start"] : entity["end"]]
            for entity in _load(model)(passage)
            if entity["entity_group"] in ("PER", "PERSON") and entity["score"] >= LEAST_SCORE
        ]

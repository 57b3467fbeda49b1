import json
from typing import Any

import orjson
from django.db import models


class _Encoder(json.JSONEncoder):
    def encode(self, o: Any) -> str:
        return orjson.dumps(o).decode()


class LargeJSONField(models.JSONField):
    """Read and written whole by orjson, which is several times quicker. To migrations it is a JSONField."""

    def __init__(self, **options: Any) -> None:
        super().__init__(encoder=_Encoder, **options)

    def from_db_value(self, value: Any, *_: Any) -> Any:
        return value and orjson.loads(value)

    def deconstruct(self) -> Any:
        name, _, arguments, options = super().deconstruct()
        del options["encoder"]
        return name, "django.db.models.JSONField", arguments, options

    def clone(self) -> Any:
        return models.JSONField(**self.deconstruct()[3])

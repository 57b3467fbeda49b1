"""Reading a JSON column of thousands of rows, where Django's own decoding would take most of the time."""

from django.db.models import TextField
from django.db.models.functions import Cast


def as_text(column: str) -> Cast:
    """For `values_list`. Decode it with `orjson.loads`."""
    return Cast(column, TextField())

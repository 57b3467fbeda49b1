"""Log records that cannot hold users' text."""

import logging
import traceback
from typing import Any


class TextFreeFormatter(logging.Formatter):
    """Shows where an exception came from and its type. Its message could quote a conversation."""

    def formatMessage(self, record: logging.LogRecord) -> str:
        """Django names the address that failed, and a one-time link still works afterwards."""
        match = getattr(getattr(record, "request", None), "resolver_match", None)
        if match and "token" in match.kwargs:
            record.message = record.message.replace(match.kwargs["token"], "…")
        return super().formatMessage(record)

    def formatException(self, ei: Any) -> str:
        kind, _, trace = ei
        return "".join(traceback.format_tb(trace)) + getattr(kind, "__qualname__", "")

"""Logs for long-running commands: JSON lines, or readable ones on a terminal."""

import json
import logging
import sys
from datetime import UTC, datetime

from application_connector.errors import ExplainedError
from application_connector.output import PrintableFormatter

# zap's names, since the Go manager's --zap-log-level must keep working.
_LEVELS = {
    "debug": logging.DEBUG,
    "info": logging.INFO,
    "warn": logging.WARNING,
    "error": logging.ERROR,
    "panic": logging.CRITICAL,
}


class _JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
        }
        if record.exc_info:
            entry["traceback"] = self.formatException(record.exc_info)
        return json.dumps(entry)


def configure_logs(level: str) -> None:
    is_verbosity = level.isdecimal() and int(level) > 0
    if not is_verbosity and level.lower() not in _LEVELS:
        raise ExplainedError(
            f"{level!r} is no log level; use one of {', '.join(_LEVELS)}, or a positive number."
        )
    threshold = logging.DEBUG if is_verbosity else _LEVELS[level.lower()]

    handler = logging.StreamHandler()
    readable = PrintableFormatter("%(asctime)s %(levelname)-7s %(message)s", "%H:%M:%S")
    handler.setFormatter(readable if sys.stderr.isatty() else _JsonFormatter())
    # Libraries log only warnings and errors, since their debug lines may quote whole objects.
    logging.basicConfig(level=max(threshold, logging.WARNING), handlers=[handler], force=True)
    logging.captureWarnings(True)
    logging.getLogger("application_connector").setLevel(threshold)

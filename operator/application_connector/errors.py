"""The error that is shown to users, and helpers for its message."""

import json
from datetime import datetime
from typing import Any


class ExplainedError(Exception):
    """Its text is one sentence with cause and remedy, fit for a terminal or a status as it is."""


def sentence(text: object) -> str:
    """The text with one full stop at its end, unless it is a question."""
    words = str(text).rstrip(". ")
    return words if words.endswith("?") else f"{words}."


def printable(text: str) -> str:
    """Replaces control characters with blanks, so that text from a cluster cannot send escape codes."""
    if text.isprintable():
        return text
    return "".join(character if character.isprintable() else " " for character in text)


def listing(items: list[str], most: int = 5) -> str:
    """`a, b and 3 more`"""
    shown = items if len(items) <= most else [*items[:most], f"{len(items) - most} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))


def when(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M} UTC"


_LONGEST_VALUE = 60


def shown(value: Any) -> str:
    """A user's value on one short line, with invisible characters spelt out."""
    text = json.dumps(value, default=str, skipkeys=True)
    return text if len(text) <= _LONGEST_VALUE else text[:_LONGEST_VALUE] + "..."

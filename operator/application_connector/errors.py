"""The one kind of error that reaches people."""

from datetime import datetime


class ExplainedError(Exception):
    """Its text is one sentence with cause and remedy, fit for a terminal or a status as it is."""


def sentence(text: object) -> str:
    """With one full stop at its end, unless it asks something."""
    words = str(text).rstrip(". ")
    return words if words.endswith("?") else f"{words}."


def printable(text: str) -> str:
    """With blanks for control characters, so that text from a cluster cannot send escape codes."""
    if text.isprintable():
        return text
    return "".join(character if character.isprintable() else " " for character in text)


def listing(items: list[str], most: int = 5) -> str:
    """`a, b and 3 more`"""
    shown = items if len(items) <= most else [*items[:most], f"{len(items) - most} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))


def when(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M} UTC"

"""The one kind of error that reaches people."""


class ExplainedError(Exception):
    """Its text is one sentence with cause and remedy, fit for a terminal or a status as it is."""


def sentence(text: object) -> str:
    """With one full stop at its end, unless it asks something."""
    words = str(text).rstrip(". ")
    return words if words.endswith("?") else f"{words}."

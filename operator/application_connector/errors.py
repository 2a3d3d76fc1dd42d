"""The one kind of error that reaches people."""


class ExplainedError(Exception):
    """Its text is one sentence with cause and remedy, fit for a terminal or a status as it is."""

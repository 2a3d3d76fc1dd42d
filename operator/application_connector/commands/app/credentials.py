"""Turns what people give into the values of the gateway's Secrets. No error quotes any of it."""

import json
import re

from application_connector.applications.routing import PARAMETER_KEYS
from application_connector.errors import ExplainedError

LONGEST_PASSWORD = 2**16
_CONTROL = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)


def decode(content: bytes, source: str) -> str:
    try:
        # JSON's rule tells UTF-8 from the UTF-16 of PowerShell, and drops a byte order mark.
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError:
        raise ExplainedError(f"{source} is not Unicode text; save it as UTF-8.") from None


def password_from(content: bytes, what: str) -> str:
    """Blanks may belong to a password, so only the end of the line goes."""
    if len(content) > LONGEST_PASSWORD:
        raise ExplainedError(f"Standard input is too long for a {what}; pipe in the {what} alone.")
    password = decode(content, f"The {what}").rstrip("\r\n")
    if not password:
        raise ExplainedError(f"The {what} is empty; pipe it in, or run this in a terminal to be asked.")
    if _CONTROL.search(password):
        raise ExplainedError(f"The {what} has several lines or a control character; give it alone.")
    return password


def parameters_from(documents: list[object], source: str) -> dict[str, str]:
    """Each key as JSON that maps a name to a list of values."""
    match documents:
        case [dict(given)] if any(given.values()) and given.keys() <= set(PARAMETER_KEYS):
            return {key: json.dumps(_lists(given.get(key) or {}, key, source)) for key in PARAMETER_KEYS}
    raise ExplainedError(
        f"Expected headers, queryParameters or both in {source}, and nothing else; "
        'write it like `headers: {X-Api-Key: "value"}`.'
    )


def _lists(given: object, key: str, source: str) -> dict[str, list[str]]:
    if not isinstance(given, dict):
        raise ExplainedError(
            f'In {source}, {key} is not a mapping; write it like `{key}: {{name: "value"}}`.'
        )
    lists = {name: value if isinstance(value, list) else [value] for name, value in given.items()}
    # By number, since a slip in the YAML makes a value part of the name.
    for number, (name, values) in enumerate(lists.items(), start=1):
        where = f"In {source}, entry {number} of {key}"
        if not name or (key == "headers" and not _HEADER_NAME.fullmatch(name)):
            raise ExplainedError(f"{where} has no valid name; use letters, digits and dashes.")
        if not values or not all(value and isinstance(value, str) for value in values):
            raise ExplainedError(f'{where} is empty or not text; put its value in quotes, such as "100".')
        if any(map(_CONTROL.search, values)):
            raise ExplainedError(f"{where} has several lines or a control character; write it on one line.")
    return lists

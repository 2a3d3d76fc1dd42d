"""Turns the file of --parameters into the values of a Secret. No error quotes any of it."""

import json
import re
from pathlib import Path

from application_connector.applications.routing import PARAMETER_KEYS
from application_connector.commands.shared.resource_file import decode
from application_connector.commands.shared.terminal import CONTROL_CHARACTER
from application_connector.errors import ExplainedError
from application_connector.kube.documents import UnreadableError, parse_documents
from application_connector.pki.files import MAX_BYTES

_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)


def read_parameters(path: Path) -> dict[str, str]:

    # Errors omit the path, since a user may have passed a secret value in its place.
    source = "the file of --parameters"
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise UnreadableError("it is larger than a Secret can be; pass a file with only the parameters")
        return parameters_from(parse_documents(decode(content)), source)
    except OSError as error:
        raise ExplainedError(f"Cannot read {source}: {error.strerror}; pass a YAML or JSON file.") from None
    except UnreadableError as error:
        raise ExplainedError(f"Cannot read {source}: {error}.") from None


def parameters_from(documents: list[object], source: str) -> dict[str, str]:
    """Each key as JSON that maps a name to a list of values."""
    match documents:
        case [dict(mapping)] if any(mapping.values()) and mapping.keys() <= set(PARAMETER_KEYS):
            return {key: json.dumps(_lists(mapping.get(key) or {}, key, source)) for key in PARAMETER_KEYS}
    raise ExplainedError(
        f"Expected headers, queryParameters or both in {source}, and nothing else; "
        'write it like `headers: {X-Api-Key: "value"}`.'
    )


def _lists(mapping: object, key: str, source: str) -> dict[str, list[str]]:
    if not isinstance(mapping, dict):
        raise ExplainedError(
            f'In {source}, {key} is not a mapping; write it like `{key}: {{name: "value"}}`.'
        )
    lists = {name: value if isinstance(value, list) else [value] for name, value in mapping.items()}
    # Errors give the entry's number, since a typo in the YAML can put a secret value into its name.
    for number, (name, values) in enumerate(lists.items(), start=1):
        where = f"In {source}, entry {number} of {key}"
        if not name or (key == "headers" and not _HEADER_NAME.fullmatch(name)):
            raise ExplainedError(f"{where} has no valid name; use letters, digits and dashes.")
        if not values or not all(value and isinstance(value, str) for value in values):
            raise ExplainedError(f'{where} is empty or not text; put its value in quotes, such as "100".')
        if any(map(CONTROL_CHARACTER.search, values)):
            raise ExplainedError(f"{where} has several lines or a control character; write it on one line.")
    return lists

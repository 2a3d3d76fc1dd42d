"""A policy's items, each with a key: `Setting/appGateway.logLevel`, `Application/erp`, `Secret/erp-oauth`."""

import hashlib
import json
from collections.abc import Iterator
from typing import Any

from application_connector.fleet.models import AssignmentSpec

SETTING, APPLICATION, SECRET = "Setting", "Application", "Secret"
MODULE = "Module"
"""Listed among a report's items while the module is in Error, to carry the cause."""
NEVER_SYNCED = ("domainName", "additionalDomains", "deletionPolicy", "suspend")


def items_of(content: AssignmentSpec) -> dict[str, Any]:
    """Each item with its value. A setting's is its path and its value; a Secret has none here."""
    settings = {f"{SETTING}/{'.'.join(path)}": [path, value] for path, value in _leaves(content.settings, [])}
    applications = {f"{APPLICATION}/{name}": spec for name, spec in content.applications.items()}
    return settings | applications | {f"{SECRET}/{name}": None for name in content.secrets}


def of_kind(kind: str, items: dict[str, Any]) -> dict[str, Any]:
    """The items of one kind, keyed by name alone."""
    return {key.partition("/")[2]: value for key, value in items.items() if key.startswith(f"{kind}/")}


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


def _leaves(block: dict[str, Any], parents: list[str]) -> Iterator[tuple[list[str], Any]]:
    """Each path in the settings with its value. A list counts as one value."""
    for key, value in block.items():
        if isinstance(value, dict):
            yield from _leaves(value, [*parents, key])
        elif value is not None:
            yield [*parents, key], value

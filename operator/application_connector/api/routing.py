"""How the gateway finds an Application's API from the path of a request."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

SERVICE_PORT = 8080
"""Its paths name the Application and the service."""
ENTRY_PORT = 8082
"""Its paths also name the entry."""

_LONGEST_NAME = 57
_SEPARATORS = re.compile("[^A-Za-z0-9]+")


def normalise(name: str) -> str:
    """A name as it appears in a path. The order of the steps is the gateway's, and shows in long names."""
    return _SEPARATORS.sub("-", name).lower().removesuffix("-")[:_LONGEST_NAME].removeprefix("-")


@dataclass(frozen=True)
class API:
    """An entry that the gateway can route to."""

    application: str
    service: dict[str, Any]
    entry: dict[str, Any]

    def path(self, port: int) -> str | None:
        """None if a name that the port needs has no letter or digit."""
        names = [self.service.get("displayName")] + ([self.entry.get("name")] if port == ENTRY_PORT else [])
        segments = [normalise(name or "") for name in names]
        return "/".join(["", self.application, *segments]) if all(segments) else None


def apis_of(application: dict[str, Any]) -> list[API]:
    return [
        API(application["metadata"]["name"], service, entry)
        for service in (application.get("spec") or {}).get("services") or []
        for entry in service.get("entries") or []
        if entry.get("type") == "API"
    ]


def routes(apis: Iterable[API], port: int) -> dict[str, list[API]]:
    """What each path matches on that port. The gateway answers 400 where that is more than one API."""
    matches = defaultdict(list)
    for api in apis:
        if path := api.path(port):
            matches[path].append(api)
    return dict(matches)

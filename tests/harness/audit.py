"""The operator's requests, as the API server logged them."""

import json
from dataclasses import dataclass, field
from urllib.parse import parse_qs, urlsplit

from application_connector.api import names

OPERATOR_USER = f"system:serviceaccount:{names.NAMESPACE}:{names.MANAGER}"
WRITE_VERBS = {"create", "update", "patch", "delete", "deletecollection"}


@dataclass(frozen=True)
class Request:
    verb: str
    resource: str
    """The plural, with the subresource if any: `deployments`, `applicationconnectors/status`."""
    namespace: str
    name: str
    code: int | None
    """None while the request is under way."""
    query: dict[str, str] = field(repr=False)
    entry: dict = field(repr=False)

    @property
    def is_write(self):
        return self.verb in WRITE_VERBS and "dryRun" not in self.query


class AuditLog:
    def __init__(self, path):
        self._path = path
        self._mark = 0

    def mark(self):
        self._mark = self._path.stat().st_size
        return self._mark

    def requests(self, since=None):
        with self._path.open("rb") as log:
            log.seek(self._mark if since is None else since)
            lines = [line for line in log if line.startswith(b'{"kind":"Event"') and line.endswith(b"}\n")]
        # A request's first entry is written before it takes effect, and later ones say more.
        latest = {}
        for entry in map(json.loads, lines):
            is_since_mark = entry["stage"] == "RequestReceived" or entry["auditID"] in latest
            if is_since_mark and entry["user"]["username"] == OPERATOR_USER:
                latest[entry["auditID"]] = entry
        return [_request(entry) for entry in latest.values()]


def _request(entry):
    target = entry.get("objectRef", {})
    return Request(
        verb=entry["verb"],
        resource="/".join(filter(None, [target.get("resource"), target.get("subresource")])),
        namespace=target.get("namespace", ""),
        name=target.get("name", ""),
        code=entry.get("responseStatus", {}).get("code"),
        query={key: values[0] for key, values in parse_qs(urlsplit(entry["requestURI"]).query).items()},
        entry=entry,
    )

"""Puts what the rules have found, and what they could not check, on the records that it concerns."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from application_connector.api.problems import Problem, Severity
from application_connector.applications.rules import SecretUse
from application_connector.kube.objects import Object

_SCOPE = re.compile(r"spec\.services\[\d+\](\.entries\[\d+\])?|\w*")


def with_problems(records: Iterable[Object], problems: Iterable[Problem]) -> Iterator[Object]:
    by_scope = defaultdict(list)
    for problem in problems:
        by_scope[_scope(problem.field)].append(problem)
    for record in records:
        if field := record.get("field"):
            # The Application's name matters to its events, and the rest of its spec to its APIs.
            scopes = [field, service_field(record), "spec" if record["schema"] == "api" else "metadata"]
        else:
            scopes = [scope for scope in by_scope if ".entries" not in scope]
        found = [problem for scope in scopes for problem in by_scope.get(scope, ())]
        serious = [each for each in found if each.severity != Severity.NOTE]
        yield record | {
            "problems": [each.message for each in serious],
            "reasons": [each.reason for each in serious],
            "notes": [each.message for each in found if each.severity == Severity.NOTE],
        }


def with_unchecked(records: Iterable[Object], secrets: Iterable[SecretUse]) -> Iterator[Object]:
    users = {_scope(use.field) for use in secrets}
    for record in records:
        has_secrets = record["field"] in users if "field" in record else bool(users)
        peer = "Target" if record["schema"] == "api" else "Clients"
        yield record | {"unchecked": ["Secrets", peer] if has_secrets else [peer]}


def service_field(record: Object) -> str:
    return str(record.get("field", "")).partition(".entries")[0]


def _scope(field: str) -> str:
    """The entry or service that the field is in, and otherwise `spec` or `metadata`."""
    return next(_SCOPE.finditer(field))[0]

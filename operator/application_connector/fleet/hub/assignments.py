"""Builds a cluster's ConnectorAssignment from a policy, with a record of each removal. No I/O."""

import json
import secrets
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property

from application_connector.errors import ExplainedError
from application_connector.fleet import names
from application_connector.fleet.items import digest, items_of
from application_connector.fleet.members import is_status_current
from application_connector.fleet.models import MAX_CONTENT_BYTES, AssignmentSpec, PolicySpec
from application_connector.kube.objects import Object, Ref, dig, timestamp

Assignments = dict[str, Object]
"""One policy's, by namespace."""

RELEASED = "released"
_TICK = timedelta(microseconds=1)
# Caps the removals queued for an offline cluster. The oldest stay, since it still has those items.
MAX_REMOVALS = 2000


@dataclass(frozen=True)
class PolicyRevision:
    """The part of a policy that clusters receive: not its selector, waves or `onRemoval`."""

    policy: str
    content: Object

    @classmethod
    def of(cls, policy: str, spec: PolicySpec) -> "PolicyRevision":
        content = {
            "priority": spec.priority,
            "settings": spec.settings,
            "applications": {each.name: each.spec for each in spec.applications},
            "secrets": sorted(spec.secrets),
        }
        if (size := len(json.dumps(content).encode())) > MAX_CONTENT_BYTES:
            raise ExplainedError(
                f"The policy holds {size // 1024 + 1} KiB, and the limit is {MAX_CONTENT_BYTES // 1024} KiB; "
                "split it into several. Clusters keep what they have."
            )
        return cls(policy, content)

    @cached_property
    def name(self) -> str:
        return digest(self.content)

    @cached_property
    def items(self) -> list[str]:
        return list(items_of(AssignmentSpec(revision=self.name, issued_at=datetime.min, **self.content)))  # noqa: DTZ901


def assign(revision: PolicyRevision, namespace: str, previous: Object | None, now: datetime) -> Object:
    earlier, new_id = dig(previous, "spec", "ids", default={}), secrets.token_hex(4)
    ids = {item: earlier.get(item, new_id) for item in revision.items}
    dropped = {item: id_ for item, id_ in earlier.items() if item not in ids}
    spec = revision.content | {"revision": revision.name, "ids": ids}
    spec |= _time_and_removals(previous, dropped, now)
    return names.ASSIGNMENT.named(revision.policy, namespace).new(spec=spec)


def release(previous: Object, on_removal: str, now: datetime) -> Object:
    dropped = dig(previous, "spec", "ids", default={}) if on_removal == "Delete" else {}
    spec = {"revision": RELEASED, "released": True} | _time_and_removals(previous, dropped, now)
    return Ref.of(previous).new(spec=spec)


def is_released(assignment: Object) -> bool:
    return dig(assignment, "spec", "released") is True


def _time_and_removals(previous: Object | None, dropped: dict[str, str], now: datetime) -> Object:
    pending = []
    if previous:
        if not is_status_current(previous):  # An offline cluster has not seen the earlier removals.
            pending = previous["spec"].get("removed", [])
        now = max(now, datetime.fromisoformat(previous["spec"]["issuedAt"]) + _TICK)
    removed = [*pending, *({"item": item, "id": id_} for item, id_ in dropped.items())]
    return {"issuedAt": timestamp(now, micro=True), "removed": removed[:MAX_REMOVALS]}

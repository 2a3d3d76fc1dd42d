"""The member clusters as the hub sees them. What they write into a status or Lease is untrusted. No I/O."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from application_connector.api.reasons import State
from application_connector.fleet import names
from application_connector.fleet.items import MODULE
from application_connector.fleet.models import ItemState
from application_connector.kube.objects import Object, dig

SILENT = "Silent"
_MODULE_STATES = (*State, "NotInstalled")
# An allowlist, so that a state from a later release counts as a failure.
_PASSING_STATES = (ItemState.APPLIED, ItemState.OVERRIDDEN, ItemState.SHADOWED)
_MAX_PROBLEM_LENGTH = 800
_CLOCK_SKEW = timedelta(minutes=1)


@dataclass(frozen=True)
class Member:
    name: str
    labels: dict[str, str]
    module_state: str | None = None
    heard_at: datetime | None = None
    """On the hub's clock, in whole seconds."""
    is_silent: bool = True

    @property
    def namespace(self) -> str:
        return names.cluster_namespace(self.name)

    @property
    def state(self) -> str:
        if self.is_silent:
            return SILENT
        return str(self.module_state) if self.module_state in _MODULE_STATES else "Unknown"


def members(clusters: list[Object], heartbeats: list[Object], now: datetime) -> list[Member]:
    leases = {lease["metadata"]["namespace"]: lease for lease in heartbeats}
    found = []
    for cluster in clusters:
        name = cluster["metadata"]["name"]
        lease = leases.get(names.cluster_namespace(name))
        heard_at = _last_renewal(lease, now) if lease and dig(lease, "spec", "renewTime") else None
        lease_duration = timedelta(seconds=dig(lease, "spec", "leaseDurationSeconds", default=0))
        is_silent = heard_at is None or now - heard_at > lease_duration
        labels, state = cluster["metadata"].get("labels", {}), dig(cluster, "status", "moduleState")
        found.append(Member(name, labels, state, heard_at, is_silent))
    return sorted(found, key=lambda member: member.name)


def is_status_current(assignment: Object) -> bool:
    """Whether status.observedGeneration has caught up with the spec."""
    return bool(dig(assignment, "status", "observedGeneration") == assignment["metadata"]["generation"])


def failure_of(assignment: Object) -> str | None:
    for item in filter(is_failure, dig(assignment, "status", "items", default=[])):
        what = "the module is in Error" if item["item"] == MODULE else f"{item['item']} is {item['state']}"
        return shorten(f"{what}: {item.get('reason', '').rstrip('.')}")
    return None


def notable_items(items: list[Object]) -> list[Object]:
    """The first failure, the first Overridden and the first Shadowed item. The hub decides on no others."""
    first: dict[str, Object] = {}
    for item in items:
        if item["state"] != ItemState.APPLIED:
            first.setdefault("failure" if is_failure(item) else item["state"], item)
    return list(first.values())


def is_failure(item: Object) -> bool:
    return item["state"] not in _PASSING_STATES


def shorten(text: str) -> str:
    """A policy's status must stay small enough to store, or its rollout could not go on."""
    return text if len(text) <= _MAX_PROBLEM_LENGTH else f"{text[: _MAX_PROBLEM_LENGTH - 3]}..."


def _last_renewal(lease: Object, now: datetime) -> datetime | None:
    # The API server sets the times in managedFields, so the cluster's own clock does not matter.
    times = []
    for each in lease["metadata"].get("managedFields", []):
        if dig(each, "fieldsV1", "f:spec", "f:renewTime") is not None:
            with suppress(ValueError):
                times.append(datetime.fromisoformat(each.get("time") or ""))
    # A client can forge them, and a time in the future would pass every soak.
    return max((time for time in times if time <= now + _CLOCK_SKEW), default=None)

"""The clusters as the hub sees them. No I/O."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from application_connector.api.reasons import State
from application_connector.fleet import names
from application_connector.fleet.models import ItemState
from application_connector.kube.objects import Object, dig

SILENT = "Silent"
_GRAVE = (ItemState.BLOCKED, ItemState.FAILED)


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
        return SILENT if self.is_silent else self.module_state or "Unknown"


def members(clusters: list[Object], heartbeats: list[Object], now: datetime) -> list[Member]:
    leases = {lease["metadata"]["namespace"]: lease for lease in heartbeats}
    found = []
    for cluster in clusters:
        name = cluster["metadata"]["name"]
        lease = leases.get(names.cluster_namespace(name))
        heard_at = _last_write(lease) if lease and dig(lease, "spec", "renewTime") else None
        patience = timedelta(seconds=dig(lease, "spec", "leaseDurationSeconds", default=0))
        is_silent = heard_at is None or now > heard_at + patience
        labels, state = cluster["metadata"].get("labels", {}), dig(cluster, "status", "moduleState")
        found.append(Member(name, labels, state, heard_at, is_silent))
    return sorted(found, key=lambda member: member.name)


def is_answered(assignment: Object) -> bool:
    """Whether its status is about its present spec."""
    return bool(dig(assignment, "status", "observedGeneration") == assignment["metadata"]["generation"])


def failure_of(assignment: Object) -> str | None:
    for item in dig(assignment, "status", "items", default=[]):
        if item["state"] in _GRAVE:
            return f"{item['item']} is {item['state']}: {item.get('reason', '').rstrip('.')}"
    is_broken = dig(assignment, "status", "moduleState") == State.ERROR
    return "the module is in Error" if is_broken else None


def _last_write(lease: Object) -> datetime | None:
    # The API server stamps these, so a cluster's own clock counts for nothing.
    entries = lease["metadata"].get("managedFields", [])
    times = [
        each["time"]
        for each in entries
        if "time" in each and dig(each, "fieldsV1", "f:spec", "f:renewTime") is not None
    ]
    return datetime.fromisoformat(max(times)) if times else None

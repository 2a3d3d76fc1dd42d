"""The whole fleet at one moment, for `fleet status`. Its JSON is these models."""

from collections import defaultdict
from contextlib import suppress
from datetime import datetime

from pydantic import ValidationError

from application_connector.api.model import Model
from application_connector.fleet import names
from application_connector.fleet.hub.waves import SelectedCluster
from application_connector.fleet.members import SILENT, Member, members
from application_connector.fleet.models import Counts, ItemState, PolicySpec, RolloutState
from application_connector.fleet.setup.installing import require_hub
from application_connector.kube import kinds
from application_connector.kube.client import Client, Objects
from application_connector.kube.objects import Object, Ref, dig, pick

PENDING = "Pending"
_NOT_SEEN = "The hub controller has not acted on this generation; if that lasts, look at its pod."


class ClusterRow(Model):
    name: str
    state: str
    version: str | None
    heard_at: datetime | None
    labels: dict[str, str]


class WaveRow(Model):
    wave: int
    clusters: list[str]
    waiting_for: list[str]


class PolicyRow(Model):
    name: str
    state: str
    description: str
    revision: str | None
    clusters: Counts
    waves: list[WaveRow]
    problems: list[str]


class ItemRow(Model):
    cluster: str
    policy: str
    item: str
    state: str
    reason: str | None = None


class Overview(Model):
    time: datetime
    clusters: list[ClusterRow]
    policies: list[PolicyRow]
    overrides: list[ItemRow]
    """Every item that is not Applied."""

    @property
    def needs_attention(self) -> bool:
        is_stuck = any(each.state in (RolloutState.HALTED, RolloutState.REFUSED) for each in self.policies)
        complete = (each for each in self.policies if each.state == RolloutState.COMPLETE)
        has_broken = any(each.clusters.failed for each in complete)
        return is_stuck or has_broken or any(each.state == SILENT for each in self.clusters)


async def read_overview(hub: Client) -> Overview:
    await require_hub(hub)
    policies, clusters = await hub.list(names.POLICY, names.HUB_NAMESPACE), await hub.list(names.CLUSTER)
    assignments = [
        each | {"spec": {"revision": each["spec"]["revision"]}}  # The full specs would not fit in RAM.
        async for page in hub.pages(names.ASSIGNMENT, size=100)
        for each in page["items"]
    ]
    now = await hub.server_time()
    heartbeats = await hub.list(kinds.LEASE, fields=f"metadata.name={names.HEARTBEAT}")
    return overview(policies, clusters, assignments, heartbeats, now)


def overview(
    policies: Objects, clusters: Objects, assignments: Objects, heartbeats: Objects, now: datetime
) -> Overview:
    fleet = members(clusters, heartbeats, now)
    versions = {Ref.of(each).name: dig(each, "status", "version") for each in clusters}
    assigned: dict[str, dict[str, Object]] = defaultdict(dict)
    for each in assignments:
        assigned[Ref.of(each).namespace][Ref.of(each).name] = each
    return Overview(
        time=now,
        clusters=[
            ClusterRow(
                name=m.name, state=m.state, version=versions[m.name], heard_at=m.heard_at, labels=m.labels
            )
            for m in fleet
        ],
        policies=[_policy_row(policy, fleet, assigned) for policy in policies],
        overrides=[
            ItemRow(cluster=member.name, policy=policy, **pick(item, "item", "state", "reason"))
            for member in fleet
            for policy, assignment in assigned[member.namespace].items()
            for item in dig(assignment, "status", "items", default=[])
            if item["state"] != ItemState.APPLIED
        ],
    )


def _policy_row(policy: Object, fleet: list[Member], assigned: dict[str, dict[str, Object]]) -> PolicyRow:
    name, status = Ref.of(policy).name, policy.get("status", {})
    if status.get("observedGeneration") != policy["metadata"]["generation"]:
        status = {"state": PENDING, "description": _NOT_SEEN}
    waves: dict[int, list[SelectedCluster]] = {}
    with suppress(ValidationError):  # The status of an invalid policy explains it.
        spec = PolicySpec.model_validate(policy["spec"])
        if spec.cluster_selector and "revision" in status:
            waves = {number: [] for number in range(1, len(spec.rollout.waves) + 1)}
            for member in (each for each in fleet if spec.cluster_selector.matches(each.labels)):
                assignment = assigned[member.namespace].get(name)
                target = SelectedCluster.of(member, spec.rollout, assignment, status["revision"])
                waves.setdefault(target.wave, []).append(target)
    return PolicyRow(
        name=name,
        state=status["state"],
        description=status["description"],
        revision=status.get("revision"),
        clusters=status.get("clusters", {}),
        waves=[
            WaveRow(
                wave=number,
                clusters=[each.member.name for each in targets],
                waiting_for=[each.member.name for each in targets if not each.is_ready],
            )
            for number, targets in waves.items()
        ],
        problems=status.get("problems", []),
    )

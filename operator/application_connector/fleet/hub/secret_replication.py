"""Copies Secrets into a cluster's own namespace on the hub. New values ignore the waves, but not a pause."""

import time
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from application_connector.fleet import names
from application_connector.fleet.metrics import DOWN, FleetMetrics
from application_connector.fleet.rotation import dated_copy, is_same_value
from application_connector.kube import kinds
from application_connector.kube.client import Client
from application_connector.kube.objects import Object, Ref, by_name, dig, omit, selector

Sources = dict[str, Object | None]
"""The Secrets that a cluster's assignments name. None means: leave the existing copy as it is."""


@dataclass(frozen=True)
class HubSecrets:
    """The hub's Secrets as one pass sees them."""

    dated: dict[str, Object]
    existing: set[str]
    paused: dict[str, dict[str, Object]]
    """The assignments of each paused policy, by namespace."""
    failures: list[str]
    """The errors from writing the date annotations."""

    def sources(self, assignment: Object) -> Sources:
        namespace = assignment["metadata"]["namespace"]
        held = {name for each in self.paused.values() for name in secrets_in(each.get(namespace))}
        return {name: None if name in held else self.dated.get(name) for name in secrets_in(assignment)}

    def held_by_others(self, policy: Object, namespaces: Collection[str]) -> Iterator[str]:
        """Names the Secrets that another policy's pause holds back: policies share one copy in a cluster."""
        for other, assignments in omit(self.paused, Ref.of(policy).name).items():
            held = {name for each in namespaces for name in secrets_in(assignments.get(each))}
            for name in sorted(held.intersection(secrets_in(policy))):
                yield f"a new value of the Secret {name} waits while the policy {other} is paused"


def secrets_in(policy_or_assignment: Object | None) -> list[str]:
    return [*dig(policy_or_assignment, "spec", "secrets", default=[])]


class SecretReplicator:
    """The controller may not watch Secrets across the hub, so it rechecks the copies periodically."""

    def __init__(self, client: Client, metrics: FleetMetrics, recheck_seconds: float) -> None:
        self._client, self._metrics, self._recheck_seconds = client, metrics, recheck_seconds
        self._checked: dict[str, tuple[dict[str, str | None], float]] = {}

    def is_due(self, namespace: str, sources: Sources) -> bool:
        versions, checked_at = self._checked.get(namespace, (None, 0))
        is_old = bool(sources) and time.monotonic() - checked_at > self._recheck_seconds
        return versions != _versions(sources) or is_old

    async def add(self, namespace: str, sources: Sources) -> dict[str, Object]:
        """Creates or updates the copies, and returns them as they were before."""
        copies = by_name(await self._client.list(kinds.SECRET, namespace, labels=selector(names.SYNCED)))
        for name, source in sources.items():
            if source and not is_same_value(source, copies.get(name)):
                await self._client.apply(dated_copy(source, namespace, name, names.SYNCED))
                self._metrics.count(DOWN, "secret")
        return copies

    async def apply_all(self, namespace: str, sources: Sources) -> None:
        copies = await self.add(namespace, sources)
        for name in copies.keys() - sources.keys():
            await self._client.delete(Ref.of(copies[name]), uid=copies[name]["metadata"]["uid"])
            self._metrics.count(DOWN, "delete")
        self._checked[namespace] = _versions(sources), time.monotonic()

    def forget_all_but(self, namespaces: set[str]) -> None:
        self._checked = {key: value for key, value in self._checked.items() if key in namespaces}


def _versions(sources: Sources) -> dict[str, str | None]:
    return {name: dig(source, "metadata", "resourceVersion") for name, source in sources.items()}

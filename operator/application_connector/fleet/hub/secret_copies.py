"""Copies Secrets into a cluster's own namespace on the hub. New values ignore the waves."""

import time

from application_connector.fleet import names
from application_connector.fleet.metrics import DOWN, FleetMetrics
from application_connector.kube import kinds
from application_connector.kube.client import Client
from application_connector.kube.objects import Object, Ref, by_name, dig, selector

Sources = dict[str, Object | None]
"""The Secrets that a cluster's assignments name. None is one that the hub lacks, whose copy stays."""


class SecretCopies:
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
            if source is None:
                continue
            data, copy = source.get("data", {}), copies.get(name)
            if copy is None or copy.get("data", {}) != data:
                wanted = kinds.SECRET.named(name, namespace).new(names.SYNCED, type="Opaque", data=data)
                await self._client.apply(wanted)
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

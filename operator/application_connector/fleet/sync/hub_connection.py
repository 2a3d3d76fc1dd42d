"""The syncer's requests to the hub: it fetches assignments, and sends statuses and heartbeats."""

import math
import time
from contextlib import suppress

from application_connector.errors import ExplainedError
from application_connector.fleet import names
from application_connector.fleet.enrolment import Token, request_token
from application_connector.fleet.metrics import UP, FleetMetrics
from application_connector.fleet.models import AssignmentSpec, ClusterStatus
from application_connector.fleet.sync.reconciler import PassResult
from application_connector.fleet.sync.reporting import assignment_status, module_state
from application_connector.fleet.sync.store import Store
from application_connector.kube import kinds
from application_connector.kube.cache import Cache
from application_connector.kube.client import Client
from application_connector.kube.errors import ConflictError
from application_connector.kube.objects import Object, Ref, by_name, dig, selector, timestamp

_HEARTBEATS_UNTIL_SILENT = 3


class HubConnection:
    def __init__(self, cluster: str, uid: str, hub: Client, cache: Cache, metrics: FleetMetrics) -> None:
        self._cluster, self._cluster_uid = cluster, uid
        self._hub, self._cache, self._metrics = hub, cache, metrics
        self._heartbeat_at = -math.inf

    async def exchange(self, store: Store, last_pass: PassResult | None, heartbeat_seconds: float) -> float:
        """Returns the seconds to the next heartbeat. Reports nothing until a local pass has succeeded."""
        registered = await self._own_cluster()
        namespace = names.cluster_namespace(self._cluster)
        assignments = await self._cache.list(names.ASSIGNMENT, namespace)
        secrets = await self._cache.list(kinds.SECRET, namespace, labels=selector(names.SYNCED))
        offered = {Ref.of(each).name: AssignmentSpec.model_validate(each["spec"]) for each in assignments}
        await store.save_from_hub(offered, by_name(secrets))
        if last_pass is None:
            return heartbeat_seconds

        for assignment in assignments:
            stored = store.policies.get(Ref.of(assignment).name)
            if status := assignment_status(assignment, stored, last_pass, store.outdated_on_hub):
                await self._report(assignment, status.to_wire())
        version, state = dig(last_pass.resource, "status", "version"), module_state(last_pass.resource)
        own = ClusterStatus(version=version, module_state=state, cluster_uid=self._cluster_uid)
        await self._report(registered, own.to_wire())
        return await self._heartbeat(heartbeat_seconds)

    async def new_token(self) -> Token:
        await self._own_cluster()  # A cluster that has lost its name to another must not renew.
        return await request_token(self._hub, self._cluster)

    async def _own_cluster(self) -> Object:
        registered = await self._cache.get(names.CLUSTER.named(self._cluster))
        if registered is None:
            raise ExplainedError(
                f"The hub has no {names.CLUSTER.name} {self._cluster}; run `fleet join` again."
            )
        if dig(registered, "spec", "clusterUID") != self._cluster_uid:
            raise ExplainedError(
                f"On the hub, {self._cluster} is another cluster; join under a name of its own."
            )
        return registered

    async def _report(self, obj: Object, status: Object) -> None:
        if status != obj.get("status"):
            with suppress(ConflictError):  # The change triggers another exchange.
                await self._hub.replace(obj | {"status": status}, subresource="status")
                self._metrics.count(UP, "status")

    async def _heartbeat(self, heartbeat_seconds: float) -> float:
        if time.monotonic() >= self._heartbeat_at + heartbeat_seconds:
            spec = {
                "holderIdentity": self._cluster_uid,
                "renewTime": timestamp(micro=True),
                "leaseDurationSeconds": math.ceil(heartbeat_seconds * _HEARTBEATS_UNTIL_SILENT) + 1,
            }
            await self._hub.patch(names.heartbeat(self._cluster), {"spec": spec})
            self._metrics.count(UP, "heartbeat")
            self._heartbeat_at = time.monotonic()
        return self._heartbeat_at + heartbeat_seconds - time.monotonic()

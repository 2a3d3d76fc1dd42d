"""The syncer's two loops. They share only the Store, so a slow or unreachable hub delays no repair."""

import asyncio
import logging
from contextlib import AsyncExitStack
from datetime import UTC, datetime

from pydantic import PositiveFloat

from application_connector.errors import ExplainedError, sentence
from application_connector.fleet import names
from application_connector.fleet.enrolment import Enrolment, HubCredentials
from application_connector.fleet.metrics import UP, FleetMetrics, set_counts
from application_connector.fleet.sync.hub_connection import HubConnection
from application_connector.fleet.sync.reconciler import ClusterReconciler, PassResult, trim
from application_connector.fleet.sync.reporting import module_state
from application_connector.fleet.sync.store import Store
from application_connector.kube.cache import Cache
from application_connector.kube.client import Client
from application_connector.kube.errors import ConflictError
from application_connector.kube.objects import dig, timestamp
from application_connector.runtime.loop import Loop, Result
from application_connector.runtime.settings import Settings

logger = logging.getLogger(__name__)

_NOT_JOINED = "This cluster is in no fleet; run `fleet join`."


class FleetSettings(Settings):
    heartbeat_seconds: PositiveFloat = 20
    """How often a syncer renews its Lease on the hub. After three missed, its cluster counts as silent."""


class Syncer:
    def __init__(self, client: Client, settings: FleetSettings, metrics: FleetMetrics) -> None:
        self._client, self._settings, self._metrics = client, settings, metrics
        self._cluster_loop = Loop(settings.resync_seconds, settings.retry_seconds)
        retry_seconds = min(settings.retry_seconds, settings.heartbeat_seconds)
        self._hub_loop = Loop(settings.resync_seconds, retry_seconds)
        self.loops = (self._cluster_loop, self._hub_loop)

    async def run(self) -> None:
        """Starts from what is stored, since another leader may have been at work."""
        self._store = Store(self._client, self._cluster_loop.wake)
        self._last_pass: PassResult | None = None
        self._connected: tuple[Enrolment, HubCredentials, HubConnection] | None = None
        self._recorded_problem: str | None = None
        async with (
            Cache(self._client, self._cluster_loop.wake, trim, self._settings.watch_seconds) as self._cache,
            AsyncExitStack() as self._hub_resources,
            asyncio.TaskGroup() as loops,
        ):
            self._reconciler = ClusterReconciler(self._client, self._cache, self._store, self._metrics)
            loops.create_task(self._cluster_loop.run(self._reconcile))
            loops.create_task(self._hub_loop.run(self._exchange))

    async def _enrolment(self) -> Enrolment:
        secret = await self._cache.get(names.ENROLMENT)
        if secret is None:
            raise ExplainedError(_NOT_JOINED)
        await self._store.load()
        return Enrolment.from_secret(secret)

    async def _reconcile(self) -> Result:
        try:
            self._last_pass, result = await self._reconciler.run_pass(await self._enrolment())
        except ConflictError:
            return Result(needs_retry=True)
        except Exception:
            self._last_pass = None
            raise
        set_counts(self._metrics.clusters, {module_state(self._last_pass.resource): 1})
        await self._cache.drop_unused()
        self._hub_loop.wake()
        return result

    async def _exchange(self) -> Result:
        enrolment = await self._enrolment()
        try:
            connection = await self._connect(enrolment)
            try:
                interval = self._settings.heartbeat_seconds
                next_heartbeat_in = await connection.exchange(self._store, self._last_pass, interval)
            finally:  # A fault in the exchange must not let the token run out as well.
                if datetime.now(UTC) >= enrolment.token.renew_at:
                    await self._renew(connection, enrolment)
        except ExplainedError as error:
            await self._record_problem(sentence(error))
            return Result(needs_retry=True)
        await self._record_problem("")
        return Result(requeue_after=next_heartbeat_in)

    async def _connect(self, enrolment: Enrolment) -> HubConnection:
        """Reuses the connection until `fleet join` names another hub or cluster."""
        if self._connected and self._connected[0].model_copy(update={"token": enrolment.token}) == enrolment:
            self._connected[1].token = enrolment.token
            return self._connected[2]
        self._connected = None
        await self._hub_resources.aclose()
        uid = dig(await self._client.get(names.IDENTITY), "metadata", "uid")
        credentials, enter = HubCredentials(enrolment), self._hub_resources.enter_async_context
        hub = await enter(Client(credentials, names.FIELD_MANAGER, self._settings.request_seconds))
        hub.on_answer, hub.before_write = self._metrics.record_hub_answer, self._client.before_write
        cache = await enter(Cache(hub, self._hub_loop.wake, watch_seconds=self._settings.watch_seconds))
        connection = HubConnection(enrolment.cluster, uid, hub, cache, self._metrics)
        self._connected = enrolment, credentials, connection
        return connection

    async def _renew(self, connection: HubConnection, enrolment: Enrolment) -> None:
        token = await connection.new_token()
        stored = await self._client.get(names.ENROLMENT)
        # Unless `fleet join` or `fleet leave` has come in between.
        if stored and Enrolment.from_secret(stored) == enrolment:
            renewed = enrolment.model_copy(update={"token": token}).to_secret()
            await self._client.replace(stored | {"data": renewed["data"]})
            self._metrics.count(UP, "token")

    async def _record_problem(self, problem: str) -> None:
        """Stores the connection's state for `diagnose`, which does not reach the hub itself."""
        if problem == self._recorded_problem:
            return
        logger.log(logging.WARNING if problem else logging.INFO, problem or "In touch with the hub.")
        if dig(await self._client.get(names.LINK_STATE), "data", "problem") != problem:
            await self._client.apply(names.LINK_STATE.new(data={"problem": problem, "since": timestamp()}))
        self._recorded_problem = problem

"""The syncer's two loops. They share only the Store, so a hub that is slow or away holds up no repair."""

import asyncio
import logging
from contextlib import AsyncExitStack
from datetime import UTC, datetime

from pydantic import PositiveFloat

from application_connector.errors import ExplainedError, sentence
from application_connector.fleet import names
from application_connector.fleet.enrolment import Enrolment, HubCredentials, request_token
from application_connector.fleet.metrics import UP, FleetMetrics, set_counts
from application_connector.fleet.sync.link import Link
from application_connector.fleet.sync.local import Applied, Local, trim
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
    """How often a syncer shows a sign of life. After three missed, its cluster counts as silent."""


class Syncer:
    def __init__(self, client: Client, settings: FleetSettings, metrics: FleetMetrics) -> None:
        self._client, self._settings, self._metrics = client, settings, metrics
        self._local_loop = Loop(settings.resync_seconds, settings.retry_seconds)
        retry_seconds = min(settings.retry_seconds, settings.heartbeat_seconds)
        self._link_loop = Loop(settings.resync_seconds, retry_seconds)
        self.loops = (self._local_loop, self._link_loop)

    async def run(self) -> None:
        """Starts from what is stored, since another leader may have been at work."""
        self._store = Store(self._client)
        self._applied: Applied | None = None
        self._linked: tuple[Enrolment, HubCredentials, Link] | None = None
        self._told: str | None = None
        async with (
            Cache(self._client, self._local_loop.wake, trim, self._settings.watch_seconds) as self._cache,
            AsyncExitStack() as self._connection,
            asyncio.TaskGroup() as loops,
        ):
            self._local = Local(self._client, self._cache, self._store, self._metrics)
            loops.create_task(self._local_loop.run(self._repair))
            loops.create_task(self._link_loop.run(self._exchange))

    async def _enrolment(self) -> Enrolment:
        secret = await self._cache.get(names.ENROLMENT)
        if secret is None:
            raise ExplainedError(_NOT_JOINED)
        await self._store.load()
        return Enrolment.from_secret(secret)

    async def _repair(self) -> Result:
        try:
            self._applied, result = await self._local.run_pass(await self._enrolment())
        except ConflictError:
            return Result(needs_retry=True)
        except Exception:
            self._applied = None
            raise
        set_counts(self._metrics.clusters, {module_state(self._applied.resource): 1})
        await self._cache.drop_unused()
        self._link_loop.wake()
        return result

    async def _exchange(self) -> Result:
        enrolment = await self._enrolment()
        try:
            link = await self._link_for(enrolment)
            try:
                next_beat_in = await link.exchange(self._store, self._local_loop.wake, self._applied)
            finally:  # A fault in the exchange must not let the token run out as well.
                if datetime.now(UTC) >= enrolment.token.renew_at:
                    await self._renew(link, enrolment)
        except ExplainedError as error:
            await self._tell(sentence(error))
            return Result(needs_retry=True)
        await self._tell("")
        return Result(requeue_after=next_beat_in)

    async def _link_for(self, enrolment: Enrolment) -> Link:
        """The same one until `fleet join` names another hub or cluster."""
        if self._linked and self._linked[0].model_copy(update={"token": enrolment.token}) == enrolment:
            self._linked[1].token = enrolment.token
            return self._linked[2]
        self._linked = None
        await self._connection.aclose()
        uid = dig(await self._client.get(names.IDENTITY), "metadata", "uid")
        credentials, enter = HubCredentials(enrolment), self._connection.enter_async_context
        hub = await enter(Client(credentials, names.FIELD_MANAGER, self._settings.request_seconds))
        hub.on_answer, hub.before_write = self._metrics.record_hub_answer, self._client.before_write
        cache = await enter(Cache(hub, self._link_loop.wake, watch_seconds=self._settings.watch_seconds))
        link = Link(hub, cache, enrolment.cluster, uid, self._metrics, self._settings.heartbeat_seconds)
        self._linked = enrolment, credentials, link
        return link

    async def _renew(self, link: Link, enrolment: Enrolment) -> None:
        await link.own_cluster()
        token = await request_token(link.hub, enrolment.cluster)
        stored = await self._client.get(names.ENROLMENT)
        # Unless `fleet join` or `fleet leave` has come in between.
        if stored and Enrolment.from_secret(stored) == enrolment:
            renewed = enrolment.model_copy(update={"token": token}).to_secret()
            await self._client.replace(stored | {"data": renewed["data"]})
            self._metrics.count(UP, "token")

    async def _tell(self, problem: str) -> None:
        """Stores the link's state for `diagnose`, which does not reach the hub itself."""
        if problem == self._told:
            return
        logger.log(logging.WARNING if problem else logging.INFO, problem or "In touch with the hub.")
        if dig(await self._client.get(names.LINK_STATE), "data", "problem") != problem:
            await self._client.apply(names.LINK_STATE.new(data={"problem": problem, "since": timestamp()}))
        self._told = problem

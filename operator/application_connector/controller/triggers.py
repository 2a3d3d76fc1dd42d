"""kopf delivers the events of ApplicationConnectors. They only wake the worker."""

import asyncio
import itertools
import logging
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import aiohttp
import kopf

from application_connector.api import names
from application_connector.engine.fields import paths
from application_connector.kube.client import Client
from application_connector.kube.errors import KubeError, NotFoundError, UnreachableError
from application_connector.kube.objects import Object
from application_connector.kube.watch import watch_deadline
from application_connector.runtime.settings import Settings

logger = logging.getLogger(__name__)

_RETRY_SECONDS = 2
_STOP_SECONDS = 2
_OUR_API = f"/apis/{names.GROUP}/{names.VERSION}"


def is_own_status_write(before: Object, after: Object) -> bool:
    """Whether all that happened between two versions of a resource is that we wrote its status."""
    if _without_status(before) != _without_status(after):
        return False
    old, new = _status_managers(before), _status_managers(after)
    if not (ours := new.get(names.FIELD_MANAGER)):
        return False
    if old == new:
        # Times are whole seconds, so the last writer has written again within the same one.
        return bool(ours["time"] == max(entry["time"] for entry in new.values()))
    # Another's write can take fields from our entry, but never adds one or changes its time.
    was = old.get(names.FIELD_MANAGER)
    return not was or ours["time"] != was["time"] or bool(paths(ours["fieldsV1"]) - paths(was["fieldsV1"]))


def _without_status(resource: Object) -> Object:
    metadata = resource["metadata"] | {"resourceVersion": None, "managedFields": None}
    return resource | {"metadata": metadata, "status": None}


def _status_managers(resource: Object) -> dict[str, Object]:
    entries = resource["metadata"].get("managedFields", [])
    return {each["manager"]: {"time": ""} | each for each in entries if each.get("subresource") == "status"}


class Triggers:
    """Runs kopf, and starts it again whenever it ends, as it does on most errors.

    kopf cancels every task of its event loop when it ends, so it gets a thread and a loop of its own.
    `client` and its credentials belong to that loop: share them with nothing else.
    """

    def __init__(self, client: Client, settings: Settings, wake: Callable[[], None]) -> None:
        self._client, self._settings = client, settings
        self._wake = partial(asyncio.get_running_loop().call_soon_threadsafe, wake)
        self._last_seen: dict[str, Object] = {}
        """By UID."""
        self.heard_at = time.monotonic()
        """When the server last opened the watch, or gave a reason why it cannot."""

    @contextmanager
    def running(self) -> Iterator[None]:
        # kopf would warn of its thread at each start, and log tracebacks at each end. We log one line.
        logging.getLogger("kopf").setLevel(logging.CRITICAL)
        stop: Future[None] = Future()
        # A daemon, so that a kopf that hangs cannot keep the process from exiting.
        thread = threading.Thread(target=asyncio.run, args=[self._run_until(stop)], name="kopf", daemon=True)
        thread.start()
        try:
            yield
        finally:
            stop.set_result(None)
            thread.join(_STOP_SECONDS)

    async def _run_until(self, stop: Future[None]) -> None:
        async with self._client:
            task = asyncio.create_task(self._keep_kopf_running())
            await asyncio.wrap_future(stop)
            task.cancel()
            await asyncio.wait([task])

    async def _keep_kopf_running(self) -> None:
        while True:
            try:
                await self._wait_for_crd()
                await self._run_kopf()
            except Exception as error:
                logger.warning(
                    "Restarting the watch on %s: %s: %s", names.PLURAL, type(error).__name__, error
                )
            await asyncio.sleep(_RETRY_SECONDS)

    async def _wait_for_crd(self) -> None:
        """kopf looks for it only once, at its start."""
        has_warned = False
        while True:
            with suppress(KubeError):  # The worker's passes report these.
                if await self._is_crd_served():
                    return
                if not has_warned:
                    logger.warning("Waiting for the CRD %s.%s; apply it.", names.PLURAL, names.GROUP)
                    has_warned = True
            self.heard_at = time.monotonic()
            await asyncio.sleep(_RETRY_SECONDS)

    async def _is_crd_served(self) -> bool:
        try:
            served = await self._client.request("GET", _OUR_API)
        except NotFoundError:
            return False
        return any(resource["name"] == names.PLURAL for resource in served.get("resources", []))

    async def _run_kopf(self) -> None:

        registry = kopf.OperatorRegistry()

        @kopf.on.login(registry=registry)
        async def login(**_: Any) -> kopf.AiohttpSession:
            return kopf.AiohttpSession(server=self._client.credentials.server, aiohttp_session=session)

        @kopf.on.event(names.GROUP, names.VERSION, names.PLURAL, registry=registry)
        async def on_event(event: kopf.RawEvent, **_: Any) -> None:
            resource: Object = dict(event["object"])
            uid = resource["metadata"]["uid"]
            before = self._last_seen.pop(uid, None)
            if event["type"] != "DELETED":
                self._last_seen[uid] = resource
            # A pass for our own status write would cut the back-off short whenever the message changes.
            if not (event["type"] == "MODIFIED" and before and is_own_status_write(before, resource)):
                self._wake()

        async with self._client.new_session(self._check_response) as session:
            await kopf.operator(
                registry=registry,
                settings=self._tuned(kopf.OperatorSettings()),
                standalone=True,
                clusterwide=True,
            )

    def _tuned(self, settings: kopf.OperatorSettings) -> kopf.OperatorSettings:
        settings.posting.enabled = False
        # Otherwise kopf would watch every CRD and namespace of the cluster.
        settings.scanning.disabled = True
        settings.watching.server_timeout = self._settings.watch_seconds
        settings.watching.client_timeout = watch_deadline(self._settings.watch_seconds)
        settings.networking.request_timeout = self._settings.request_seconds
        settings.networking.connect_timeout = self._settings.request_seconds
        settings.networking.error_backoffs = itertools.repeat(_RETRY_SECONDS)
        # Otherwise kopf would kill the process some time after it has ended.
        settings.process.ultimate_exiting_timeout = None
        return settings

    async def _check_response(
        self, request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
    ) -> aiohttp.ClientResponse:
        """A failed request ends kopf, so that it lists again.

        Left to itself it would retry from the same resourceVersion, which a restored etcd may never reach.
        """
        try:
            response = await send(request)
        except (aiohttp.ClientError, TimeoutError) as error:
            raise UnreachableError(str(error) or "timed out") from error
        if "watch" in request.url.query or not response.ok:
            self.heard_at = time.monotonic()
        elif request.url.name == names.PLURAL:
            # A new list gives no event for what was deleted since the last one.
            self._last_seen.clear()
            self._wake()
        if response.status != 429:  # kopf honours Retry-After.
            response.raise_for_status()
        return response

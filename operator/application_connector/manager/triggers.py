"""kopf runs the process and delivers the events of ApplicationConnectors. Handlers only wake the worker."""

import asyncio
import itertools
import json
import logging
import time
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from typing import Any, cast

import aiohttp
import kopf

from application_connector.api import names
from application_connector.kube.client import Client
from application_connector.kube.errors import KubeError, NotFoundError
from application_connector.kube.watch import lines
from application_connector.runtime.settings import Settings

logger = logging.getLogger(__name__)

_RETRY_SECONDS = 2
_RELIST_SECONDS = 1
_LEAST_EXIT_SECONDS = 8  # Within the pod's grace period of 10.
_OUR_API = f"/apis/{names.GROUP}/{names.VERSION}"
_LIST_AGAIN = b'{"type": "ERROR", "object": {"code": 410}}\n'


class Triggers:
    def __init__(self, client: Client, settings: Settings, wake: Callable[[], None]) -> None:
        self._client, self._settings, self._wake = client, settings, wake
        self.heard_at = time.monotonic()
        """When the server last answered kopf, even if with a refusal."""

    async def run(self, stop: asyncio.Event, on_exit: Callable[[], Any]) -> None:
        """Until SIGTERM, SIGINT or `stop`. kopf cancels every task at its end, so `on_exit` comes first."""
        registry = kopf.OperatorRegistry()

        @kopf.on.login(registry=registry)
        async def login(**_: Any) -> kopf.AiohttpSession:
            await self._until_our_kind_is_served()
            session = self._client.new_session(self._outlast_faults)
            return kopf.AiohttpSession(server=self._client.credentials.server, aiohttp_session=session)

        @kopf.on.event(names.GROUP, names.VERSION, names.PLURAL, registry=registry)
        async def wake(**_: Any) -> None:
            self._wake()

        @kopf.on.cleanup(registry=registry)
        async def clean_up(**_: Any) -> None:
            await on_exit()

        await kopf.operator(
            registry=registry,
            settings=self._kopf_settings(),
            standalone=True,
            clusterwide=True,
            stop_flag=stop,
        )

    def _kopf_settings(self) -> kopf.OperatorSettings:
        settings = kopf.OperatorSettings()
        settings.posting.enabled = False
        # Otherwise kopf would watch every CRD and namespace of the cluster.
        settings.scanning.disabled = True
        settings.watching.server_timeout = self._settings.watch_seconds
        settings.watching.client_timeout = self._settings.watch_seconds * 1.2 + 1
        settings.networking.request_timeout = settings.networking.connect_timeout = (
            self._settings.request_seconds
        )
        settings.networking.error_backoffs = itertools.repeat(_RETRY_SECONDS)
        settings.process.ultimate_exiting_timeout = _LEAST_EXIT_SECONDS
        return settings

    async def _until_our_kind_is_served(self) -> None:
        """kopf looks for it only once."""
        has_warned = False
        while True:
            with suppress(KubeError):  # The worker's passes tell of these.
                if await self._is_our_kind_served():
                    return
                if not has_warned:
                    logger.warning("Waiting for the CRD %s.%s; apply it.", names.PLURAL, names.GROUP)
                    has_warned = True
            self.heard_at = time.monotonic()
            await asyncio.sleep(_RETRY_SECONDS)

    async def _is_our_kind_served(self) -> bool:
        try:
            served = await self._client.request("GET", _OUR_API)
        except NotFoundError:
            return False
        return any(resource["name"] == names.PLURAL for resource in served.get("resources", []))

    async def _outlast_faults(
        self, request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
    ) -> aiohttp.ClientResponse:
        """kopf exits on most errors, but outlasts a broken connection and a 410. So all become those."""
        try:
            response = await send(request)
        except KubeError as error:
            raise aiohttp.ClientConnectionError(str(error)) from error
        self.heard_at = time.monotonic()
        is_ours = request.url.path.endswith(f"/{names.PLURAL}")
        if response.status == 429:
            return response  # kopf honours Retry-After.
        if "watch" in request.url.query:
            # Also if it was refused: asked again from the same version, it might be so for ever.
            response.content = cast(Any, _Events(response.content, was_refused=response.status != 200))
            response.status = 200
        elif response.status >= 300 and (is_ours or response.status != 404):
            response.close()
            raise aiohttp.ClientConnectionError(f"HTTP status {response.status}")
        elif is_ours:
            self._wake()  # A new listing tells of nothing that was deleted since the last one.
        return response


class _Events:
    """The body of kopf's watch, in which an error, a silence or anything else but an event reads as a 410."""

    def __init__(self, stream: aiohttp.StreamReader, *, was_refused: bool) -> None:
        self._stream, self._was_refused = stream, was_refused

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    async def iter_chunked(self, _size: int) -> AsyncIterator[bytes]:
        with suppress(aiohttp.ClientError, TimeoutError, ValueError, LookupError, TypeError):
            async for line in lines(self._stream):
                if json.loads(line)["type"] == "ERROR":
                    break
                yield line + b"\n"
            else:
                if not self._was_refused:
                    return
        await asyncio.sleep(_RELIST_SECONDS)
        yield _LIST_AGAIN

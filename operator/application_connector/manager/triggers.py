"""kopf runs the process and delivers the events of ApplicationConnectors. Handlers only wake the worker."""

import asyncio
import itertools
import time
from collections.abc import Callable
from typing import Any

import aiohttp
import kopf

from application_connector.api import names
from application_connector.kube.client import Client
from application_connector.kube.errors import KubeError
from application_connector.manager.settings import Settings

_RETRY_SECONDS = 2
_LEAST_EXIT_SECONDS = 8  # Within the pod's grace period of 10.
_OUR_API = f"/apis/{names.GROUP}/{names.VERSION}"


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
        """kopf looks for it only once. The worker's passes say why it is not there."""
        while True:
            try:
                served = await self._client.request("GET", _OUR_API)
                if any(resource["name"] == names.PLURAL for resource in served["resources"]):
                    return
            except KubeError:
                pass
            self.heard_at = time.monotonic()
            await asyncio.sleep(_RETRY_SECONDS)

    async def _outlast_faults(
        self, request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
    ) -> aiohttp.ClientResponse:
        """kopf exits on a 401 or 404, but retries a broken connection for ever. So they become one."""
        try:
            response = await send(request)
        except KubeError as error:
            raise aiohttp.ClientConnectionError(str(error)) from error
        self.heard_at = time.monotonic()
        is_ours = request.url.path.endswith(f"/{names.PLURAL}")
        if response.status == 401 or (response.status == 404 and is_ours):
            response.close()
            raise aiohttp.ClientConnectionError(f"HTTP status {response.status}")
        if is_ours and "watch" not in request.url.query:
            self._wake()  # A new listing tells of nothing that was deleted since the last one.
        return response

"""A stand-in for Kyma's connectivity validator, whose pods cannot run here. It has the real one's flaws."""

import re
import socket
from collections.abc import Callable, Mapping

from aiohttp import web

from application_connector.kube.cache import Cache
from application_connector.kube.client import Client
from application_connector.kube.credentials import Credentials
from application_connector.kube.objects import Object, dig, is_terminating
from application_connector.module import refs
from application_connector.sandbox import stand_in_publisher
from application_connector.sandbox.simulator import Simulator
from application_connector.sandbox.stand_in_publisher import PublishedEvent
from application_connector.sandbox.workspace import LOOPBACK

_HEADER = "X-Forwarded-Client-Cert"
_EVENT_PATHS = ("v1/events", "v2/events", "events")


def refusal(path: str, header: str, applications: Mapping[str, Object]) -> tuple[int, str] | None:
    """The status and the error, if any. Raises IndexError for a subject on which the real one panics."""
    name, _, rest = path.removeprefix("/").partition("/")
    if not header:
        return 500, f"{_HEADER} header not found"
    if name not in applications or is_terminating(applications[name]):
        return 404, f"application data for name {name} is not found in the cache"
    allowed = dig(applications[name], "spec", "compassMetadata", "authentication", "clientIds") or [name]
    if not any(_common_name(each) in allowed for each in re.findall('Subject="(.*?)"', header) if each):
        return 403, "no valid subject found"
    if not rest.startswith(_EVENT_PATHS):
        return 404, "could not determine destination host"
    return None


def _common_name(subject: str) -> str:
    # With no unescaping, and the last CN wins.
    parts = [each.split("=") for each in subject.split(",")]
    return {part[0]: part[1] for part in parts}.get("CN", "")


class StandInValidator(Simulator):
    name = "stand-in-validator"

    def __init__(self, on_event: Callable[[PublishedEvent], None]) -> None:
        super().__init__()
        self._on_event = on_event
        self._applications: dict[str, Object] = {}
        self._socket = socket.create_server((LOOPBACK, 0))
        self.port: int = self._socket.getsockname()[1]

    async def run(self, credentials: Credentials) -> None:
        runner = web.ServerRunner(web.Server(self._answer, access_log=None), shutdown_timeout=1)
        await runner.setup()
        try:
            await web.SockSite(runner, self._socket).start()
            await super().run(credentials)
        finally:
            await runner.cleanup()

    async def step(self, client: Client, cache: Cache) -> None:
        self._applications = {each["metadata"]["name"]: each for each in await cache.list(refs.APPLICATION)}

    async def _answer(self, request: web.BaseRequest) -> web.Response:
        try:
            refused = refusal(request.path, request.headers.get(_HEADER, ""), self._applications)
        except IndexError:
            request.protocol.force_close()
            return web.Response(status=500)  # Never sent.
        if refused:
            status, error = refused
            response = web.json_response({"code": status, "error": error}, status=status)
        else:
            response = await stand_in_publisher.answer(request, self._on_event)
        response.headers["X-Sandbox"] = self.name
        return response

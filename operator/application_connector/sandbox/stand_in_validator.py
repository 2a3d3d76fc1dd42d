"""Stand-ins for Kyma's connectivity validator and the event publisher behind it, whose pods cannot run here.

The validator has the real one's flaws. The publisher has the real one's status codes, and delivers nothing.
"""

import json
import re
import socket
import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime

from aiohttp import web

from application_connector.kube.cache import Cache
from application_connector.kube.client import Client
from application_connector.kube.credentials import Credentials
from application_connector.kube.objects import Object, by_name, dig, is_terminating
from application_connector.module import refs
from application_connector.sandbox.simulator import Simulator
from application_connector.sandbox.workspace import LOOPBACK

_MAX_BYTES = 65536
_HEADER = "X-Forwarded-Client-Cert"
_EVENT_PATHS = ("v1/events", "v2/events", "events")


@dataclass(frozen=True)
class PublishedEvent:
    application: str
    type: str
    id: str
    data: object


async def _publish(request: web.BaseRequest, on_event: Callable[[PublishedEvent], None]) -> web.Response:
    application, _, path = request.path.removeprefix("/").partition("/")
    is_legacy = path.startswith("v1/")
    if path == "v1/events/subscribed":
        return web.json_response({"eventsInfo": []}) if request.method == "GET" else web.Response(status=405)
    if is_legacy and path != "v1/events":
        return web.Response(status=404, text="404 page not found\n")
    if request.method != "POST":
        return web.Response(status=405)
    body = await request.read()
    if len(body) > _MAX_BYTES:
        return web.Response(status=413 if is_legacy else 400, text="request body too large")
    try:
        event = _legacy_event(application, body) if is_legacy else _cloud_event(application, request, body)
        if "" in event.type.split("."):
            raise ValueError("the type has an empty segment")
    except ValueError as error:
        return web.Response(status=400, text=str(error))
    on_event(event)
    return web.json_response({"event-id": event.id}) if is_legacy else web.Response(status=204)


def _cloud_event(application: str, request: web.BaseRequest, body: bytes) -> PublishedEvent:
    if request.content_type == "application/cloudevents+json":
        fields = _json_object(body)
    else:
        fields = {key: request.headers.get(f"ce-{key}") for key in ("specversion", "type", "source", "id")}
        fields["data"] = body.decode(errors="replace")
    version, type_, _, id_ = _texts(fields, "specversion", "type", "source", "id")
    if version not in ("0.3", "1.0"):
        raise ValueError("specversion is unknown")
    return PublishedEvent(application, type_, id_, fields.get("data"))


def _legacy_event(application: str, body: bytes) -> PublishedEvent:
    fields = _json_object(body)
    type_, version, time = _texts(fields, "event-type", "event-type-version", "event-time")
    if not version.isalnum() or datetime.fromisoformat(time).tzinfo is None:
        raise ValueError("event-type-version or event-time is malformed")
    if fields.get("data") in (None, ""):
        raise ValueError("data is missing")
    id_ = uuid.UUID(str(fields.get("event-id") or uuid.uuid4()))
    return PublishedEvent(application, f"{type_}.{version}", str(id_), fields["data"])


def _json_object(body: bytes) -> Object:
    if not isinstance(fields := json.loads(body), dict):
        raise ValueError("the body is not a JSON object")
    return fields


def _texts(fields: Mapping[str, object], *keys: str) -> list[str]:
    for key in keys:
        if not (fields.get(key) and isinstance(fields[key], str)):
            raise ValueError(f"{key} is missing")
    return [str(fields[key]) for key in keys]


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
        self._applications = by_name(await cache.list(refs.APPLICATION))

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
            response = await _publish(request, self._on_event)
        response.headers["X-Sandbox"] = self.name
        return response

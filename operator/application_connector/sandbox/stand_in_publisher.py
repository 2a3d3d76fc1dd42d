"""A stand-in for Kyma's event publisher. It has the real one's status codes, and delivers nothing."""

import json
import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime

from aiohttp import web

from application_connector.kube.objects import Object

_MAX_BYTES = 65536


@dataclass(frozen=True)
class PublishedEvent:
    application: str
    type: str
    id: str
    data: object


async def answer(request: web.BaseRequest, on_event: Callable[[PublishedEvent], None]) -> web.Response:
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

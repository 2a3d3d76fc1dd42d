"""Kubernetes Events."""

import asyncio
import logging
from collections.abc import Sequence
from dataclasses import dataclass

from application_connector.kube import kinds
from application_connector.kube.client import Client
from application_connector.kube.errors import KubeError
from application_connector.kube.objects import Object, Ref, timestamp

logger = logging.getLogger(__name__)
_LONGEST_MESSAGE = 1024


@dataclass(frozen=True)
class Event:
    reason: str
    message: str
    is_warning: bool = False


async def send_events(client: Client, resource: Object, events: Sequence[Event]) -> None:
    """Logs each too. An Event that cannot be stored is no reason to fail a pass."""
    for event in events:
        logger.log(logging.WARNING if event.is_warning else logging.INFO, event.message)
    try:
        await asyncio.gather(
            *(client.create(_event(resource, event, client.field_manager)) for event in events)
        )
    except KubeError as error:
        logger.warning("Cannot record an Event: %s", error)


def _event(resource: Object, event: Event, component: str) -> Object:
    ref, now = Ref.of(resource), timestamp()
    return {
        "apiVersion": kinds.EVENT.api_version,
        "kind": kinds.EVENT.name,
        "metadata": {"generateName": f"{ref.name}-", "namespace": ref.namespace or "default"},
        "involvedObject": {
            "apiVersion": ref.kind.api_version,
            "kind": ref.kind.name,
            "namespace": ref.namespace,
            "name": ref.name,
            "uid": resource["metadata"]["uid"],
        },
        "type": "Warning" if event.is_warning else "Normal",
        "reason": event.reason,
        "message": event.message[:_LONGEST_MESSAGE],
        "source": {"component": component},
        "firstTimestamp": now,
        "lastTimestamp": now,
        "count": 1,
    }

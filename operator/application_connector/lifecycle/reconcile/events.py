"""The Events of a pass: changed conditions, repairs, and what else it had to say."""

import asyncio
import logging
from datetime import datetime

from application_connector.api import names
from application_connector.api.reasons import State
from application_connector.api.status import Status
from application_connector.engine.changeset import Action, ChangeSetEntry
from application_connector.engine.fields import describe, outermost
from application_connector.kube import kinds
from application_connector.kube.client import Client
from application_connector.kube.errors import KubeError
from application_connector.kube.objects import Object, Ref
from application_connector.lifecycle.conditions import listing
from application_connector.lifecycle.reconcile.report import Event, Report

logger = logging.getLogger(__name__)

_LONGEST_MESSAGE = 1024


def changed_conditions(before: Status, after: Status, report: Report) -> list[Event]:
    earlier = {each.type: (each.status, each.reason) for each in before.conditions or []}
    states: dict[str, str] = {type_: finding.state for type_, finding in report.conditions.items()}
    return [
        Event(
            each.reason,
            f"{each.type} is {each.status}: {each.message}",
            is_warning=states.get(each.type, after.state if each.status == "False" else State.READY)
            in (State.ERROR, State.WARNING),
        )
        for each in after.conditions or []
        if earlier.get(each.type) != (each.status, each.reason)
    ]


def repairs(entries: list[ChangeSetEntry]) -> list[Event]:
    events = []
    for entry in entries:
        if entry.action == Action.REPLACING:
            events.append(Event("Recreated", f"Recreating {entry.ref}, because {entry.detail}.", True))
        if entry.is_repair:
            events.append(Event("DriftRepaired", _describe_repair(entry), is_warning=True))
    return events


async def send_events(client: Client, resource: Object, events: list[Event], now: datetime) -> None:
    """Logs each too. An Event that cannot be stored is no reason to fail a pass."""
    for event in events:
        logger.log(logging.WARNING if event.is_warning else logging.INFO, event.message)
    try:
        await asyncio.gather(*(client.create(_event(resource, event, now)) for event in events))
    except KubeError as error:
        logger.warning("Cannot record an Event: %s", error)


def _describe_repair(entry: ChangeSetEntry) -> str:
    change = entry.change
    if change is None or change.live is None:
        return f"Restored {entry.ref}, which was deleted."
    who = listing(list(change.editors)) if change.editors else "someone who left no field manager"
    removed = (
        f", and removed {listing([describe(path) for path in outermost(change.added)])}"
        if change.added
        else ""
    )
    return f"Restored {entry.ref} after an edit by {who}{removed}; change the {names.KIND} instead."


def _event(resource: Object, event: Event, now: datetime) -> Object:
    ref, timestamp = Ref.of(resource), f"{now:%Y-%m-%dT%H:%M:%SZ}"
    return {
        "apiVersion": kinds.EVENT.api_version,
        "kind": kinds.EVENT.name,
        "metadata": {"generateName": f"{ref.name}-", "namespace": ref.namespace},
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
        "source": {"component": names.FIELD_MANAGER},
        "firstTimestamp": timestamp,
        "lastTimestamp": timestamp,
        "count": 1,
    }

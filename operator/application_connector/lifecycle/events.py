"""The Events of a pass: changed conditions, repairs, and what else it had to say."""

import asyncio
import logging
from datetime import datetime

from application_connector.api import names
from application_connector.api.reasons import State
from application_connector.api.status import Status
from application_connector.engine.apply import Action, Outcome
from application_connector.engine.fields import describe, outermost
from application_connector.kube import kinds
from application_connector.kube.client import Client
from application_connector.kube.errors import KubeError
from application_connector.kube.objects import Object, Ref
from application_connector.lifecycle.findings import listing
from application_connector.lifecycle.report import Notice, Report

logger = logging.getLogger(__name__)

_LONGEST_MESSAGE = 1024


def changed_conditions(before: Status, after: Status, report: Report) -> list[Notice]:
    earlier = {each.type: (each.status, each.reason) for each in before.conditions or []}
    states: dict[str, str] = {type_: finding.state for type_, finding in report.findings.items()}
    return [
        Notice(
            each.reason,
            f"{each.type} is {each.status}: {each.message}",
            is_warning=states.get(each.type, after.state if each.status == "False" else State.READY)
            in (State.ERROR, State.WARNING),
        )
        for each in after.conditions or []
        if earlier.get(each.type) != (each.status, each.reason)
    ]


def repairs(outcomes: list[Outcome]) -> list[Notice]:
    notices = []
    for outcome in outcomes:
        if outcome.action == Action.REPLACING:
            notices.append(Notice("Recreated", f"Recreating {outcome.ref}, because {outcome.detail}.", True))
        if outcome.is_repair:
            notices.append(Notice("DriftRepaired", _describe_repair(outcome), is_warning=True))
    return notices


async def send_events(client: Client, resource: Object, notices: list[Notice], now: datetime) -> None:
    """Logs each too. An Event that cannot be stored is no reason to fail a pass."""
    for notice in notices:
        logger.log(logging.WARNING if notice.is_warning else logging.INFO, notice.message)
    try:
        await asyncio.gather(*(client.create(_event(resource, notice, now)) for notice in notices))
    except KubeError as error:
        logger.warning("Cannot record an Event: %s", error)


def _describe_repair(outcome: Outcome) -> str:
    change = outcome.change
    if change is None or change.live is None:
        return f"Restored {outcome.ref}, which was deleted."
    who = listing(list(change.editors)) if change.editors else "someone who left no field manager"
    removed = (
        f", and removed {listing([describe(path) for path in outermost(change.added)])}"
        if change.added
        else ""
    )
    return f"Restored {outcome.ref} after an edit by {who}{removed}; change the {names.KIND} instead."


def _event(resource: Object, notice: Notice, now: datetime) -> Object:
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
        "type": "Warning" if notice.is_warning else "Normal",
        "reason": notice.reason,
        "message": notice.message[:_LONGEST_MESSAGE],
        "source": {"component": names.FIELD_MANAGER},
        "firstTimestamp": timestamp,
        "lastTimestamp": timestamp,
        "count": 1,
    }

"""Which ApplicationClients somebody has to replace. No I/O."""

from datetime import datetime

from application_connector.api.clients import ClientState
from application_connector.module.trust.clients import EXPIRING, JudgedClient


def due_for_renewal(clients: list[JudgedClient]) -> set[str]:
    """The names of those that expire soon, or have expired with no newer Active client in their place."""
    starts = [(each, each.certificate.validity.not_before) for each in clients if each.certificate]
    newest: dict[str, datetime] = {
        each.obj["spec"]["application"]: start
        for each, start in sorted(starts, key=lambda pair: pair[1])
        if each.state == ClientState.ACTIVE
    }
    return {
        each.obj["metadata"]["name"]
        for each, start in starts
        if each.message == EXPIRING
        or (each.state == ClientState.EXPIRED and newest.get(each.obj["spec"]["application"], start) <= start)
    }

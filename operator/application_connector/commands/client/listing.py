"""The report of `client list`. No I/O."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Self

from rich.console import RenderableType

from application_connector.api.clients import ClientState
from application_connector.api.durations import whole_seconds
from application_connector.errors import ExplainedError
from application_connector.kube.objects import Object, dig, timestamp
from application_connector.pki.trust import read_client
from application_connector.screen import table


@dataclass(frozen=True)
class ListedClient:
    name: str
    application: str
    state: str
    message: str
    not_after: datetime | None
    fingerprint: str | None
    is_revoked: bool

    @classmethod
    def of(cls, obj: Object, now: datetime) -> Self:
        """Uses the status, corrected where a stopped operator has left it out of date."""
        spec, is_revoked = obj["spec"], bool(obj["spec"].get("revoked"))
        found = read_client(spec["application"], spec["certificate"], spec["issuer"])
        state = dig(obj, "status", "state", default=ClientState.PENDING)
        message = dig(obj, "status", "message", default="The operator has not reported on it yet.")
        if is_revoked and state != ClientState.REVOKED:
            message = "It is marked as revoked, but the operator has not acted on that yet."
        elif found and found.validity.not_after <= now and state == ClientState.ACTIVE:
            state, message = ClientState.EXPIRED, "It has expired, which the operator has not reported yet."
        not_after, fingerprint = (found.validity.not_after, found.fingerprint) if found else (None, None)
        name = obj["metadata"]["name"]
        return cls(name, spec["application"], state, message, not_after, fingerprint, is_revoked)

    def expires_by(self, moment: datetime) -> bool:
        """One that has expired counts until it is revoked or deleted, so that a check stays red."""
        is_meant_to_work = not self.is_revoked and self.state != ClientState.INVALID
        return is_meant_to_work and self.not_after is not None and self.not_after <= moment

    def to_json(self) -> Object:
        return {
            "name": self.name,
            "application": self.application,
            "state": self.state,
            "revoked": self.is_revoked,
            "notAfter": timestamp(self.not_after) if self.not_after else None,
            "fingerprint": self.fingerprint,
            "message": self.message,
        }


def parse_span(text: str) -> timedelta:
    """Go's durations have no days, so those may come first: 30d, 12h or 1d12h."""
    days = re.match("([0-9]{1,4})d", text)
    try:
        seconds = whole_seconds((text[days.end() :] or "0") if days else text)
    except ValueError:
        raise ExplainedError(f"{text[:64]!r} is not a time span; pass one such as 30d or 12h.") from None
    return timedelta(days=int(days[1]) if days else 0, seconds=seconds)


def clients_table(clients: Iterable[ListedClient]) -> RenderableType:
    rows = (
        (c.name, c.application, c.state, f"{c.not_after:%Y-%m-%d}" if c.not_after else "", c.message)
        for c in clients
    )
    return table(
        ("NAME", "APPLICATION", "STATE", "EXPIRES", "MESSAGE"), rows, wrap=("APPLICATION", "MESSAGE")
    )

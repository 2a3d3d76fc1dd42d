"""The Secret that `fleet join` writes: the hub's address, the cluster's token, and what the hub may set."""

import base64
from datetime import UTC, datetime, timedelta
from typing import Self

from pydantic import Field, ValidationError

from application_connector.api.model import Model
from application_connector.errors import ExplainedError
from application_connector.fleet import names
from application_connector.kube.client import Client
from application_connector.kube.objects import Object
from application_connector.kube.rest_config import Headers
from application_connector.kube.tls import client_context

_KEY = "enrolment.json"
# The hub may be down for this long before a cluster has to join again.
TOKEN_LIFETIME = timedelta(days=30)
_RENEWALS_IN_A_LIFETIME = 30


class Token(Model):
    value: str = Field(repr=False)
    renew_at: datetime
    expires_at: datetime


class Enrolment(Model):
    format_version: int = Field(default=1, le=1)
    cluster: str
    server: str
    server_name: str | None = None
    certificate_authority: str | None = None
    """PEM. None trusts the system's."""
    token: Token
    allowed: list[str] = Field(default=[])
    """Paths of the spec that the hub may set, besides those allowed by default."""

    def to_secret(self) -> Object:
        text = self.model_dump_json(by_alias=True, exclude_none=True)
        return names.ENROLMENT.new(type="Opaque", data={_KEY: base64.b64encode(text.encode()).decode()})

    @classmethod
    def from_secret(cls, secret: Object) -> Self:
        try:
            return cls.model_validate_json(base64.b64decode(secret["data"][_KEY]))
        except (KeyError, ValidationError):
            # Not chained, since the error quotes the token.
            raise ExplainedError(
                f"{names.ENROLMENT} is damaged or from a later release; run `fleet join` again."
            ) from None


class HubCredentials:
    """The credentials with which a syncer's Client reaches the hub."""

    proxy: str | None = None
    request_headers: Headers = ()

    def __init__(self, enrolment: Enrolment) -> None:
        self.server, self.server_name, self.token = enrolment.server, enrolment.server_name, enrolment.token
        trusted = enrolment.certificate_authority
        self.tls = client_context(None if trusted is None else trusted.encode())

    async def authorization(self, *, refused: str | None = None) -> str:
        return f"Bearer {self.token.value}"


async def request_token(hub: Client, cluster: str, lifetime: timedelta = TOKEN_LIFETIME) -> Token:
    request = {"apiVersion": "authentication.k8s.io/v1", "kind": "TokenRequest"}
    body = request | {"spec": {"expirationSeconds": int(lifetime.total_seconds())}}
    granted = await hub.request("POST", f"{names.syncer_account(cluster).path}/token", body=body)
    # The hub may grant less than was asked, and its clock is not ours.
    now, life = datetime.now(UTC), timedelta(seconds=granted["spec"]["expirationSeconds"])
    return Token(
        value=granted["status"]["token"], renew_at=now + life / _RENEWALS_IN_A_LIFETIME, expires_at=now + life
    )

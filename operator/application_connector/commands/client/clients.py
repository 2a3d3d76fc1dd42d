"""Finds ApplicationClients, waits for their status, and revokes them."""

import asyncio
import time
from collections.abc import Collection

from application_connector.api.clients import ClientState
from application_connector.api.identifiers import OBJECT_NAME
from application_connector.commands.shared.resource import requiring_crd
from application_connector.errors import ExplainedError, listing
from application_connector.kube.client import Client
from application_connector.kube.errors import KubeError
from application_connector.kube.objects import Object, Ref, dig
from application_connector.module import refs

SEE_DIAGNOSE = "`application-connector diagnose` tells why"
# Not the operator's, which treats the fields of that manager as its own.
FIELD_MANAGER = "application-connector-client"
_POLL_SECONDS = 0.1


def check_name(name: str) -> str:
    if not OBJECT_NAME.holds(name):
        raise ExplainedError(f"{name[:80]!r} is not a name; use lower-case letters, digits, dashes and dots.")
    return name


async def list_clients(client: Client, application: str | None) -> list[Object]:
    with requiring_crd(client, refs.APPLICATION_CLIENT):
        found = await client.list(refs.APPLICATION_CLIENT)
    return [each for each in found if application in (None, each["spec"]["application"])]


async def wait_for(client: Client, ref: Ref, states: Collection[str], deadline: float) -> Object | None:
    """The client once it is in one of these states, or else as it is at the deadline. None if it is gone."""
    while True:
        live = await client.get(ref)
        if live is None or dig(live, "status", "state") in states or time.monotonic() >= deadline:
            return live
        await asyncio.sleep(_POLL_SECONDS)


async def select(client: Client, name: str | None, application: str | None) -> list[Object]:
    """Ignores the Application, so that a client can be revoked whoever owns it, or after its deletion."""
    if name is None:
        found, missing = await list_clients(client, application), f"{application} has no ApplicationClient"
    else:
        ref = refs.APPLICATION_CLIENT.named(name)
        found, missing = list(filter(None, [await client.get(ref)])), f"{ref} does not exist"
    if not found:
        raise ExplainedError(f"{missing}; `application-connector client list` shows those that exist.")
    return found


def as_revoked(live: Object) -> Object:
    return Ref.of(live).new(spec=live["spec"] | {"revoked": True})


async def revoke_clients(client: Client, clients: list[Object], seconds: int) -> None:
    """Returns once each one's status says Revoked."""
    refused: dict[str, KubeError] = {}
    for ref in map(Ref.of, clients):
        try:
            await client.patch(ref, {"spec": {"revoked": True}})
        except KubeError as error:  # One refusal must not keep the others trusted.
            refused[ref.name] = error
    if refused:
        others = " (the others are marked as revoked)" if len(refused) < len(clients) else ""
        raise ExplainedError(f"Cannot revoke {listing([*refused])}{others}: {next(iter(refused.values()))}")

    deadline, unconfirmed = time.monotonic() + seconds, []
    for ref in map(Ref.of, clients):
        live = await wait_for(client, ref, [ClientState.REVOKED], deadline)
        if dig(live, "status", "state") != ClientState.REVOKED:
            unconfirmed.append(ref.name)
    if unconfirmed:
        raise ExplainedError(
            f"The revocation of {listing(unconfirmed)} is stored, but the operator has not confirmed it "
            f"within {seconds} s, so the system may still get in; {SEE_DIAGNOSE}."
        )

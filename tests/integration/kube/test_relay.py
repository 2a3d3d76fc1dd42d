"""The relay does to requests what the fault tests rely on."""

import asyncio

import pytest

from application_connector.kube import kinds
from application_connector.kube.client import Client
from application_connector.kube.credentials import Credentials
from application_connector.kube.errors import ApiError, UnreachableError
from tests.harness.relay import Relay

NOTE = kinds.CONFIG_MAP.named("note", "default")


async def test_the_relay_passes_on_breaks_and_holds_requests(cluster):
    with Relay(cluster) as relay:
        kubeconfig = cluster.plane.write_kubeconfig("relayed", cluster.plane.admin_token, relay.url)
        async with Client(Credentials(kubeconfig)) as client:
            seen = []
            relay.after_write(lambda write: seen.append((write.status, NOTE in cluster, written.done())))
            await (written := asyncio.create_task(client.apply(NOTE.new())))
            assert seen == [(201, True, False)]

            with relay.drop(), pytest.raises(UnreachableError):
                await client.delete(NOTE)
            with relay.stall(), pytest.raises(TimeoutError):
                await asyncio.wait_for(client.delete(NOTE), 0.2)
            with relay.answer(503), pytest.raises(ApiError, match="refused by the relay"):
                await client.delete(NOTE)
            assert await client.get(NOTE)

            async with client.open("GET", NOTE.kind.path("default"), {"watch": "true"}) as stream:
                assert b'"ADDED"' in await stream.content.readline()
                assert len(relay.expire_watches()) == 1
                assert b'"code": 410' in await stream.read()

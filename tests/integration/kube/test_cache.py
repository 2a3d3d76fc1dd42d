import asyncio

import pytest

from application_connector.kube import kinds
from application_connector.kube.cache import Cache
from application_connector.kube.errors import ApiError
from application_connector.kube.watch import Scope, Watch
from application_connector.sandbox import stand_ins
from tests.harness.waiting import TIMEOUT, eventually

NOTE = kinds.CONFIG_MAP.named("note", "default")


async def until(check):
    await asyncio.to_thread(eventually, check)


async def test_reads_are_watched_until_nothing_needs_them(cluster, relay, client):
    changes = []
    async with Cache(client, lambda: changes.append(1)) as cache:
        assert await cache.get(NOTE) is None
        changes.clear()
        cluster.apply(NOTE.new(data={"large": "x" * 900_000}))
        await until(lambda: changes)
        assert len((await cache.get(NOTE))["data"]["large"]) == 900_000
        assert [request.query["fieldSelector"] for request in relay.requests] == ["metadata.name=note"] * 2

        relay.silence_watches()
        await client.patch(NOTE, {"data": {"large": "ours"}})
        assert (await cache.get(NOTE))["data"] == {"large": "ours"}

        await cache.drop_unused()
        assert cache.watches
        await cache.drop_unused()
        assert not cache.watches
        assert await cache.list(stand_ins.GATEWAY) == []


@pytest.mark.parametrize("fault", ["410", "500", "silence"])
async def test_a_deletion_in_a_gap_is_noticed(cluster, relay, client, fault):
    cluster.apply(NOTE.new())
    changes = []
    seconds = 1 if fault == "silence" else 600
    async with Cache(client, lambda: changes.append(1), watch_seconds=seconds) as cache:
        assert await cache.get(NOTE)
        await until(lambda: relay.silence_watches())
        changes.clear()
        cluster.delete(NOTE)
        if fault != "silence":
            assert relay.expire_watches(code=int(fault))
        await until(lambda: changes)
        assert await cache.get(NOTE) is None


@pytest.mark.parametrize("status", [403, 410])
async def test_a_refused_watch_is_an_error_until_it_is_allowed(cluster, relay, client, status):
    cluster.apply(NOTE.new())
    async with Cache(client, lambda: None) as cache, asyncio.timeout(TIMEOUT / 3):
        with relay.answer(status, lambda request: request.is_watch), pytest.raises(ApiError):
            await cache.get(NOTE)
        assert await cache.get(NOTE)


async def test_a_refusal_that_follows_a_410_is_news(relay, client):
    changes = []
    async with Cache(client, lambda: changes.append(1)) as cache:
        await cache.get(NOTE)
        await until(lambda: relay.watches())
        changes.clear()
        relay.answer(403)
        relay.expire_watches()
        await until(lambda: changes)


async def test_a_broken_watch_ends_even_if_cancelled_as_a_reader_hurries_it(relay, client):
    relay.answer(403)
    watch = Watch(client, Scope(NOTE.kind, NOTE.namespace), lambda: None)
    for turns in range(4):
        running = asyncio.create_task(watch.run())
        with pytest.raises(ApiError):
            await watch.current()
        reader = asyncio.create_task(watch.current())
        for _ in range(turns):
            await asyncio.sleep(0)
        running.cancel()
        await asyncio.wait([running], timeout=5)
        reader.cancel()
        has_ended = running.done()
        running.cancel()
        assert has_ended

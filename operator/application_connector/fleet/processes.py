"""`fleet hub` and `fleet sync` as processes. Each finds all that it needs in its own cluster."""

from collections.abc import Iterable

from application_connector.fleet import names
from application_connector.fleet.hub.controller import Controller, trim
from application_connector.fleet.metrics import FleetMetrics
from application_connector.fleet.sync.syncer import FleetSettings, Syncer
from application_connector.kube.cache import Cache
from application_connector.runtime.loop import Loop
from application_connector.runtime.process import Daemon, Flags


async def run_hub(flags: Flags) -> None:
    settings, metrics = FleetSettings.from_environment(), FleetMetrics()
    daemon = Daemon(flags, settings, names.FIELD_MANAGER)
    client, heartbeat_client = daemon.client, daemon.new_client()
    client.on_answer = heartbeat_client.on_answer = metrics.record_hub_answer
    loop = Loop(settings.resync_seconds, min(settings.retry_seconds, 5))

    async def work() -> None:
        async with (
            heartbeat_client,
            Cache(client, loop.wake, trim, settings.watch_seconds) as cache,
            Cache(heartbeat_client, lambda: None, watch_seconds=settings.watch_seconds) as heartbeats,
        ):
            await loop.run(Controller(client, cache, heartbeats, metrics, settings.resync_seconds).run_pass)

    async with daemon.serving(metrics.registry, lambda: _oldest_pass([loop])):
        await daemon.run(work, names.HUB_LEASE)


async def run_syncer(flags: Flags) -> None:
    settings, metrics = FleetSettings.from_environment(), FleetMetrics()
    daemon = Daemon(flags, settings, names.FIELD_MANAGER)
    syncer = Syncer(daemon.client, settings, metrics)
    async with daemon.serving(metrics.registry, lambda: _oldest_pass(syncer.loops)):
        await daemon.run(syncer.run, names.SYNC_LEASE)


def _oldest_pass(loops: Iterable[Loop]) -> dict[str, float]:
    started = [loop.busy_since for loop in loops if loop.busy_since is not None]
    return {"A running pass": min(started)} if started else {}

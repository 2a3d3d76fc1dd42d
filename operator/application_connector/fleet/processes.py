"""`fleet hub` and `fleet sync` as processes. Each finds all that it needs in its own cluster."""

from collections.abc import Callable, Coroutine, Iterable
from dataclasses import dataclass

from application_connector.fleet import names
from application_connector.fleet.hub.controller import Controller, trim
from application_connector.fleet.metrics import FleetMetrics
from application_connector.fleet.settings import FleetSettings
from application_connector.fleet.sync.syncer import Syncer
from application_connector.kube.cache import Cache
from application_connector.kube.client import Client
from application_connector.kube.credentials import Credentials
from application_connector.kube.lease import Lease
from application_connector.kube.objects import Ref
from application_connector.runtime.liveness import Liveness
from application_connector.runtime.loop import Loop
from application_connector.runtime.serving import serve_probes_and_metrics
from application_connector.runtime.signals import until_terminated


@dataclass(frozen=True)
class Options:
    credentials: Credentials
    leader_elect: bool
    probe_address: str
    metrics_address: str


async def run_hub(options: Options) -> None:
    settings, metrics = FleetSettings.from_environment(), FleetMetrics()
    client, listener = (_client(options, settings) for _ in range(2))
    client.on_answer = listener.on_answer = metrics.record_hub_answer
    loop = Loop(settings.resync_seconds, min(settings.retry_seconds, 5))

    async def work() -> None:
        async with (
            listener,
            Cache(client, loop.wake, trim, settings.watch_seconds) as cache,
            Cache(listener, lambda: None, watch_seconds=settings.watch_seconds) as beats,
        ):
            await loop.run(Controller(client, cache, beats, metrics, settings.resync_seconds).run_pass)

    await _run(options, settings, metrics, client, names.HUB_LEASE, work, [loop])


async def run_syncer(options: Options) -> None:
    settings, metrics = FleetSettings.from_environment(), FleetMetrics()
    client = _client(options, settings)
    syncer = Syncer(client, settings, metrics)
    await _run(options, settings, metrics, client, names.SYNC_LEASE, syncer.run, syncer.loops)


async def _run(
    options: Options,
    settings: FleetSettings,
    metrics: FleetMetrics,
    client: Client,
    lease_ref: Ref,
    work: Callable[[], Coroutine[None, None, None]],
    loops: Iterable[Loop],
) -> None:
    def waits() -> dict[str, float]:
        started = [loop.busy_since for loop in loops if loop.busy_since is not None]
        return {"A running pass": min(started)} if started else {}

    unfenced = _client(options, settings)
    liveness = Liveness(unfenced, waits, settings.stuck_seconds)
    probes = serve_probes_and_metrics(
        options.probe_address, options.metrics_address, metrics.registry, liveness.problem
    )
    lease = Lease(unfenced, lease_ref, settings.lease_seconds)
    if options.leader_elect:
        client.before_write = lease.require
    async with client, unfenced, probes:
        await until_terminated(lease.lead(work) if options.leader_elect else work())


def _client(options: Options, settings: FleetSettings) -> Client:
    return Client(options.credentials, names.FIELD_MANAGER, settings.request_seconds)

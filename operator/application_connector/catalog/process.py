"""`catalog serve` as a process. It has no leader, and calls nothing but the API server."""

import logging
import time

from aiohttp import web
from aiohttp.typedefs import Handler
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from application_connector.catalog.follower import Follower
from application_connector.catalog.web import Routes
from application_connector.kube.client import Client
from application_connector.kube.credentials import Credentials
from application_connector.runtime.liveness import Liveness
from application_connector.runtime.serving import listening, serve_probes_and_metrics
from application_connector.runtime.settings import Settings
from application_connector.runtime.signals import until_terminated

logger = logging.getLogger(__name__)

_PREFIX = "application_connector_catalog_"


async def serve(credentials: Credentials, address: str, probe_address: str, metrics_address: str) -> None:
    settings, registry = Settings.from_environment(), CollectorRegistry()
    async with Client(credentials, "application-connector-catalog", settings.request_seconds) as client:
        follower = Follower(client, settings.watch_seconds)
        app = _measured_app(registry, follower)
        Routes(lambda: follower.snapshot).add_to(app)

        def waits() -> dict[str, float]:
            return {"The watch on Applications": follower.watch.heard_at + settings.watch_seconds}

        async def is_loading() -> str | None:
            return None if follower.snapshot else "The Applications are not read yet."

        liveness = Liveness(client, waits, settings.stuck_seconds)
        probes = serve_probes_and_metrics(
            probe_address, metrics_address, registry, liveness.problem, is_loading
        )
        async with listening(app, address), probes:
            logger.info("Serving the catalog on %s", address)
            await until_terminated(follower.run())


def _measured_app(registry: CollectorRegistry, follower: Follower) -> web.Application:
    ProcessCollector(registry=registry)
    requests = Counter(
        f"{_PREFIX}requests_total", "Requests, by answer.", ("route", "code"), registry=registry
    )
    duration = Histogram(f"{_PREFIX}request_duration_seconds", "Until the answer is sent.", registry=registry)
    Gauge(f"{_PREFIX}applications", "Applications in the snapshot.", registry=registry).set_function(
        lambda: len(follower.snapshot.blocks) if follower.snapshot else 0
    )
    Gauge(f"{_PREFIX}current", "1 while the snapshot follows the cluster.", registry=registry).set_function(
        lambda: follower.snapshot is not None and follower.watch.error is None
    )

    @web.middleware
    async def measure(request: web.Request, handler: Handler) -> web.StreamResponse:
        route, status, started = request.match_info.route.resource, 500, time.monotonic()
        try:
            response = await handler(request)
            status = response.status
        except web.HTTPException as refusal:
            status = refusal.status
            raise
        finally:
            requests.labels(route.canonical if route else "other", status).inc()
            duration.observe(time.monotonic() - started)
        return response

    return web.Application(middlewares=[measure])

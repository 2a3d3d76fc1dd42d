"""Wires the operator together, and runs it until it is told to stop."""

import logging
import os

from application_connector import __version__, refs
from application_connector.api import names
from application_connector.kube import kinds
from application_connector.kube.cache import Cache
from application_connector.kube.client import Client
from application_connector.kube.credentials import Credentials
from application_connector.kube.lease import Lease
from application_connector.lifecycle.reconcile.reconciler import Reconciler
from application_connector.lifecycle.reconcile.trimming import trim
from application_connector.manager.metrics import Metrics
from application_connector.manager.triggers import Triggers
from application_connector.manager.worker import Worker
from application_connector.render.helm import Helm
from application_connector.render.images import default_images_from
from application_connector.render.renderer import Renderer
from application_connector.runtime.liveness import Liveness
from application_connector.runtime.serving import serve_probes_and_metrics
from application_connector.runtime.settings import Settings
from application_connector.runtime.signals import until_terminated

logger = logging.getLogger(__name__)

# Not the Deployment: its pod outlives it, and would make the Lease again. Without this Role it cannot.
LEASE_OWNER = kinds.ROLE.named("application-connector-leader-election-role", names.NAMESPACE)


class Manager:
    def __init__(
        self, credentials: Credentials, kopf_credentials: Credentials, settings: Settings, leader_elect: bool
    ) -> None:
        self._settings = settings
        self._metrics = Metrics()
        self._renderer = Renderer(Helm(deadline=settings.helm_seconds), default_images_from(os.environ))
        self._worker = Worker(settings, self._metrics)
        self._cache: Cache | None = None

        # The work's requests are fenced by the Lease; those of the Lease, kopf and the probes are not.
        self._client = Client(credentials, names.FIELD_MANAGER, settings.request_seconds)
        self._unfenced = Client(credentials, names.FIELD_MANAGER, settings.request_seconds)
        self._client.on_answer = self._unfenced.on_answer = self._metrics.record_request
        self._lease = (
            Lease(self._unfenced, refs.LEASE, settings.lease_seconds, owner=LEASE_OWNER)
            if leader_elect
            else None
        )
        if self._lease:
            self._client.before_write = self._lease.require
        kopf_client = Client(kopf_credentials, names.FIELD_MANAGER, settings.request_seconds)
        kopf_client.on_answer = self._metrics.record_request
        self._triggers = Triggers(kopf_client, settings, self._worker.wake)

    async def run(self, probe_address: str, metrics_address: str) -> None:
        liveness = Liveness(self._unfenced, self._waits, self._settings.stuck_seconds)
        # /readyz only says that we run: if it waited for the Lease, a rolling upgrade would never end.
        probes = serve_probes_and_metrics(
            probe_address, metrics_address, self._metrics.registry, liveness.problem
        )
        async with self._client, self._unfenced, probes:
            logger.info("Starting version %s against %s", __version__, self._client.credentials.server)
            with self._triggers.running():
                await until_terminated(self._lease.lead(self._work) if self._lease else self._work())

    async def _work(self) -> None:
        """Starts from nothing, since another leader may have been at work."""
        self._metrics.set_leading(True)
        try:
            async with Cache(
                self._client, self._worker.wake, trim, self._settings.watch_seconds
            ) as self._cache:
                await self._worker.run(
                    Reconciler(
                        self._client, self._cache, self._renderer, self._metrics.record_status
                    ).reconcile_all
                )
        finally:
            self._metrics.set_leading(False)

    def _waits(self) -> dict[str, float]:
        watches = self._cache.watches if self._cache else []
        heard = {str(watch.scope): watch.heard_at for watch in watches}
        heard[refs.CONNECTOR.crd_name] = self._triggers.heard_at
        # A sound watch may hear nothing for as long as its request lasts.
        waits = {f"The watch on {what}": at + self._settings.watch_seconds for what, at in heard.items()}
        if self._worker.busy_since is not None:
            waits["The running pass"] = self._worker.busy_since
        return waits

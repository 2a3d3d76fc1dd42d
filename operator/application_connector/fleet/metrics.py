"""The Prometheus metrics of the hub controller and of a syncer."""

import time
from collections.abc import Mapping

from prometheus_client import CollectorRegistry, Counter, Gauge, ProcessCollector

from application_connector import __version__

DOWN, UP = "down", "up"
"""From the hub towards a cluster, and back."""

_PREFIX = "application_connector_fleet_"


class FleetMetrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self._contact_at = time.monotonic()
        name, labels = f"{_PREFIX}operations_total", ("direction", "operation")
        self._operations = Counter(name, "Writes, by direction.", labels, registry=self.registry)
        self.clusters = self._gauge("clusters", "Clusters by state; a syncer counts only its own.", "state")
        self.items = self._gauge("items", "A syncer's settings, Applications and Secrets, by state.", "state")
        self._gauge(
            "seconds_since_hub_contact", "Since the hub last granted a request, or the start."
        ).set_function(lambda: time.monotonic() - self._contact_at)
        self._gauge("build_info", "The version.", "version").labels(__version__).set(1)

    def count(self, direction: str, operation: str) -> None:
        self._operations.labels(direction, operation).inc()

    def record_hub_answer(self, _method: str, status: int) -> None:
        if 200 <= status < 300:
            self._contact_at = time.monotonic()

    def _gauge(self, name: str, text: str, *labels: str) -> Gauge:
        return Gauge(_PREFIX + name, text, labels, registry=self.registry)


def set_counts(gauge: Gauge, counts: Mapping[str, int]) -> None:
    gauge.clear()
    for state, count in counts.items():
        gauge.labels(state).set(count)

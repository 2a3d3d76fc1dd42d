"""What /metrics says."""

import platform

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from application_connector import __version__
from application_connector.api.reasons import State
from application_connector.api.status import Status
from application_connector.lifecycle.reconcile.reconciler import PassResult

_PREFIX = "application_connector_"
_OUTCOMES = ("success", "retry", "error")
_PASS_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)


class Metrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self._passes = self._counter("passes_total", "Passes, by how they ended.", "outcome")
        self._duration = Histogram(
            f"{_PREFIX}pass_duration_seconds",
            "How long passes take.",
            buckets=_PASS_SECONDS,
            registry=self.registry,
        )
        self._requests = self._counter(
            "api_requests_total", "Requests to the API server; code 0 is no answer.", "method", "code"
        )
        self._repairs = self._counter("repairs_total", "Objects restored after drift.", "kind")
        self._state = self._gauge("state", "1 for the module's state, 0 for the others.", "state")
        self._conditions = self._gauge(
            "condition", "1 for each condition as it is.", "type", "status", "reason"
        )
        self._expiry = self._gauge(
            "certificate_expiry_timestamp_seconds", "When the served certificate expires.", "secret", "source"
        )
        self._leader = self._gauge("leader", "1 while this process is the one that writes.")
        self._gauge("build_info", "The operator's version.", "version", "python_version").labels(
            __version__, platform.python_version()
        ).set(1)
        for outcome in _OUTCOMES:
            self._passes.labels(outcome)

    def record_request(self, method: str, status: int) -> None:
        self._requests.labels(method, status).inc()

    def record_pass(self, result: PassResult | None, seconds: float) -> None:
        """None stands for a pass that could not even write the status."""
        self._duration.observe(seconds)
        self._passes.labels(_outcome(result)).inc()
        if result:
            for ref in result.repaired:
                self._repairs.labels(ref.kind.name).inc()
            self._show(result.status)

    def set_leading(self, is_leading: bool) -> None:
        self._leader.set(is_leading)
        self._show(None)

    def _show(self, status: Status | None) -> None:
        for gauge in (self._state, self._conditions, self._expiry):
            gauge.clear()
        if status is None:
            return
        for state in State:
            self._state.labels(state).set(state == status.state)
        for condition in status.conditions or []:
            self._conditions.labels(condition.type, condition.status, condition.reason).set(1)
        if status.tls and status.tls.not_after:
            self._expiry.labels(status.tls.secret_name, status.tls.source or "").set(
                status.tls.not_after.timestamp()
            )

    def _counter(self, name: str, text: str, *labels: str) -> Counter:
        return Counter(_PREFIX + name, text, labels, registry=self.registry)

    def _gauge(self, name: str, text: str, *labels: str) -> Gauge:
        return Gauge(_PREFIX + name, text, labels, registry=self.registry)


def _outcome(result: PassResult | None) -> str:
    if result and not result.needs_retry:
        return "success"
    is_only_waiting = result and (result.status is None or result.status.state != State.ERROR)
    return "retry" if is_only_waiting else "error"

"""What /metrics says."""

import platform

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from application_connector import __version__
from application_connector.api.reasons import State
from application_connector.api.status import Status
from application_connector.engine.changeset import ChangeSet
from application_connector.runtime.loop import Result

_PREFIX = "application_connector_"
_OUTCOMES = ("success", "retry", "error")
_PASS_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)


class Metrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        self._is_failing = False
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

    def record_status(self, status: Status | None, changes: ChangeSet) -> None:
        self._is_failing = status is not None and status.state == State.ERROR
        self._show(status)
        for entry in changes:
            if entry.is_repair:
                self._repairs.labels(entry.ref.kind.name).inc()

    def record_pass(self, result: Result | None, seconds: float) -> None:
        """None stands for a pass that could not even write the status."""
        self._duration.observe(seconds)
        if result is None or (result.needs_retry and self._is_failing):
            self._passes.labels("error").inc()
        else:
            self._passes.labels("retry" if result.needs_retry else "success").inc()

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

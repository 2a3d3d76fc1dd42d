"""What /metrics says."""

import platform
from collections.abc import Iterator

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from application_connector import __version__
from application_connector.api.clients import ClientState
from application_connector.api.problems import ProblemReason, Severity
from application_connector.api.reasons import State
from application_connector.api.status import Status
from application_connector.controller.report import Report
from application_connector.module.trust.clients import due_for_renewal
from application_connector.module.trust.plan import TrustPlan
from application_connector.runtime.loop import Result

_PREFIX = "application_connector_"
_OUTCOMES = ("success", "retry", "error")
_PASS_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)


class TrustCollector(Collector):
    """Works at each scrape and not at each pass, since there may be a thousand clients."""

    plan: TrustPlan | None = None

    def collect(self) -> Iterator[GaugeMetricFamily]:
        clients = GaugeMetricFamily(
            f"{_PREFIX}client_expiry_timestamp_seconds",
            "When an ApplicationClient that is neither revoked nor invalid expires.",
            labels=("client", "application"),
        )
        renewals = GaugeMetricFamily(
            f"{_PREFIX}client_renewal_due",
            "1 for an ApplicationClient that expires soon, or has expired and has no successor.",
            labels=("client", "application"),
        )
        cas = GaugeMetricFamily(
            f"{_PREFIX}client_ca_expiry_timestamp_seconds",
            "When the first client CA or revocation list in a Secret expires.",
            labels=("secret",),
        )
        judged = self.plan.clients if self.plan else []
        due = due_for_renewal(judged)
        for each in judged:
            if each.certificate and each.state not in (ClientState.REVOKED, ClientState.INVALID):
                labels = each.obj["metadata"]["name"], each.obj["spec"]["application"]
                clients.add_metric(labels, each.certificate.validity.not_after.timestamp())
                if labels[0] in due:
                    renewals.add_metric(labels, 1)
        for ca in self.plan.cas if self.plan else ():
            if ca.validity:
                cas.add_metric([ca.secret.name], ca.validity.not_after.timestamp())
        yield from (clients, renewals, cas)


class Metrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        self._is_failing = False
        ProcessCollector(registry=self.registry)
        self._trust = TrustCollector()
        self.registry.register(self._trust)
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
        self._problems = self._gauge(
            "application_problems", "How many Applications have a problem with this reason.", "reason"
        )
        self._leader = self._gauge("leader", "1 while this process is the one that writes.")
        self._gauge("build_info", "The operator's version.", "version", "python_version").labels(
            __version__, platform.python_version()
        ).set(1)
        for outcome in _OUTCOMES:
            self._passes.labels(outcome)

    def record_request(self, method: str, status: int) -> None:
        self._requests.labels(method, status).inc()

    def record_report(self, report: Report | None) -> None:
        """None means that no resource is served."""
        for entry in report.changes if report else ():
            if entry.is_repair:
                self._repairs.labels(entry.ref.kind.name).inc()
        status = report.status if report else None
        if report and not status:
            return
        self._is_failing = status is not None and status.state == State.ERROR
        self._show(status)
        self._trust.plan = report.trust if report else None
        self._problems.clear()
        if report and report.applications and (counts := report.applications.counts) is not None:
            for reason in ProblemReason:
                if reason.severity != Severity.NOTE:
                    self._problems.labels(reason).set(counts.get(reason, 0))

    def record_pass(self, result: Result | None, seconds: float) -> None:
        """None stands for a pass that could not even write the status."""
        self._duration.observe(seconds)
        if result is None or (result.needs_retry and self._is_failing):
            self._passes.labels("error").inc()
        else:
            self._passes.labels("retry" if result.needs_retry else "success").inc()

    def set_leading(self, is_leading: bool) -> None:
        self._leader.set(is_leading)
        self.record_report(None)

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

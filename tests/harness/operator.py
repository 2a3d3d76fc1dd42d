"""The real operator process, under a test's control."""

import itertools
import json
import signal

import urllib3
from prometheus_client.parser import text_string_to_metric_families

from application_connector.sandbox.control_plane import OperatorProcess
from tests.harness.cluster import kill
from tests.harness.waiting import TIMEOUT, eventually

_numbers = itertools.count(1)


class Operator(OperatorProcess):
    def __init__(self, cluster):
        super().__init__(cluster.plane, f"operator-{next(_numbers)}")
        self.probe_url = f"http://{self._probe_address}"
        self.metrics_url = f"http://{self._metrics_address}/metrics"
        self.child = None
        self._should_run = False
        self._kubeconfigs = {}

    def start(self, *arguments, env=None, server=None, kubeconfig=None):
        """Returns at once. `server` is the URL of a relay; `kubeconfig` replaces the ServiceAccount's."""
        assert not self.is_running, "the operator is running already"
        self.child = self.spawn(*arguments, env=env or {}, kubeconfig=kubeconfig or self.kubeconfig(server))
        self._should_run = True
        return self

    def kubeconfig(self, server=None):
        """The ServiceAccount's. Call it beforehand to `start` while the API server is down."""
        if server not in self._kubeconfigs:
            self._kubeconfigs = {server: self.write_kubeconfig(server)}
        return self._kubeconfigs[server]

    def stop(self):
        """Sends SIGTERM, and returns the exit status."""
        self.send_signal(signal.SIGTERM)
        return self.wait()

    def kill(self):
        self._should_run = False
        if self.child:
            kill(self.child)

    def restart(self, *arguments, **options):
        self.kill()
        return self.start(*arguments, **options)

    def send_signal(self, number):
        self.child.process.send_signal(number)

    def wait(self, timeout=TIMEOUT):
        """The exit status of an operator that is expected to end."""
        self._should_run = False
        return self.child.process.wait(timeout)

    @property
    def pid(self):
        return self.child.process.pid

    @property
    def is_running(self):
        return self.child is not None and self.child.is_running

    def raise_if_crashed(self):
        if self._should_run and not self.is_running:
            raise RuntimeError(f"The operator ended with {self.wait()}: {self.child.last_log_line()}")

    def log(self):
        """All that it has printed in this test, over restarts."""
        return self.child.log() if self.child else ""

    def log_records(self):
        return [json.loads(line) for line in self.log().splitlines() if line[:1] + line[-1:] == "{}"]

    def probe(self, path):
        """The HTTP status of /healthz or /readyz; None if nothing answers."""
        try:
            return urllib3.request("GET", self.probe_url + path, retries=False, timeout=5).status
        except urllib3.exceptions.HTTPError:
            return None

    def wait_until_ready(self, timeout=TIMEOUT):
        eventually(lambda: self.probe("/readyz") == 200, timeout, give_up=self.raise_if_crashed)
        return self

    def metric(self, name, **labels):
        """The sum of the samples that have this name and these labels."""
        text = urllib3.request("GET", self.metrics_url, timeout=5).data.decode()
        samples = (sample for family in text_string_to_metric_families(text) for sample in family.samples)
        return sum(s.value for s in samples if s.name == name and labels.items() <= s.labels.items())

"""Which changes of an ApplicationConnector start a pass."""

import json
import ssl
import threading
import time
from base64 import b64encode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise

import pytest

from application_connector.api import names
from application_connector.kube.objects import Kind
from application_connector.sandbox.workspace import LOOPBACK
from tests.harness.api import RefusedError
from tests.harness.waiting import eventually
from tests.helpers.controller.steps import SERVICE, wait_until_idle

PASSES = "application_connector_passes_total"


@pytest.fixture
def refusals(cluster, module):
    """When a webhook refused to create the gateway's Service, with a new message each time."""
    times = []

    class NumberingWebhook(BaseHTTPRequestHandler):
        def do_POST(self):
            review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            request = review.pop("request")
            if not request["dryRun"]:
                times.append(time.monotonic())
            verdict = {"uid": request["uid"], "allowed": False, "status": {"message": f"ticket {len(times)}"}}
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(review | {"response": verdict}).encode())

    def is_in_force():
        try:
            probe = SERVICE.kind.named("probe", names.NAMESPACE)
            cluster.apply(probe.new(spec={"ports": [{"port": 80}]}), dry_run=True)
        except RefusedError as error:
            return "ticket" in error.message
        return False

    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(cluster.plane.certificate_file, cluster.plane.key_file)
    with ThreadingHTTPServer((LOOPBACK, 0), NumberingWebhook) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        rule = {"apiGroups": [""], "apiVersions": ["v1"], "resources": ["services"], "operations": ["CREATE"]}
        webhook = {
            "name": "tickets.example.com",
            "rules": [rule],
            "sideEffects": "None",
            "admissionReviewVersions": ["v1"],
            "clientConfig": {
                "url": f"https://{LOOPBACK}:{server.server_port}",
                "caBundle": b64encode(cluster.plane.ca_file.read_bytes()).decode(),
            },
        }
        kind = Kind("admissionregistration.k8s.io", "ValidatingWebhookConfiguration")
        cluster.apply(kind.named("tickets").new(webhooks=[webhook]))
        eventually(is_in_force)
        yield times
        server.shutdown()


def test_a_refusal_that_differs_each_time_is_retried_with_back_off(cluster, operator, module, refusals):
    module.wait_until_settled()
    wait_until_idle(operator)
    passes = operator.metric(PASSES)

    cluster.delete(SERVICE)
    eventually(lambda: operator.metric(PASSES) >= passes + 7)
    pauses = [later - earlier for earlier, later in pairwise(refusals)]
    assert len(pauses) == 6
    assert all(pause >= 0.1 * 2**number for number, pause in enumerate(pauses)), pauses
    assert "ticket 7" in module.status()["description"]

    # The next retry is 6.4 s away, and an edit does not wait for it.
    module.reconcile_now()
    assert refusals[7] - refusals[6] < 6.4

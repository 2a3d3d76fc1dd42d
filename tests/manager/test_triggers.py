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
from application_connector.controller.triggers import is_own_status_write
from application_connector.kube.objects import Kind
from application_connector.sandbox.workspace import LOOPBACK
from tests.harness.api import RefusedError
from tests.harness.waiting import eventually
from tests.manager.steps import SERVICE, wait_until_idle

PASSES = "application_connector_passes_total"


def entry(manager, second, *fields):
    """Who owns these fields of the status, and when it last wrote."""
    return {
        "manager": manager,
        "operation": "Update",
        "subresource": "status",
        "time": f"2030-01-01T00:00:0{second}Z",
        "fieldsV1": {"f:status": {f"f:{field}": {} for field in fields}},
    }


def ours(second, *fields):
    return entry(names.FIELD_MANAGER, second, *fields)


def theirs(second, *fields):
    return entry("kubectl-edit", second, *fields)


def version(number, entries, spec=None, **metadata):
    of_spec = {"manager": "user", "time": "2030-01-01T00:00:09Z", "fieldsV1": {"f:spec": {}}}
    metadata |= {"resourceVersion": str(number), "managedFields": [of_spec, *entries]}
    return {"metadata": metadata, "spec": spec or {}, "status": {"a": number}}


STATUS_WRITES = {
    "our first": ([], [ours(1, "a")], True),
    "ours, later": ([ours(1, "a")], [ours(2, "a")], True),
    "ours, in the same second": ([ours(1, "a")], [ours(1, "a")], True),
    "ours, adding a field in the same second": ([ours(1, "a")], [ours(1, "a", "b")], True),
    "ours, dropping a field": ([ours(1, "a", "b")], [ours(2, "a")], True),
    "ours, taking a field back": ([ours(1, "a"), theirs(1, "b")], [ours(1, "a", "b")], True),
    "ours again, beside an older owner": (
        [ours(2, "a"), theirs(1, "b")],
        [ours(2, "a"), theirs(1, "b")],
        True,
    ),
    "their first": ([], [theirs(1, "a")], False),
    "theirs, taking a field": ([ours(1, "a", "b")], [ours(1, "b"), theirs(1, "a")], False),
    "theirs, later": ([ours(1, "b"), theirs(1, "a")], [ours(1, "b"), theirs(2, "a")], False),
    "theirs, in the same second": ([ours(1, "b"), theirs(2, "a")], [ours(1, "b"), theirs(2, "a")], False),
    "theirs, dropping a field": ([ours(1, "a", "b")], [ours(1, "a")], False),
    "theirs, dropping the status": ([ours(1, "a")], [], False),
    "nobody's": ([], [], False),
}


@pytest.mark.parametrize(("before", "after", "is_ours"), STATUS_WRITES.values(), ids=STATUS_WRITES)
def test_managed_fields_show_who_wrote_the_status(before, after, is_ours):
    assert is_own_status_write(version(1, before), version(2, after)) is is_ours


@pytest.mark.parametrize(
    "change",
    [
        {"spec": {"suspend": True}},
        {"annotations": {names.RECONCILE_ANNOTATION: "now"}},
        {"labels": {"team": "a"}},
        {"finalizers": [names.FINALIZER]},
        {"deletionTimestamp": "2030-01-01T00:00:02Z"},
    ],
    ids=lambda change: next(iter(change)),
)
def test_our_status_write_hides_no_other_change(change):
    assert not is_own_status_write(version(1, [ours(1, "a")]), version(2, [ours(2, "a")], **change))


def test_a_status_that_somebody_else_wrote_is_put_right_at_once(cluster, module):
    for change in ({"state": "Error"}, {"gatewayURL": None}, None):
        status = module.wait_until_settled()
        wait_until_idle(module.operator)
        assert cluster.patch(module.ref, {"status": change}, subresource="status").get("status") != status
        eventually(lambda: module.status()["state"] == "Ready" and module.status()["gatewayURL"])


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


@pytest.mark.slow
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

"""The API server refuses an object, once or for good."""

import json
import ssl
import tarfile
import threading
from base64 import b64encode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from application_connector.api import names
from application_connector.kube import kinds
from application_connector.kube.objects import Kind
from application_connector.module import refs
from tests.harness.api import RefusedError
from tests.harness.program import program
from tests.harness.waiting import eventually
from tests.lifecycle.scenes import ISTIO_GATEWAY, prepare

_ADMISSION = "admissionregistration.k8s.io"
_SERVICE = kinds.SERVICE.named(names.GATEWAY, names.NAMESPACE)
_ITS_CREATION = {
    "apiGroups": [""],
    "apiVersions": ["v1"],
    "resources": ["services"],
    "operations": ["CREATE"],
}


def wait_until_refused(cluster):
    def is_refused():
        try:
            cluster.apply(_SERVICE.new(spec={"ports": [{"port": 80}]}), dry_run=True)
        except RefusedError as error:
            return "not today" in error.message
        return False

    eventually(is_refused)


@pytest.fixture
def refusing_once(cluster):
    """A webhook that refuses dry runs, and the first real creation, of the gateway's Service."""
    attempts = []

    class Webhook(BaseHTTPRequestHandler):
        def do_POST(self):
            review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            request = review.pop("request")
            is_allowed = request["name"] != _SERVICE.name or bool(attempts)
            if request["name"] == _SERVICE.name and not request["dryRun"]:
                attempts.append(is_allowed)
            verdict = {"uid": request["uid"], "allowed": is_allowed, "status": {"message": "not today"}}
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(review | {"response": verdict}).encode())

    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(cluster.plane.certificate_file, cluster.plane.key_file)
    with ThreadingHTTPServer(("127.0.0.1", 0), Webhook) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        webhook = {
            "name": "once.example.com",
            "rules": [_ITS_CREATION],
            "sideEffects": "None",
            "admissionReviewVersions": ["v1"],
            "clientConfig": {
                "url": f"https://127.0.0.1:{server.server_port}",
                "caBundle": b64encode(cluster.plane.ca_file.read_bytes()).decode(),
            },
        }
        cluster.apply(
            Kind(_ADMISSION, "ValidatingWebhookConfiguration").named("once").new(webhooks=[webhook])
        )
        wait_until_refused(cluster)
        yield attempts
        server.shutdown()


def test_an_apply_that_fails_once_is_retried(cluster, operator, connector, refusing_once):
    prepare(cluster)
    connector.create()
    operator.start()

    connector.wait_for("Ready")
    assert refusing_once == [False, True]
    assert _SERVICE in cluster


def refuse(cluster, rule):
    """Returns the binding, whose deletion ends the refusal."""
    policy = {
        "matchConstraints": {"resourceRules": [rule]},
        "validations": [{"expression": "false", "message": "not today"}],
    }
    binding = Kind(_ADMISSION, "ValidatingAdmissionPolicyBinding").named("no")
    cluster.apply(Kind(_ADMISSION, "ValidatingAdmissionPolicy").named("no").new(spec=policy))
    cluster.apply(binding.new(spec={"policyName": "no", "validationActions": ["Deny"]}))
    return binding


@pytest.mark.slow
def test_a_policy_that_refuses_one_object_holds_up_no_other(cluster, operator, connector):
    binding = refuse(cluster, _ITS_CREATION | {"resourceNames": [_SERVICE.name]})
    prepare(cluster)
    wait_until_refused(cluster)
    connector.create(networkPoliciesEnabled=True)
    operator.start()

    for type_ in ("GatewayReady", "ValidatorReady", "CertificateReady"):
        connector.wait_for_condition(type_, True)
    description = connector.wait_for("Error", "ApplyObjError")["description"]
    assert f"Service kyma-system/{names.GATEWAY}" in description
    assert "not today" in description
    assert ISTIO_GATEWAY in cluster
    assert refs.RUNTIME_AGENT in cluster

    assert refs.API_SERVER_POLICY in cluster
    connector.set_spec(networkPoliciesEnabled=False)
    eventually(lambda: not cluster.list(kinds.NETWORK_POLICY))

    # No watch tells the operator of this, so only a retry can find out.
    cluster.delete(binding)
    connector.wait_for("Ready", timeout=60)


@pytest.mark.slow
def test_a_refused_status_is_told_in_one_event(cluster, module):
    status = {"apiGroups": [names.GROUP], "apiVersions": ["*"], "resources": [f"{names.PLURAL}/status"]}
    binding = refuse(cluster, status | {"operations": ["UPDATE"]})

    def is_refused():
        try:
            cluster.replace(module.get(), subresource="status", dry_run=True)
        except RefusedError as error:
            return "not today" in error.message
        return False

    eventually(is_refused)
    cluster.mark()
    module.set_spec(appGateway={"logLevel": "debug"})
    eventually(lambda: sum(write.code == 422 for write in cluster.writes()) > 3)
    [event] = module.events("StatusRefused")
    assert (event["type"], "not today" in event["message"]) == ("Warning", True)

    cluster.delete(binding)
    module.wait_for("Ready", timeout=60)


def test_a_refused_value_is_shown_nowhere(module, cluster, tmp_path):
    operation = {"op": "add", "path": "/spec/template/spec/containers/0/env", "value": {"PIN": "hunter2"}}
    module.set_spec(
        patches=[{"target": {"kind": "Deployment", "name": names.GATEWAY}, "operations": [operation]}]
    )
    status = module.wait_for("Error", "ApplyObjError")
    events = eventually(lambda: module.events("ApplyObjError"))
    program("gather", "--output", tmp_path / "all.tar.gz", on=cluster)
    with tarfile.open(tmp_path / "all.tar.gz") as archive:
        gathered = b"".join(archive.extractfile(each).read() for each in archive if each.isfile()).decode()

    for text in (
        str(status),
        str(events),
        module.operator.log(),
        program("diff", on=cluster).stdout,
        gathered,
    ):
        assert ".env: expected list" in " ".join(text.split())
        assert "hunter2" not in text

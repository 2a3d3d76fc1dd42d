"""The API server refuses an object, once or for good."""

import json
import ssl
import tarfile
import threading
from base64 import b64encode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from application_connector.api import names
from application_connector.kube.objects import Kind
from tests.harness.program import program
from tests.harness.waiting import eventually
from tests.helpers.module.refusals import _ADMISSION, _ITS_CREATION, _SERVICE, wait_until_refused
from tests.helpers.module.scenes import prepare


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

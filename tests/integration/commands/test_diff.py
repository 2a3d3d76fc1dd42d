import json

from application_connector.api import names
from application_connector.kube import kinds
from application_connector.module import refs
from tests.harness.program import program
from tests.harness.relay import Relay


def test_it_is_a_plain_unified_diff_that_writes_nothing_and_hides_secrets(module, cluster, tmp_path):
    module.operator.kill()
    served = refs.istio_secret(names.SERVED_SECRET)
    key = cluster[served]["data"]["tls.key"]
    cluster.patch(served, {"data": {"tls.key": "b3RoZXI="}})
    (file := tmp_path / "cr.json").write_text(
        json.dumps(module.ref.new(spec={"appGateway": {"logLevel": "warn"}}))
    )

    with Relay(cluster) as relay:
        kubeconfig = tmp_path / "kubeconfig"
        kubeconfig.write_text(cluster.kubeconfig.read_text().replace(cluster.url, relay.url))
        result = program("diff", "-f", file, "--kubeconfig", kubeconfig)

    assert relay.requests
    assert not any(request.is_write for request in relay.requests)
    lines = [" ".join(line.split()) for line in result.stdout.splitlines()]
    assert {"- - --logLevel=info", "+ - --logLevel=warn", '+ tls.key: "(hidden, changed)"'} <= set(lines)
    assert lines[-2:] == ["2 to update.", f"Would restart: {names.GATEWAY}."]
    assert not any(text in result.stdout for text in (key[:40], "b3RoZXI=", "\x1b"))

    manager = {
        "name": "manager",
        "image": "m:1",
        "env": [{"name": "IMAGE_COMPASS_RUNTIME_AGENT", "value": "near/a:1"}],
    }
    pod = {"metadata": {"labels": {"a": "b"}}, "spec": {"containers": [manager]}}
    spec = {"replicas": 0, "selector": {"matchLabels": {"a": "b"}}, "template": pod}
    cluster.apply(kinds.DEPLOYMENT.named(names.MANAGER, names.NAMESPACE).new(spec=spec))
    assert "image: near/a:1" in program("diff", on=cluster).stdout

    other = program("diff", "-f", "-", on=cluster, stdin=json.dumps(module.named("other").ref.new()))
    assert (other.returncode, "would be a duplicate" in other.stderr) == (2, True)

"""Each link is broken on a real API server. Ingress, sidecars, publisher and manager are stand-ins."""

from application_connector.api import names
from application_connector.module import refs
from tests.harness.program import program
from tests.helpers.commands.diagnose import MANAGER, expect, remarks


def test_an_empty_cluster_and_denied_reads(cluster):
    expect(cluster, operator="manifests", resource="There is no ApplicationConnector", istio="is missing")

    token = cluster.plane.service_account_token(names.MANAGER, names.NAMESPACE)
    result = program("diagnose", "--kubeconfig", cluster.plane.write_kubeconfig("partly", token))
    assert (result.returncode, result.stdout) == (2, "")
    [line] = result.stderr.splitlines()
    assert line.startswith("Error: ")
    assert line.endswith("grant that permission.")


def test_a_pull_secret_that_is_missing_or_of_no_use_is_named(connector, cluster):
    connector.create(images={"pullSecrets": ["absent", "opaque", "good"]})
    cluster.secret("opaque", names.NAMESPACE, password="p")
    docker = {"type": "kubernetes.io/dockerconfigjson", "stringData": {".dockerconfigjson": "{}"}}
    cluster.apply(refs.module_secret("good").new(**docker))
    labels = {"app": "a"}
    pod = {"containers": [{"name": "a", "image": "a"}], "imagePullSecrets": [{"name": "from-kyma"}, {}]}
    template = {"metadata": {"labels": labels}, "spec": pod}
    cluster.apply(
        MANAGER.new(spec={"replicas": 0, "selector": {"matchLabels": labels}, "template": template})
    )

    found = remarks(cluster)["pull-secrets"]
    assert "kyma-system/absent, a pull Secret of spec.images.pullSecrets, does not exist" in found
    assert "kyma-system/opaque, a pull Secret of spec.images.pullSecrets, has the type Opaque" in found
    assert f"kyma-system/from-kyma, a pull Secret of {MANAGER}, does not exist" in found
    assert remarks(cluster, "ok")["pull-secrets"] == "Secret kyma-system/good is a pull Secret."

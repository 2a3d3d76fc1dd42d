from application_connector import __version__
from application_connector.api import names
from application_connector.kube import kinds
from application_connector.module import refs
from tests.harness.users_data import census
from tests.harness.waiting import eventually

ACCOUNT = f"system:serviceaccount:{names.NAMESPACE}:{names.CATALOG}"


def test_it_comes_with_read_only_rights_and_goes_without_a_trace(module, cluster):
    def installed():
        return {ref for ref in census(cluster) if ref.kind != kinds.CONTROLLER_REVISION}

    def specs():
        owned = (*cluster.list(kinds.NETWORK_POLICY), *cluster.list(kinds.DEPLOYMENT))
        return {obj["metadata"]["name"]: obj["spec"] for obj in owned}

    def may(*what):
        return cluster.kubectl("auth", "can-i", *what, f"--as={ACCOUNT}", check=False).returncode == 0

    cluster.kubectl("label", "namespace", names.NAMESPACE, "pod-security.kubernetes.io/enforce=restricted")
    module.set_spec(networkPoliciesEnabled=True)
    module.wait_until_settled()
    before, specs_before = installed(), specs()

    cluster.node.fail(names.CATALOG, "ImagePullBackOff")
    module.set_spec(catalog={"enabled": True})
    assert "ImagePullBackOff" in module.wait_for_condition("CatalogReady", False, "RolloutFailed")["message"]
    cluster.node.recover()
    status = module.wait_until_settled()
    assert status["catalogURL"] == "http://application-connector-catalog.kyma-system.svc.cluster.local:8080"
    assert status["components"][-1]["image"].endswith(f"/application-connector-operator:{__version__}")
    assert {ref.kind.name for ref in installed() - before} - {"Pod", "ReplicaSet", "IPAddress"} == {
        *("ServiceAccount", "ClusterRole", "ClusterRoleBinding", "Deployment", "Service", "NetworkPolicy")
    }
    assert names.CATALOG in str(cluster[refs.API_SERVER_POLICY]["spec"]["podSelector"])
    applications = refs.APPLICATION.crd_name
    assert may("list", applications)
    assert not any([may("update", applications), may("get", "secrets", "-n", names.NAMESPACE)])

    module.set_spec(catalog={"enabled": False})
    status = module.wait_until_settled()
    eventually(lambda: installed() == before)
    assert specs() == specs_before
    assert "catalog" not in str(status).lower() + cluster[refs.INVENTORY]["data"]["objects"]

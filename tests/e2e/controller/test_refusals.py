"""The API server refuses an object, once or for good."""

from application_connector.api import names
from application_connector.kube import kinds
from application_connector.module import refs
from tests.harness.api import RefusedError
from tests.harness.waiting import eventually
from tests.helpers.module.refusals import _ITS_CREATION, _SERVICE, refuse, wait_until_refused
from tests.helpers.module.scenes import ISTIO_GATEWAY, prepare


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

"""From kubectl to the live objects, and back again."""

from application_connector.api import names
from application_connector.kube import kinds
from application_connector.kube.objects import dig
from application_connector.module import refs
from tests.harness.go_manager import install_go_release
from tests.harness.waiting import eventually
from tests.helpers.controller.fields import CERTIFICATE, FROM_SECRET, POLICY, kubectl_apply, patch

ISTIO_GATEWAY = refs.ISTIO_GATEWAY.named(names.ISTIO_GATEWAY, names.NAMESPACE)


def test_a_bad_patch_is_named_and_its_target_stays_as_it_is(connector, cluster, operator):
    noted = patch(ISTIO_GATEWAY, "/metadata/labels/team", "blue")
    limited = patch(refs.GATEWAY, "/spec/revisionHistoryLimit", 3)
    sound = [noted, patch(CERTIFICATE, "/spec/duration", "48h"), limited]
    cluster.install_cert_manager()
    kubectl_apply(connector, networkPoliciesEnabled=True, patches=sound)
    operator.start()
    connector.wait_for("Error", "IstioMissing")
    cluster.install_istio()
    connector.wait_for("Error", "DomainMissing")
    cluster.set_shoot_domain()
    connector.wait_for("Ready")
    assert cluster[ISTIO_GATEWAY]["metadata"]["labels"]["team"] == "blue"

    # The new spec would change the first two, and prune the others.
    staying = [refs.GATEWAY, ISTIO_GATEWAY, POLICY, CERTIFICATE, *refs.OWN_SECRETS]

    def live():
        found = [cluster[ref] for ref in staying]
        return [(obj["metadata"]["uid"], obj.get("spec", {}) | {"replicas": None}) for obj in found]

    before = live()
    cluster.tls_secret("mine")
    bad = [
        patch(refs.GATEWAY, "/spec/template/spec/hostNetwork", True),
        patch(ISTIO_GATEWAY, "/spec/nothing", 1, op="replace"),
        patch(POLICY, "/metadata/labels/team", "blue"),
    ]
    changes = {"appGateway": {"logLevel": "debug"}, "appConnValidator": {"logLevel": "debug"}}
    kubectl_apply(connector, tls={"secretName": "mine"}, patches=bad, **changes)
    description = connector.wait_for("Error", "InvalidSpec")["description"]
    connector.reconcile_now()
    assert f"spec.patches[0] on Deployment {names.GATEWAY} is refused" in description
    assert f"spec.patches[1] on Gateway {names.ISTIO_GATEWAY} fails" in description
    assert f"spec.patches[2] on NetworkPolicy {POLICY.name} matches nothing" in description
    assert live() == before
    assert {"name": "APP_LOG_LEVEL", "value": "debug"} in connector.container(names.VALIDATOR)["env"]
    assert len(cluster.list(kinds.NETWORK_POLICY, names.NAMESPACE)) == 1

    kubectl_apply(connector, tls={"secretName": "mine"}, patches=[patch(refs.GATEWAY, "/spec/typo", 1)])
    assert "spec.patches[0]" in connector.wait_for("Error", "ApplyObjError")["description"]

    kubectl_apply(connector, tls={"secretName": "mine"})
    assert connector.wait_for("Ready")["tls"]["secretName"] == "mine"
    eventually(lambda: POLICY not in cluster and CERTIFICATE not in cluster)


def test_a_kept_variable_is_handed_over_and_goes_when_unset(connector, cluster, operator):
    def env():
        return {each["name"]: each for each in dig(connector.container(names.GATEWAY), "env", default=[])}

    cluster.install_istio()
    cluster.set_shoot_domain()
    cluster.tls_secret(names.KYMA_SECRET)
    install_go_release(cluster, "1.3.4")
    by_hand = ["HTTPS_PROXY=http://old", "HTTP_PROXY=http://old", "NO_PROXY=.svc", "OTHER=stays"]
    cluster.kubectl("-n", names.NAMESPACE, "set", "env", f"deployment/{names.GATEWAY}", *by_hand)
    operator.start()
    connector.wait_for("Ready")
    other = {"OTHER": {"name": "OTHER", "value": "stays"}}

    # From another source, with another value, and with the same one.
    taken = [
        FROM_SECRET,
        {"name": "HTTP_PROXY", "value": "http://new"},
        {"name": "NO_PROXY", "value": ".svc"},
    ]
    connector.set_spec(appGateway={"env": taken})
    connector.wait_for("Ready")
    assert env() == other | {each["name"]: each for each in taken}

    connector.set_spec(appGateway={"env": None})
    connector.wait_for("Ready")
    assert env() == other

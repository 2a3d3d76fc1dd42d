"""From kubectl to the live objects, and back again."""

import json

import pytest

from application_connector.api import names
from application_connector.kube import kinds
from application_connector.kube.objects import dig
from application_connector.module import refs
from tests.harness.go_manager import install_go_release
from tests.harness.waiting import eventually

BLOCKS = {
    "appGateway": names.GATEWAY,
    "appConnValidator": names.VALIDATOR,
    "runtimeAgent": names.RUNTIME_AGENT,
}
POLICY = kinds.NETWORK_POLICY.named("kyma-project.io--acm-validator-allow-to-eventing", names.NAMESPACE)
CERTIFICATE = refs.CERT_MANAGER_CERTIFICATE.named(names.CERTIFICATE, names.ISTIO_NAMESPACE)
ISTIO_GATEWAY = refs.ISTIO_GATEWAY.named(names.ISTIO_GATEWAY, names.NAMESPACE)
FROM_SECRET = {"name": "HTTPS_PROXY", "valueFrom": {"secretKeyRef": {"name": "proxy", "key": "url"}}}


def kubectl_apply(connector, **spec):
    connector.cluster.kubectl("apply", "-f-", stdin=json.dumps(connector.ref.new(spec=spec)))


def patch(ref, path, value, op="add"):
    target = {"kind": ref.kind.name, "name": ref.name}
    return {"target": target, "operations": [{"op": op, "path": path, "value": value}]}


def autoscaler(name):
    return kinds.AUTOSCALER.named(name, names.NAMESPACE)


def pod_settings(block):
    return {
        "resources": {"requests": {"cpu": "0.1", "memory": "256Mi"}, "limits": {"cpu": 1}},
        "nodeSelector": {"pool": block},
        "tolerations": [{"key": block, "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 60}],
        "podLabels": {"team": block, "empty": ""},
        "podAnnotations": {"example.com/note": f"{{{{ {block} }}}}\nkey: on"},
        "env": [
            {"name": "PLAIN", "value": block},
            FROM_SECRET,
            {"name": "MAP", "valueFrom": {"configMapKeyRef": {"name": "a", "key": "b", "optional": True}}},
            {"name": "POD", "valueFrom": {"fieldRef": {"apiVersion": "v1", "fieldPath": "metadata.name"}}},
            {
                "name": "MEM",
                "valueFrom": {"resourceFieldRef": {"resource": "limits.memory", "divisor": "1Mi"}},
            },
        ],
    }


def test_every_field_reaches_the_live_objects_and_goes_when_unset(connector, cluster, operator):
    watched = [refs.GATEWAY, refs.VALIDATOR, refs.RUNTIME_AGENT, POLICY, CERTIFICATE]
    watched += [autoscaler(names.GATEWAY), autoscaler(names.VALIDATOR)]

    def live():
        return {ref: cluster[ref]["spec"] | {"replicas": None} for ref in watched}

    cluster.install_istio()
    cluster.install_cert_manager()
    cluster.set_shoot_domain()
    kubectl_apply(connector, networkPoliciesEnabled=True)
    operator.start(env={"IMAGE_CENTRAL_APPLICATION_GATEWAY": "regional.example.com/gateway:7"})
    connector.wait_for("Ready")
    before = live()
    assert connector.container(names.GATEWAY)["image"] == "regional.example.com/gateway:7"
    tag = connector.container(names.VALIDATOR)["image"].rpartition(":")[2]

    blocks = {block: pod_settings(block) for block in BLOCKS}
    blocks["appGateway"]["autoscaling"] = {"minReplicas": 3}
    blocks["appConnValidator"]["autoscaling"] = {"maxReplicas": 4, "targetCPUUtilization": 60}
    blocks["appConnValidator"]["eventingPublisherHost"] = "publisher.events:9000"
    blocks["runtimeAgent"]["image"] = "own.example.com/agent:1"
    kubectl_apply(
        connector,
        networkPoliciesEnabled=True,
        images={"registry": "mirror.example.com/kyma", "pullSecrets": ["regcred"]},
        patches=[
            patch(refs.GATEWAY, "/spec/revisionHistoryLimit", 3),
            patch(CERTIFICATE, "/spec/duration", "48h"),
        ],
        **blocks,
    )
    connector.wait_for("Ready")

    for block, name in BLOCKS.items():
        wanted, template = blocks[block], connector.deployment(name)["spec"]["template"]
        pod, container = template["spec"], connector.container(name)
        assert template["metadata"]["labels"].items() > wanted["podLabels"].items()
        assert template["metadata"]["annotations"].items() > wanted["podAnnotations"].items()
        assert (pod["nodeSelector"], pod["tolerations"]) == (wanted["nodeSelector"], wanted["tolerations"])
        assert pod["imagePullSecrets"] == [{"name": "regcred"}]
        assert container["image"] == wanted.get("image", f"mirror.example.com/kyma/{name}:{tag}")
        assert container["env"][-5:] == wanted["env"]
        assert container["resources"] == {
            "requests": {"cpu": "100m", "memory": "256Mi"},
            "limits": {"cpu": "1"} | ({} if name == names.RUNTIME_AGENT else {"memory": "256Mi"}),
        }
    for name, expected in ((names.GATEWAY, (3, 3, 80)), (names.VALIDATOR, (2, 4, 60))):
        scaling = cluster[autoscaler(name)]["spec"]
        target = scaling["metrics"][0]["resource"]["target"]["averageUtilization"]
        assert (scaling["minReplicas"], scaling["maxReplicas"], target) == expected
    assert "--eventingPublisherHost=publisher.events:9000" in connector.container(names.VALIDATOR)["args"]
    [rule] = cluster[POLICY]["spec"]["egress"]
    assert rule["to"][0]["namespaceSelector"] == {"matchLabels": {"kubernetes.io/metadata.name": "events"}}
    assert rule["ports"] == [{"port": 9000, "protocol": "TCP"}, {"port": 15008, "protocol": "TCP"}]
    assert cluster[refs.GATEWAY]["spec"]["revisionHistoryLimit"] == 3
    assert cluster[CERTIFICATE]["spec"]["duration"] == "48h"

    cluster.mark()
    connector.reconcile_now()
    assert [write for write in cluster.writes() if write.resource == "deployments"] == []

    kubectl_apply(connector, networkPoliciesEnabled=True)
    connector.wait_for("Ready")
    assert live() == before


@pytest.mark.slow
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


def test_no_priority_class_becomes_the_clusters_default(module, cluster):
    ref = kinds.PRIORITY_CLASS.named(f"{names.GATEWAY}-priority-class")
    before = cluster[ref]
    module.set_spec(patches=[patch(ref, "/globalDefault", True)])
    assert "is refused: it sets globalDefault" in module.wait_for("Error", "InvalidSpec")["description"]
    assert cluster[ref] == before


@pytest.mark.slow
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

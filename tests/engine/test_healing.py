"""Drift under the real operator. Its resync is five minutes away, so only a watch can bring a repair."""

import json
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from application_connector.api import names
from application_connector.engine.apply import substance
from application_connector.engine.health import is_rolled_out
from application_connector.engine.inventory import parse_inventory
from application_connector.kube import kinds
from application_connector.kube.objects import dig
from application_connector.module import refs
from tests.harness.waiting import eventually

ISTIO_GATEWAY = refs.ISTIO_GATEWAY.named(names.ISTIO_GATEWAY, names.NAMESPACE)
CONTAINER = "/spec/template/spec/containers/0"
ANY_RULE = {"apiGroups": [""], "resources": ["pods"], "verbs": ["get"]}
ANYBODY = {"kind": "User", "name": "mallory", "apiGroup": "rbac.authorization.k8s.io"}

# For each kind, a field that we set with another value for it, and something to add.
EDITS = {
    "ClusterRole": (("/rules/0/verbs", ["get", "patch"]), ("/rules/-", ANY_RULE)),
    "Role": (("/rules/0/verbs", ["get", "patch"]), ("/rules/-", ANY_RULE)),
    "ClusterRoleBinding": (("/subjects/0/name", "default"), ("/subjects/-", ANYBODY)),
    "RoleBinding": (("/subjects/0/name", "default"), ("/subjects/-", ANYBODY)),
    "Certificate": (("/spec/issuerRef/group", "other.example.com"), ("/spec/renewBefore", "1h")),
    "Issuer": (("/metadata/labels/kyma-project.io~1module", "other"), ("/spec/vault", {"path": "x"})),
    "ConfigMap": (("/metadata/labels/kyma-project.io~1module", "other"), ("/data/added", "x")),
    "CustomResourceDefinition": (("/spec/names/singular", "other"), ("/spec/names/categories", ["all"])),
    "Deployment": (
        (f"{CONTAINER}/image", "other:1"),
        ("/spec/template/spec/containers/-", {"name": "added", "image": "added:1"}),
    ),
    "Gateway": (("/spec/servers/0/tls/mode", "SIMPLE"), ("/spec/servers/0/hosts/-", "other.example.com")),
    "VirtualService": (("/spec/hosts/0", "other.example.com"), ("/spec/exportTo", ["*"])),
    "HorizontalPodAutoscaler": (
        ("/spec/maxReplicas", 9),
        ("/spec/behavior", {"scaleUp": {"selectPolicy": "Min"}}),
    ),
    "NetworkPolicy": (("/spec/podSelector", {}), ("/metadata/annotations", {"added": "x"})),
    "PodDisruptionBudget": (("/spec/maxUnavailable", 0), ("/metadata/annotations", {"added": "x"})),
    "PriorityClass": (("/description", "other"), ("/globalDefault", True)),
    "Secret": (("/data/tls.crt", "eA=="), ("/data/ca.crt", "eA==")),
    "Service": (("/spec/type", "NodePort"), ("/spec/ports/-", {"name": "added", "port": 99})),
    "ServiceAccount": (("/metadata/labels/app", "other"), ("/imagePullSecrets", [{"name": "added"}])),
}


def essence(obj):
    """Less what the server or a controller chooses anew for a new object."""
    if obj is None:
        return None
    obj = json.loads(json.dumps(substance(obj)))
    obj["metadata"].get("annotations", {}).pop("deployment.kubernetes.io/revision", None)
    for chosen in ("clusterIP", "clusterIPs", "replicas"):
        obj.get("spec", {}).pop(chosen, None)
    return obj


def kubectl_on(cluster, verb, ref, *arguments):
    kind = f"{ref.kind.plural}.{ref.kind.version}.{ref.kind.group}"
    return cluster.kubectl(verb, kind, ref.name, f"--namespace={ref.namespace}", *arguments)


def repairs(module):
    return [event["message"] for event in module.events("DriftRepaired")]


@pytest.mark.slow
def test_every_owned_object_returns_from_an_edit_an_addition_and_deletion(module, cluster):
    module.set_spec(networkPoliciesEnabled=True)
    module.wait_until_settled()
    issuers_own = {refs.istio_secret(names.ISSUED_SECRET), refs.istio_secret(names.OWN_CA)}
    owned = parse_inventory(cluster[refs.INVENTORY]["data"]["objects"]) - issuers_own
    owned = sorted(owned | {refs.INVENTORY, refs.ISTIO_ACCESS})
    assert {ref.kind.name for ref in owned} == EDITS.keys()
    assert len(owned) == 55

    for ref in owned:
        before = cluster[ref]

        def is_restored(ref=ref, before=before):
            assert essence(cluster.get(ref)) == essence(before)

        for path, value in EDITS[ref.kind.name]:
            patch = json.dumps([{"op": "add", "path": path, "value": value}])
            assert (
                "no change" not in kubectl_on(cluster, "patch", ref, "--type=json", f"--patch={patch}").stdout
            )
            eventually(is_restored)
        kubectl_on(cluster, "delete", ref, "--wait=false")
        eventually(lambda: dig(cluster.get(ref), "metadata", "uid") not in (None, before["metadata"]["uid"]))  # noqa: B023
        eventually(is_restored)

    def each_repair_is_told():
        told = repairs(module)
        for ref in owned:
            assert sum(f"Restored {ref} after an edit by kubectl-patch" in text for text in told) == 2, ref
            assert f"Restored {ref}, which was deleted." in told

    module.wait_for("Ready")
    eventually(each_repair_is_told)
    assert module.operator.metric("application_connector_repairs_total", kind="Service") == 2 * 3


def test_everyday_kubectl_commands_are_undone_with_writes_to_that_object_alone(module, cluster):
    before = essence(cluster[refs.GATEWAY])
    commands = [
        ("set", "env", f"deployment/{names.GATEWAY}", "ADDED=1"),
        ("set", "resources", f"deployment/{names.GATEWAY}", "--limits=memory=1Gi,ephemeral-storage=1Gi"),
        ("annotate", f"deployment/{names.GATEWAY}", "added=1"),
        ("label", f"deployment/{names.GATEWAY}", "app.kubernetes.io/managed-by-"),
        ("rollout", "pause", f"deployment/{names.GATEWAY}"),
    ]
    cluster.mark()
    for command in commands:
        cluster.kubectl(*command, f"--namespace={names.NAMESPACE}")
        eventually(lambda: essence(cluster[refs.GATEWAY]) == before)

    eventually(lambda: len(repairs(module)) == len(commands))
    assert f"containers[{names.GATEWAY}].env" in repairs(module)[0]
    bookkeeping = ("events", "applicationconnectors/status")
    written = {(each.resource, each.name) for each in cluster.writes() if each.resource not in bookkeeping}
    assert written == {("deployments", names.GATEWAY)}


def test_scaling_restarts_and_other_controllers_are_left_alone(module, cluster):
    autoscaler = kinds.AUTOSCALER.named(names.GATEWAY, names.NAMESPACE)
    owner = {"apiVersion": "v1", "kind": "Namespace", "name": names.NAMESPACE}
    owner["uid"] = cluster[kinds.NAMESPACE.named(names.NAMESPACE)]["metadata"]["uid"]
    metadata = {"finalizers": ["example.com/hold"], "ownerReferences": [owner]}
    cluster.mark()

    cluster.kubectl("-n", names.NAMESPACE, "scale", f"deployment/{names.GATEWAY}", "--replicas=3")
    cluster.kubectl("-n", names.NAMESPACE, "rollout", "restart", f"deployment/{names.GATEWAY}")
    kubectl_on(cluster, "patch", refs.GATEWAY, f"--patch={json.dumps({'metadata': metadata})}")
    cluster.patch(refs.GATEWAY, {"metadata": {"labels": {"injected": "yes"}}}, manager="some-controller")
    module.reconcile_now()
    module.wait_until_settled()
    assert {each.resource for each in cluster.writes()} <= {"events", "applicationconnectors/status"}
    assert repairs(module) == []

    # A repair of something else leaves them too.
    cluster.kubectl("-n", names.NAMESPACE, "set", "env", f"deployment/{names.GATEWAY}", "ADDED=1")
    eventually(lambda: "env" not in module.container(names.GATEWAY))
    gateway = cluster[refs.GATEWAY]
    assert "kubectl.kubernetes.io/restartedAt" in gateway["spec"]["template"]["metadata"]["annotations"]
    assert metadata.items() <= gateway["metadata"].items()
    assert gateway["metadata"]["labels"]["injected"] == "yes"

    eventually(lambda: cluster[refs.GATEWAY]["spec"]["replicas"] == 2)  # By its autoscaler.
    eventually(lambda: is_rolled_out(cluster[refs.GATEWAY]))
    module.reconcile_now()
    module.wait_until_settled()
    module.reconcile_now()  # The Events of a pass follow its status.
    cluster.mark()
    for replicas in range(20):
        cluster.patch(autoscaler, {"status": {"currentReplicas": replicas}}, subresource="status")
    module.reconcile_now()
    assert [each.resource for each in cluster.writes()] == ["applicationconnectors/status"]  # The echo.


def test_zero_replicas_come_back_and_the_agent_never_stays_at_two(module, cluster):
    cluster.configure_agent()
    eventually(lambda: cluster[refs.RUNTIME_AGENT]["spec"]["replicas"] == 1)

    for ref, scaled, restored in (
        (refs.GATEWAY, 0, 2),
        (refs.RUNTIME_AGENT, 2, 1),
        (refs.RUNTIME_AGENT, 0, 1),
    ):
        kubectl_on(cluster, "scale", ref, f"--replicas={scaled}")
        eventually(lambda: cluster[ref]["spec"]["replicas"] == restored)  # noqa: B023
    eventually(lambda: len(repairs(module)) == 3)
    assert "by kubectl" in repairs(module)[1]  # A scale to zero leaves no field manager.


def test_the_istio_gateway_goes_and_returns_though_it_has_the_go_managers_finalizer(module, cluster):
    module.operator.kill()
    uid = cluster.patch(ISTIO_GATEWAY, {"metadata": {"finalizers": [names.FINALIZER]}})["metadata"]["uid"]
    cluster.delete(ISTIO_GATEWAY)
    module.operator.start()

    eventually(lambda: cluster[ISTIO_GATEWAY]["metadata"]["uid"] != uid)
    assert "finalizers" not in cluster[ISTIO_GATEWAY]["metadata"]


def test_an_object_made_immutable_is_recreated(module, cluster):
    ref = kinds.CONFIG_MAP.named("skr-configmap", names.NAMESPACE)
    before = essence(cluster[ref])
    kubectl_on(
        cluster, "patch", ref, '--patch={"immutable": true, "data": {"is-managed-kyma-runtime": "no"}}'
    )

    eventually(lambda: essence(cluster.get(ref)) == before)
    eventually(lambda: module.events("Recreated"))


@pytest.mark.slow
@pytest.mark.parametrize("waits_for_calm", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_a_rival_controller_causes_no_hot_loop(module, cluster, waits_for_calm):
    service, stop = kinds.SERVICE.named(names.GATEWAY, names.NAMESPACE), Event()

    def undo_each_repair():
        while not stop.wait(0.01):
            cluster.patch(service, {"spec": {"selector": {"app": "rival"}}}, manager="rival-controller")

    def our_writes():
        return [each for each in cluster.writes() if each.resource == "services"]

    cluster.mark()
    with ThreadPoolExecutor(1) as pool:
        rival = pool.submit(undo_each_repair)
        try:
            description = module.wait_for("Warning", "Contested")["description"]
            assert f"rival-controller keeps changing {service}" in description
            for _ in range(10):
                module.reconcile_now()
            # Five rounds, then one each after 2, 4, 8 and 16 seconds, should these passes take that long.
            assert 5 <= len(our_writes()) <= 9
        finally:
            stop.set()
        rival.result()

    eventually(lambda: cluster[service]["spec"]["selector"]["app"] == names.GATEWAY)
    if waits_for_calm:
        module.wait_for("Ready", timeout=60)

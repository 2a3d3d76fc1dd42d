"""Drift under the real operator. Its resync is five minutes away, so only a watch can bring a repair."""

import json

from application_connector.api import names
from application_connector.engine.health import is_rolled_out
from application_connector.kube import kinds
from application_connector.module import refs
from tests.harness.waiting import eventually
from tests.helpers.engine.healing import essence, kubectl_on, repairs

ISTIO_GATEWAY = refs.ISTIO_GATEWAY.named(names.ISTIO_GATEWAY, names.NAMESPACE)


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

"""An object of the user's that has one of the module's names."""

import pytest

from application_connector.api import names
from application_connector.kube import kinds
from application_connector.kube.objects import Ref, omit
from application_connector.module import refs
from tests.harness.go_manager import install_go_release
from tests.harness.program import program
from tests.helpers.controller.steps import SERVICE, seconds
from tests.helpers.module.scenes import ISTIO_GATEWAY, prepare

SETTINGS = kinds.CONFIG_MAP.named("skr-configmap", names.NAMESPACE)
PRIORITY = kinds.PRIORITY_CLASS.named(f"{names.GATEWAY}-priority-class")


def test_it_is_a_conflict_and_is_neither_changed_nor_deleted(scene, cluster, operator):
    service = cluster.create(SERVICE.new(spec={"selector": {"app": "mine"}, "ports": [{"port": 80}]}))
    settings = cluster.create(SETTINGS.new(data={"mine": "1"}))
    operator.start(env=seconds(retry=0.5))

    description = scene.wait_for("Error", "ObjectConflict")["description"]
    assert (str(SERVICE) in description, str(SETTINGS) in description) == (True, True)
    assert scene.condition("Installed")["reason"] == "ApplyObjError"
    scene.wait_for_condition("GatewayReady", True)
    assert [cluster[SERVICE], cluster[SETTINGS]] == [service, settings]
    result = program("diff", on=cluster)
    assert (result.returncode, result.stdout.count("delete or rename it")) == (1, 2)

    cluster.delete(SERVICE)
    operator.restart()
    scene.reconcile_now()
    assert cluster[SERVICE]["spec"]["selector"]["app"] == names.GATEWAY
    assert str(SERVICE) not in scene.wait_for("Error", "ObjectConflict")["description"]

    scene.delete()
    scene.wait_until_gone()
    assert (SERVICE in cluster, cluster[SETTINGS]) == (False, settings)


def test_a_restored_copy_of_the_go_managers_object_is_taken_over(cluster, operator, connector):
    prepare(cluster)
    cluster.tls_secret(names.KYMA_SECRET)
    install_go_release(cluster, "1.2.0")
    for ref in (SETTINGS, PRIORITY, SERVICE):
        copy = omit(cluster[ref], "status")
        cluster.delete(ref)
        copy["metadata"] = omit(copy["metadata"], "uid", "resourceVersion", "managedFields")
        assert Ref.of(cluster.create(copy, manager="velero")) == ref
    operator.start()

    connector.wait_for("Ready")
    for ref in (SETTINGS, PRIORITY, SERVICE, refs.GATEWAY):
        assert names.OWNER_LABELS.items() <= cluster[ref]["metadata"]["labels"].items()


@pytest.mark.parametrize("ref", sorted(refs.OWN_SECRETS), ids=lambda ref: ref.name)
def test_no_issuer_overwrites_a_users_secret_and_no_gateway_serves_it(ref, scene, cluster, operator):
    cluster.tls_secret(ref.name, ["other.example.org"])
    theirs = cluster[ref]
    operator.start()

    assert str(ref) in scene.wait_for_condition("CertificateReady", False, "ObjectConflict")["message"]
    scene.wait_for_condition("GatewayReady", True)
    assert (ISTIO_GATEWAY in cluster, cluster[ref]) == (ref != refs.SERVED_SECRET, theirs)
    assert f"needs the name of {ref}" in program("diagnose", on=cluster).stdout

    cluster.delete(ref)
    scene.wait_for("Ready")


def test_nothing_of_ours_scales_binds_or_runs_as_a_users_object(scene, cluster, operator):
    pod = {"metadata": {"labels": {"a": "b"}}, "spec": {"containers": [{"name": "mine", "image": "a:1"}]}}
    cluster.create(refs.GATEWAY.new(spec={"selector": {"matchLabels": {"a": "b"}}, "template": pod}))
    cluster.create(kinds.SERVICE_ACCOUNT.named(names.VALIDATOR, names.NAMESPACE).new())
    operator.start()

    scene.wait_for("Error", "ObjectConflict")
    assert kinds.AUTOSCALER.named(names.GATEWAY, names.NAMESPACE) not in cluster
    assert kinds.CLUSTER_ROLE_BINDING.named(f"{names.VALIDATOR}-rolebinding") not in cluster
    assert (refs.VALIDATOR in cluster, refs.RUNTIME_AGENT in cluster) == (False, True)


def test_a_copy_of_the_inventory_is_ours_without_its_labels(module, cluster, operator):
    operator.kill()
    data = cluster[refs.INVENTORY]["data"]
    cluster.delete(refs.INVENTORY)
    cluster.create(refs.INVENTORY.new(data=data))
    operator.start()

    module.reconcile_now()
    module.wait_for("Ready")
    assert cluster[refs.INVENTORY]["metadata"]["labels"] == names.OWNER_LABELS

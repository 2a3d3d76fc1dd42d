"""An object of the user's that has one of the module's names."""

from application_connector.api import names
from application_connector.kube import kinds
from application_connector.kube.objects import Ref, omit
from application_connector.module import refs
from tests.harness.go_manager import install_go_release
from tests.harness.program import program
from tests.helpers.controller.steps import SERVICE, seconds
from tests.helpers.module.scenes import prepare

SETTINGS = kinds.CONFIG_MAP.named("skr-configmap", names.NAMESPACE)
PRIORITY = kinds.PRIORITY_CLASS.named(f"{names.GATEWAY}-priority-class")


def test_it_is_a_conflict_and_is_neither_changed_nor_deleted(scene, cluster, operator):
    service = cluster.create(SERVICE.new(spec={"selector": {"app": "mine"}, "ports": [{"port": 80}]}))
    settings = cluster.create(SETTINGS.new(data={"mine": "1"}))
    operator.start(env=seconds(retry=0.5))

    description = scene.wait_for("Error", "NameConflict")["description"]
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
    assert str(SERVICE) not in scene.wait_for("Error", "NameConflict")["description"]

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

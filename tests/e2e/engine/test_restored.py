"""Objects that a restore tool has recreated, so that their `managedFields` no longer say what is ours."""

import pytest

from application_connector.api import names
from application_connector.engine.apply import substance
from application_connector.kube import kinds
from application_connector.module import refs
from tests.harness.waiting import eventually
from tests.helpers.commands.diff import assert_it_comes_true, diff_of

OURS = {"name": "OURS", "value": "1"}
THEIRS = {"name": "THEIRS", "value": "1"}
SERVICE = kinds.SERVICE.named(names.GATEWAY, names.NAMESPACE)


def restore(cluster, ref, *, is_tracked):
    backup = substance(cluster[ref])
    backup["metadata"]["labels"]["velero.io/restore-name"] = "monday"
    for allocated in ("clusterIP", "clusterIPs"):
        backup["spec"].pop(allocated, None)
    cluster.delete(ref)
    eventually(lambda: ref not in cluster)
    cluster.create(backup, manager="velero")
    if not is_tracked:
        assert "managedFields" not in cluster.patch(ref, {"metadata": {"managedFields": [{}]}})["metadata"]


@pytest.mark.parametrize("has_run_since", [False, True], ids=["at-once", "after-a-pass"])
@pytest.mark.parametrize("is_tracked", [False, True], ids=["no-managed-fields", "owned-by-velero"])
def test_what_leaves_the_spec_leaves_a_restored_object(module, cluster, operator, is_tracked, has_run_since):
    affinity = {"op": "add", "path": "/spec/sessionAffinity", "value": "ClientIP"}
    module.set_spec(
        appGateway={"env": [OURS], "nodeSelector": {"pool": "a"}},
        patches=[{"target": {"kind": "Service", "name": SERVICE.name}, "operations": [affinity]}],
    )
    module.wait_until_settled()
    operator.kill()
    for ref in (refs.GATEWAY, SERVICE):
        restore(cluster, ref, is_tracked=is_tracked)
    cluster.patch(refs.GATEWAY, {"metadata": {"annotations": {"by": "a controller"}}}, manager="injector")
    cluster.kubectl("-n", names.NAMESPACE, "rollout", "status", f"deployment/{names.GATEWAY}")
    if has_run_since:
        assert_it_comes_true(unchanged := diff_of(module), module, operator.start)
        assert unchanged["changes"] == []
        operator.kill()
    # Without `managedFields`, nothing tells a controller's variable from ours.
    theirs = [THEIRS] if is_tracked or has_run_since else []
    for variable in theirs:
        addition = {"op": "add", "path": "/spec/template/spec/containers/0/env/-", "value": variable}
        cluster.patch(refs.GATEWAY, [addition], manager="injector")

    module.set_spec(appGateway={"env": None, "nodeSelector": None}, patches=None)
    difference = diff_of(module)
    assert difference["restarts"] == [names.GATEWAY]
    assert_it_comes_true(difference, module, operator.start)

    gateway = cluster[refs.GATEWAY]
    assert module.container(names.GATEWAY).get("env", []) == theirs
    assert "nodeSelector" not in gateway["spec"]["template"]["spec"]
    assert cluster[SERVICE]["spec"]["sessionAffinity"] == "None"
    assert gateway["metadata"]["annotations"]["by"] == "a controller"
    assert gateway["metadata"]["labels"]["velero.io/restore-name"] == "monday"
    cluster.mark()
    module.reconcile_now()
    assert {each.resource for each in cluster.writes()} <= {"events", "applicationconnectors/status"}

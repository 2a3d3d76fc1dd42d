"""Which changes of an ApplicationConnector start a pass."""

from tests.harness.waiting import eventually
from tests.helpers.controller.steps import wait_until_idle


def test_a_status_that_somebody_else_wrote_is_put_right_at_once(cluster, module):
    for change in ({"state": "Error"}, {"gatewayURL": None}, None):
        status = module.wait_until_settled()
        wait_until_idle(module.operator)
        assert cluster.patch(module.ref, {"status": change}, subresource="status").get("status") != status
        eventually(lambda: module.status()["state"] == "Ready" and module.status()["gatewayURL"])

"""The hub controller under its own account. The tests stand in for the syncers."""

from datetime import UTC, datetime

from application_connector.fleet import names
from application_connector.kube import kinds
from application_connector.kube.objects import Ref
from tests.harness.fleet import policy_ref
from tests.helpers.fleet.hub_controller import CRM, ERP, of_size, refusal

METRIC = "application_connector_fleet_"


def beat(member):
    spec = {"renewTime": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S.%fZ}", "leaseDurationSeconds": 600}
    member.on_hub().patch(names.heartbeat(member.name), {"spec": spec})


def answer(member, policy, **status):
    assignment = member.assignment(policy)
    status |= {"observedGeneration": assignment["metadata"]["generation"], "state": "Applied"}
    member.on_hub().replace(assignment | {"status": status}, subresource="status")


def test_a_policy_from_admission_through_a_restart_to_its_deletion(small_fleet):
    fleet, alpha, controller = small_fleet, small_fleet.alpha, small_fleet.controller
    controller.start()
    beat(alpha.join())
    fleet.secret("erp-oauth", key="value")
    fleet.apply_policy("base", applications=[ERP, CRM], secrets=["erp-oauth"], onRemoval="Delete")
    fleet.wait_for_policy("base", "RollingOut")
    for operation in ("assignment", "secret"):
        assert controller.metric(f"{METRIC}operations_total", direction="down", operation=operation) == 1
    assert controller.metric(f"{METRIC}operations_total", direction="up") >= 1
    assert 0 < controller.metric(f"{METRIC}seconds_since_hub_contact") < 30

    mark = fleet.hub.mark()
    controller.restart()
    # The check of the copies ends a pass.
    fleet.eventually(lambda: any(each.namespace == alpha.namespace for each in controller.requests(mark)))
    assert controller.metric(f"{METRIC}clusters", state="Unknown") == 1
    assert controller.writes(mark) == []

    assert "compassMetadata is refused" in refusal(fleet, [{"name": "a", "spec": {"compassMetadata": {}}}])
    assert "the limit is 256 KiB; split it" in fleet.eventually(lambda: refusal(fleet, of_size(257)))
    assert "the limit is 256 KiB; split it" in refusal(fleet, of_size(2000))
    assert "limit is 3145728" in refusal(fleet, of_size(3200))
    assert refusal(fleet, of_size(255)) is None

    # A restore leaves the fields with another manager.
    restored = alpha.assignment("base")
    fleet.hub.apply(Ref.of(restored).new(spec=restored["spec"]), manager="restore")
    fleet.patch_policy("base", applications=[ERP])
    fleet.wait_for_policy("base", "RollingOut")
    assert [*alpha.assignment("base")["spec"]["applications"]] == ["erp"]

    answer(alpha, "base", items=[{"item": "Application/erp", "state": "Failed", "reason": "x" * 1_000_000}])
    assert len(fleet.wait_for_policy("base", "Halted")["description"]) < 1000

    fleet.delete_policy("base")
    fleet.eventually(lambda: policy_ref("base") not in fleet.hub)
    removed = [each["item"] for each in alpha.assignment("base")["spec"]["removed"]]
    assert removed == ["Application/erp", "Secret/erp-oauth"]
    answer(alpha, "base")
    fleet.eventually(lambda: alpha.assignment("base") is None)
    assert fleet.hub.list(kinds.SECRET, alpha.namespace) == []

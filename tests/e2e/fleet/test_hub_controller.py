"""The hub controller under its own account. The tests stand in for the syncers."""

import pytest

from application_connector.fleet import names
from application_connector.fleet.crds import SIZE_GUARD_BINDING
from application_connector.kube import kinds
from application_connector.kube.objects import dig, is_terminating
from tests.harness.fleet import policy_ref
from tests.harness.relay import Relay
from tests.helpers.fleet.hub_controller import ERP, of_size, refusal


def test_without_the_guard_a_policy_near_etcds_limit_is_refused_in_its_status(small_fleet):
    fleet, alpha = small_fleet, small_fleet.alpha
    fleet.hub.delete(SIZE_GUARD_BINDING)
    fleet.controller.start()
    alpha.join()
    fleet.apply_policy("base", applications=[ERP], onRemoval="Delete")
    before = fleet.eventually(lambda: alpha.assignment("base"))
    fleet.eventually(lambda: refusal(fleet, of_size(300)) is None)
    for name in ("base", "new"):
        fleet.apply_policy(name, applications=of_size(1530))
        assert "1531 KiB, and the limit is 256 KiB" in fleet.wait_for_policy(name, "Refused")["description"]
    assert (alpha.assignment("base"), alpha.assignment("new")) == (before, None)


def test_a_cluster_that_cannot_be_written_to_holds_up_no_other(fleet):
    fleet.controller.start()
    fleet.alpha.join()
    fleet.hub.apply(names.CLUSTER.named("aaa").new(spec={"clusterUID": "without-a-namespace"}))
    fleet.apply_policy("base", applications=[ERP])
    fleet.eventually(lambda: fleet.alpha.assignment("base"))
    problem = fleet.wait_for_policy("base", "Halted")["problems"][0]
    assert problem.startswith("cannot write ConnectorAssignment connector-cluster-aaa/base")


@pytest.mark.parametrize(
    "container", [kinds.NAMESPACE.named(names.HUB_NAMESPACE), kinds.CRD.named(names.POLICY.crd_name)], ids=str
)
def test_a_policy_that_goes_with_its_container_releases_nothing(small_fleet, container):
    fleet, alpha, base = small_fleet, small_fleet.alpha, policy_ref("base")
    fleet.controller.start()
    alpha.join()
    fleet.apply_policy("base", applications=[ERP], onRemoval="Delete")
    before = fleet.eventually(lambda: alpha.assignment("base"))

    fleet.hub.delete(container)
    if container.kind == kinds.NAMESPACE:
        # At worst it is emptied in this order, with the controller's account still there.
        assert is_terminating(fleet.hub[container])
        fleet.hub.delete(base)
    fleet.eventually(lambda: base not in fleet.hub)
    assert dig(alpha.assignment("base"), "spec") == before["spec"]


@pytest.mark.parametrize(
    ("resource", "verb", "cause"),
    [
        ("connectorpolicies", "PATCH", "The hub controller cannot serve this policy"),
        ("connectorclusters", "GET", "The hub controller cannot serve this policy"),
        ("secrets", "PATCH", "cannot annotate Secret connector-fleet/login"),
    ],
)
def test_what_stops_the_controller_is_in_the_policys_status_until_it_ends(small_fleet, resource, verb, cause):
    fleet = small_fleet
    fleet.secret("login", password="first")
    fleet.apply_policy("base", secrets=["login"])

    with Relay(fleet.hub) as relay:
        with relay.answer(500, lambda each: each.method == verb and resource in each.path, message="no room"):
            fleet.controller.start(server=relay.url)
            (problem,) = fleet.eventually(lambda: dig(fleet.policy("base"), "status", "problems"))
            assert (problem.startswith(cause), "no room" in problem) == (True, True)
        fleet.eventually(lambda: fleet.wait_for_policy("base")["problems"] == [])

"""What a cluster tells its hub."""

import pytest

from application_connector.fleet.members import failure_of
from application_connector.fleet.models import AssignmentSpec, ItemState
from application_connector.fleet.sync.accepted import APPLIED, ItemResult, accept, winners
from application_connector.fleet.sync.reconciler import PassResult
from application_connector.fleet.sync.reporting import assignment_status, module_state

ERP, CRM = "Application/erp", "Application/crm"
SINCE = "2030-01-01T00:00:00Z"


def assignment(second, *applications, **fields):
    spec = {
        "revision": f"r{second}",
        "issuedAt": f"2030-01-01T00:00:0{second}Z",
        "applications": {name: {} for name in applications},
        "ids": {f"Application/{name}": "id" for name in applications},
    }
    return {"metadata": {"name": "base", "generation": second}, "spec": spec | fields}


def after(*assignments):
    held = None
    for each in assignments:
        held = accept(held, AssignmentSpec.model_validate(each["spec"]))
    return held


def connector(state="Ready", ready="True", observed=2):
    conditions = [{"type": "Ready", "status": ready, "lastTransitionTime": SINCE}]
    status = {"state": state, "observedGeneration": observed, "conditions": conditions}
    return {"metadata": {"generation": 2}, "status": status}


def pass_over(held, results=None, resource=None, **others):
    policies = {"base": held, **others}
    won = winners(policies)
    return PassResult(policies, won, dict.fromkeys(won, APPLIED) | (results or {}), resource or connector())


def states(status):
    return {item.item: item.state for item in status.items}


def test_nothing_is_said_of_a_revision_before_a_pass_has_acted_on_it():
    first, second = assignment(1, "erp"), assignment(2, "erp")

    assert assignment_status(second, after(second), pass_over(after(first)), ()) is None
    assert assignment_status(second, after(second), PassResult({}, {}, {}, connector()), ()) is None
    status = assignment_status(second, after(second), pass_over(after(second)), ())
    assert (status.applied_revision, status.observed_generation, status.state) == ("r2", 2, "Applied")


@pytest.mark.parametrize(
    ("resource", "state", "ready_since"),
    [
        (connector(), "Ready", SINCE),
        (connector("Warning"), "Warning", SINCE),
        (connector(observed=1), "Processing", None),
        (connector("Warning", ready="False"), "Warning", None),
        (connector("Error", ready="False"), "Error", None),
        ({"metadata": {"generation": 1}}, "Processing", None),
    ],
)
def test_the_module_is_ready_only_at_its_current_generation(resource, state, ready_since):
    offered = assignment(1, "erp")
    status = assignment_status(offered, after(offered), pass_over(after(offered), resource=resource), ())

    assert (status.module_state, status.ready_since) == (state, ready_since)


def test_the_cause_of_a_module_in_error_reaches_the_hub():
    offered, broken = assignment(1, "erp"), connector("Error", ready="False")
    broken["status"]["conditions"][0] |= {"reason": "RolloutFailed", "message": "No such image."}

    status = assignment_status(offered, after(offered), pass_over(after(offered), resource=broken), ())

    assert failure_of({"status": status.to_wire()}) == "the module is in Error: RolloutFailed: No such image"


def test_a_hub_with_an_earlier_value_of_a_secret_is_told_what_to_do():
    offered = assignment(1, secrets=["login", "other"])

    status = assignment_status(offered, after(offered), pass_over(after(offered)), {"login"})

    assert states(status) == {"Secret/login": "Blocked", "Secret/other": "Applied"}
    assert "put the present value into the hub's Secret" in status.items[0].reason


def test_a_cluster_without_the_module_says_so():
    assert module_state(None) == "NotInstalled"


def test_the_loser_names_the_winner_and_the_gravest_item_gives_the_state():
    offered, rival = assignment(1, "erp", "crm"), after(assignment(1, "erp", priority=1))
    failure = ItemResult(ItemState.FAILED, "x" * 9000)
    applied = pass_over(after(offered), {CRM: failure}, rival=rival)

    status = assignment_status(offered, after(offered), applied, ())

    assert (status.state, states(status)) == ("Failed", {CRM: "Failed", ERP: "Shadowed"})
    assert [len(status.items[0].reason), "rival" in status.items[1].reason] == [500, True]


def test_a_hub_that_is_behind_is_told_so_and_not_that_its_revision_is_applied():
    held = after(assignment(2, "erp", "crm"))

    status = assignment_status(assignment(1, "erp"), held, pass_over(held), ())

    assert (status.applied_revision, status.state, states(status)["Assignment"]) == (
        "r2",
        "Blocked",
        "Blocked",
    )


def test_an_item_that_the_hub_forgot_is_still_shown():
    held = after(assignment(1, "erp"), assignment(2))

    (item,) = assignment_status(assignment(2), held, pass_over(held), ()).items

    assert (item.item, "no record of its removal" in item.reason) == (ERP, True)


@pytest.mark.parametrize("released", [False, True])
def test_a_removal_that_failed_is_not_called_done(released):
    removal = assignment(2, removed=[{"item": ERP, "id": "id"}], released=released)
    held = after(assignment(1, "erp"), removal)

    stuck = assignment_status(
        removal, held, pass_over(held, {ERP: ItemResult(ItemState.FAILED, "denied")}), ()
    )
    done = assignment_status(removal, held, pass_over(held), ())

    assert (stuck.state, states(stuck)) == ("Failed", {ERP: "Failed"})
    assert (done.state, done.items) == ("Applied", [])

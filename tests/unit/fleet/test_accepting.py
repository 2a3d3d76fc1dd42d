"""What a cluster accepts from its hub, and which policy has the say."""

import random
from datetime import UTC, datetime, timedelta

import pytest

from application_connector.fleet.hub.assignments import PolicyRevision, assign, release
from application_connector.fleet.items import items_of, of_kind
from application_connector.fleet.models import AssignmentSpec, PolicySpec
from application_connector.fleet.sync.accepted import Accepted, accept, winners

ERP, CRM = "Application/erp", "Application/crm"


def at(second):
    return datetime(2030, 1, 1, tzinfo=UTC) + timedelta(seconds=second)


def offer(second, *applications, removed=(), id_="first", **fields):
    return AssignmentSpec(
        revision=f"r{second}",
        issued_at=at(second),
        applications={name: {"description": f"at {second}"} for name in applications},
        ids={f"Application/{name}": id_ for name in applications},
        removed=[{"item": item, "id": id_} for item in removed],
        **fields,
    )


def after(*offers):
    held = None
    for each in offers:
        held = accept(held, each)
    return held


def test_each_leaf_of_the_settings_is_an_item_and_a_list_is_one():
    settings = {"appGateway": {"logLevel": "debug", "resources": {}, "image": None}, "patches": [{"a": 1}]}
    items = items_of(offer(1, "erp", settings=settings, secrets=["erp"]))

    assert items == {
        "Setting/appGateway.logLevel": [["appGateway", "logLevel"], "debug"],
        "Setting/patches": [["patches"], [{"a": 1}]],
        ERP: {"description": "at 1"},
        "Secret/erp": None,
    }
    assert of_kind("Secret", items) == {"erp": None}


def test_an_item_that_is_merely_absent_stays():
    held = after(offer(1, "erp", "crm"), offer(2, "crm"))

    assert held.to_delete == []
    assert (held.items[ERP].value, held.items[ERP].is_unlisted) == ({"description": "at 1"}, True)
    assert (held.items[CRM].value, held.items[CRM].is_unlisted) == ({"description": "at 2"}, False)


def test_a_removal_is_remembered_until_the_item_is_listed_again():
    offers = [offer(1, "erp"), offer(2, removed=[ERP]), offer(3, "crm")]

    assert (after(*offers).to_delete, list(after(*offers).items)) == ([ERP], [CRM])
    assert after(*offers, offer(4, "erp", id_="second")).to_delete == []


def test_the_record_of_an_earlier_life_removes_nothing():
    held = after(offer(1, "erp", id_="second"), offer(2, removed=[ERP], id_="first"))

    assert (held.to_delete, list(held.items)) == ([], [ERP])


@pytest.mark.parametrize("second", [4, 5])
def test_an_assignment_that_is_no_newer_changes_nothing(second):
    held = after(offer(5, "erp"))

    assert accept(held, offer(second, "crm", removed=[ERP])) is held


def test_a_release_of_what_the_cluster_never_had_is_nothing_to_keep():
    assert accept(None, offer(1, removed=[ERP], released=True)) is None


def test_what_was_accepted_survives_storage():
    held = after(offer(1, "erp", "crm", secrets=["a"], settings={"a": {"b": 1}}), offer(2, removed=[ERP]))

    assert Accepted.model_validate_json(held.model_dump_json(by_alias=True)) == held


def test_the_highest_priority_wins_item_by_item_and_then_the_first_name():
    policies = {
        "c": after(offer(1, "erp", priority=5)),
        "b": after(offer(1, "erp", "crm", priority=-1)),
        "a": after(offer(1, "crm", priority=-1)),
    }

    assert winners(policies) == {ERP: "c", CRM: "a"}


def test_a_released_policy_has_no_say_and_an_unlisted_item_has_the_last():
    policies = {
        "released": after(offer(1, "erp", "crm"), offer(2, priority=9, released=True)),
        "forgetful": after(offer(1, "erp", "shop"), offer(2, priority=9)),
        "low": after(offer(1, "erp")),
    }

    assert winners(policies) == {ERP: "low", "Application/shop": "forgetful"}


def test_no_absence_replay_or_stale_record_dooms_what_the_hub_did_not_drop():
    """The hub's real assignments, on a hub that is emptied and restored, heard late, twice or never."""
    to_delete = sum(_walk(random.Random(seed)) for seed in range(150))

    assert to_delete > 100, "the walks removed too little to show anything"


def _walk(chance):
    stored, held, history, dropped, to_delete = None, None, [], set(), 0
    for second in range(40):
        step = chance.choice(["edit"] * 4 + ["hear"] * 4 + ["replay", "restore", "empty", "Keep", "Delete"])
        before = dict(stored["spec"].get("ids", {})) if stored else {}
        if step == "edit":
            listed = [{"name": name} for name in "abcd" if chance.random() < 0.6]
            stored = assign(PolicyRevision.of("p", PolicySpec(applications=listed)), "n", stored, at(second))
        elif step in ("Keep", "Delete") and stored:
            stored = release(stored, step, at(second))
        elif step == "restore" and history:
            stored = chance.choice(history)
        elif step == "empty":
            stored = None

        if step in ("edit", "Keep", "Delete") and stored:
            stored["metadata"]["generation"] = second
            history.append(stored)
            if step != "Keep":
                dropped |= before.items() - stored["spec"].get("ids", {}).items()

        heard = {"hear": stored, "replay": chance.choice(history or [None])}.get(step)
        if heard:
            earlier, held = held, accept(held, AssignmentSpec.model_validate(heard["spec"]))
            for item, was in (earlier.items if earlier else {}).items():
                assert (item in held.items) != (item in held.to_delete)
                if item in held.to_delete:
                    assert (item, was.id) in dropped
                    assert held.issued_at > earlier.issued_at
                    to_delete += 1
            assert not earlier or held.issued_at >= earlier.issued_at
    return to_delete

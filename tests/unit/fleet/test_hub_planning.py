"""The hub's decisions, on a clock that the test moves."""

import itertools
import json
import random
from datetime import UTC, datetime, timedelta

import pytest

from application_connector.fleet import names
from application_connector.fleet.hub.assignments import MAX_REMOVALS
from application_connector.fleet.hub.controller import trim_assignment
from application_connector.fleet.hub.planning import failure_status, plan_deletion, plan_policy
from application_connector.fleet.members import Member, members

START = datetime(2030, 1, 1, tzinfo=UTC)
SOAK = 600
CANARY = {"ring": "canary"}
FAILED = [{"item": "Application/erp", "state": "Failed", "reason": "It is invalid."}]
MODULE_IN_ERROR = {
    "moduleState": "Error",
    "items": [{"item": "Module", "state": "Failed", "reason": "RolloutFailed: No such image."}],
}


class Hub:
    """One policy, with each plan stored as the controller would. Nothing else lasts between two plans."""

    def __init__(self, **spec):
        self.now, self.assignments, self.heard_at = START, {}, {}
        self.labels = {"canary": CANARY, "main": {}}
        self.rollout = {"waves": [{"matchLabels": CANARY}], "soak": f"{SOAK}s"}
        self.spec = {"clusterSelector": {}, "rollout": self.rollout, "priority": 1} | spec
        self.policy = {"metadata": {"name": "base", "generation": 1}, "spec": self.spec}
        self._versions = itertools.count(1)

    def step(self, seconds=0):
        """The clusters that were written to."""
        self.now += timedelta(seconds=seconds)
        fleet = []
        for name, labels in self.labels.items():
            heard_at = self.heard_at.get(name, self.now)
            fleet.append(Member(name, labels, "Ready", heard_at, self.now - heard_at > timedelta(minutes=1)))
        self.plan = plan_policy(self.policy, fleet, self._trimmed(), self.now)
        self.status = self.policy["status"] = self.plan.status.to_wire()
        return self._store(self.plan.writes)

    def delete(self):
        return self._store(plan_deletion(self.policy, self._trimmed(), self.now))

    def report(self, name, **changes):
        assignment = self[name]
        assignment["metadata"]["resourceVersion"] = str(next(self._versions))
        assignment["status"] = {
            "observedGeneration": assignment["metadata"]["generation"],
            "appliedRevision": assignment["spec"]["revision"],
            "state": "Applied",
            "moduleState": "Ready",
            "readySince": "2001-01-01T00:00:00Z",
        } | changes

    def soaking(self):
        assert self.step() == ["canary"]
        self.report("canary")
        assert self.step() == []
        assert self.status["state"] == "Soaking"
        return self

    def complete(self):
        assert self.soaking().step(SOAK) == ["main"]
        self.report("main")
        assert self.step() == []
        assert self.status["state"] == "Complete"
        return self

    def removed(self, name):
        return [each["item"] for each in self[name]["spec"]["removed"]]

    def __getitem__(self, name):
        return self.assignments[names.cluster_namespace(name)]

    def _trimmed(self):
        return {namespace: trim_assignment(each) for namespace, each in self.assignments.items()}

    def _store(self, writes):
        for write in writes:
            before = self.assignments.get(write["metadata"]["namespace"], {"metadata": {"generation": 0}})
            write["metadata"]["generation"] = before["metadata"]["generation"] + 1
            write["metadata"]["resourceVersion"] = str(next(self._versions))
            self.assignments[write["metadata"]["namespace"]] = before | write
        return [each["metadata"]["namespace"].removeprefix(names.CLUSTER_NAMESPACE_PREFIX) for each in writes]


def applications(*wanted):
    return [{"name": name, "spec": {"description": name}} for name in wanted]


def test_the_soak_runs_from_when_the_hub_sees_the_canary_ready():
    hub = Hub()
    assert hub.step() == ["canary"]
    assert hub.step(10 * SOAK) == []
    assert hub.status["description"] == "Wave 1 waits for canary to be Ready."
    hub.report("canary")
    assert hub.step() == hub.step(SOAK - 1) == []
    assert not hub.plan.opens_wave
    assert hub.step(1) == ["main"]
    assert hub.plan.opens_wave
    hub.report("main", items=[{"item": "Application/erp", "state": "Overridden"}])
    assert hub.step() == []
    assert hub.status["state"] == "Complete"
    assert hub.status["clusters"] == {
        "selected": 2,
        "updated": 2,
        "ready": 2,
        "overridden": 1,
        "failed": 0,
        "silent": 0,
    }


@pytest.mark.parametrize(
    ("report", "state"),
    [
        ({"items": FAILED}, "Halted"),
        ({"items": [{"item": "Setting/x", "state": "Blocked"}]}, "Halted"),
        ({"items": [{"item": "Setting/x", "state": "OfALaterRelease"}]}, "Halted"),
        (MODULE_IN_ERROR, "Halted"),
        ({"readySince": None}, "RollingOut"),
        ({"appliedRevision": "older"}, "RollingOut"),
        ({"observedGeneration": 0}, "RollingOut"),
    ],
    ids=str,
)
def test_a_canary_that_is_not_well_holds_the_next_wave_and_then_soaks_anew(report, state):
    hub = Hub().soaking()
    hub.report("canary", **report)
    assert hub.step(SOAK) == hub.step(SOAK) == []
    assert hub.status["state"] == state
    hub.report("canary")
    assert hub.step() == hub.step(SOAK - 1) == []
    assert hub.step(1) == ["main"]


def test_a_failure_that_came_and_went_unseen_starts_the_soak_again():
    hub = Hub().soaking()
    hub.report("canary", items=FAILED)
    hub.report("canary")
    assert hub.step(SOAK) == []
    assert hub.step(SOAK) == ["main"]


def test_a_canary_that_dies_just_before_the_end_does_not_pass():
    hub = Hub().soaking()
    hub.heard_at["canary"] = hub.now + timedelta(seconds=SOAK - 1)
    assert hub.step(SOAK) == hub.step(61) == []
    assert hub.status["description"] == "Halted at wave 1, because canary is silent."


def test_a_new_revision_inherits_neither_a_soak_nor_an_open_wave():
    hub = Hub().soaking()
    hub.spec["priority"] = 2
    hub.now += timedelta(seconds=SOAK)
    assert hub.soaking().step(SOAK) == ["main"]
    hub.spec["priority"] = 1
    assert hub.soaking().step(SOAK - 1) == []


def test_each_wave_has_its_own_soak():
    hub = Hub()
    hub.labels["early"] = {"ring": "early"}
    hub.rollout["waves"].append({"matchExpressions": [{"key": "ring", "operator": "Exists"}]})
    assert hub.soaking().step(10 * SOAK) == ["early"]
    hub.report("early")
    assert hub.step() == hub.step(SOAK - 1) == []
    assert hub.step(1) == ["main"]


def test_a_canary_that_fails_after_its_soak_keeps_the_revision_from_those_who_lack_it():
    hub = Hub().soaking()
    assert hub.step(SOAK) == ["main"]
    hub.report("canary", items=FAILED)
    hub.labels["newcomer"] = {}
    assert hub.step() == []
    assert hub.status["description"].startswith("Halted at wave 1, because canary: Application/erp is Failed")
    hub.report("canary")
    assert hub.step() == ["newcomer"]


def test_a_silent_cluster_holds_up_nobody_in_its_own_wave():
    hub = Hub(rollout={})
    hub.heard_at["canary"] = START - timedelta(days=1)
    assert hub.step() == ["canary", "main"]


def test_losing_the_failed_canary_opens_nothing():
    hub = Hub().soaking()
    hub.report("canary", items=FAILED)
    del hub.labels["canary"]
    assert hub.step(SOAK) == hub.step(SOAK) == []
    assert hub.status["description"].startswith("Wave 1 matches no selected cluster")


def test_paused_hands_out_nothing():
    hub = Hub()
    hub.rollout["paused"] = True
    assert hub.step() == []
    hub.rollout["paused"] = False
    hub.soaking().rollout["paused"] = True
    assert hub.step(SOAK) == []
    assert hub.status["state"] == "Paused"
    hub.rollout["paused"] = False
    assert hub.step() == ["main"]


def test_a_pause_holds_the_release_of_a_deselected_cluster():
    hub = Hub(applications=applications("erp"), onRemoval="Delete").complete()
    hub.rollout["paused"] = True
    hub.spec["clusterSelector"] = {"matchLabels": CANARY}
    assert hub.step() == []
    assert "wait for the end of the pause" in hub.status["description"]
    hub.rollout["paused"] = False
    assert hub.step() == ["main"]


@pytest.mark.parametrize(
    ("report", "since_then"),
    [
        ({"items": FAILED}, "canary: Application/erp is Failed: It is invalid"),
        (MODULE_IN_ERROR, "canary: the module is in Error: RolloutFailed: No such image"),
        ({"readySince": None}, "canary is not Ready"),
    ],
    ids=str,
)
def test_a_finished_policy_stays_finished_and_says_what_has_broken_since(report, since_then):
    hub = Hub().complete()
    hub.report("canary", **report)
    assert hub.step() == hub.step(SOAK) == []
    assert hub.status["state"] == "Complete"
    assert hub.status["description"] == f"The rollout has finished. Since then, {since_then}."
    assert hub.status["clusters"]["ready"] == 1
    hub.report("canary")
    hub.step()
    assert hub.status["description"] == "Every selected cluster has this revision, and is Ready."


def test_a_finished_policy_does_not_hide_the_failure_of_its_next_revision():
    hub = Hub().complete()
    hub.spec["priority"] = 2
    assert hub.step() == ["canary"]
    hub.report("canary", items=FAILED)
    assert hub.step(SOAK) == []
    assert hub.status["state"] == "Halted"


@pytest.mark.parametrize(
    ("stage", "generation", "state"),
    [(Hub.soaking, 1, "Halted"), (Hub.complete, 1, "Complete"), (Hub.complete, 2, "Halted")],
)
def test_a_failure_of_the_controller_is_shown_and_loses_no_progress(stage, generation, state):
    hub = stage(Hub())
    before = hub.status
    hub.policy["metadata"]["generation"] = generation
    status = hub.policy["status"] = failure_status(hub.policy, "etcd is full")
    assert (status["state"], status["observedGeneration"]) == (state, generation)
    assert status["description"].endswith(": etcd is full.")
    assert failure_status(hub.policy, "etcd is full") == status
    assert hub.step() == []
    assert hub.status == before | {"observedGeneration": generation}


@pytest.mark.parametrize("remaining", [["erp"], []], ids=str)
def test_a_dropped_application_is_deleted_wave_by_wave(remaining):
    hub = Hub(applications=applications("crm", *remaining)).complete()
    hub.spec["applications"] = applications(*remaining)
    assert hub.soaking().step(SOAK - 1) == []
    assert (hub.removed("canary"), hub.removed("main")) == (["Application/crm"], [])
    assert hub.step(1) == ["main"]
    assert hub.removed("main") == ["Application/crm"]


def test_an_empty_wave_is_named_before_the_rollout_gets_there():
    hub = Hub()
    hub.rollout["waves"].append({"matchLabels": {"ring": "misspelt"}})
    advice = "Wave 2 matches no selected cluster; label one, or remove the wave."
    assert hub.soaking().status["problems"] == [advice]
    assert hub.step(SOAK) == []
    assert (hub.status["state"], hub.status["description"]) == ("Halted", advice)


@pytest.mark.parametrize("state", ["Overridden", "Shadowed"])
def test_a_wave_that_does_not_run_the_whole_policy_is_named_until_one_of_its_clusters_does(state):
    hub, items = Hub().complete(), [{"item": "Application/erp", "state": state}]
    for name in hub.labels:
        hub.report(name, items=items)
    hub.step()
    (problem,) = hub.status["problems"]
    assert problem.startswith(f"Wave 1 does not test Application/erp in canary, where it is {state}; let ")
    hub.labels["second"] = CANARY
    assert hub.step() == ["second"]
    hub.report("second")
    hub.step()
    assert hub.status["problems"] == []


def test_in_any_history_the_last_wave_gets_only_what_has_soaked_on_the_canary():
    chance, passed = random.Random(1), 0
    for _ in range(30):
        hub, well_since, soaked = Hub(), None, False
        hub.step()
        for _ in range(40):
            match chance.choice(["edit", "fail", "ready", "ready", "pause", "join", "wait", "wait", "wait"]):
                case "edit":
                    hub.spec["priority"] += 1
                    hub.rollout["paused"], well_since, soaked = False, None, False
                case "fail":
                    hub.report("canary", items=FAILED)
                    well_since = None
                case "ready":
                    hub.report("canary")
                    well_since = well_since or hub.now
                case "pause":
                    hub.rollout["paused"] = not hub.rollout.get("paused")
                case "join":
                    hub.labels[f"c{len(hub.labels)}"] = {}
            written = hub.step(chance.choice([0, 1, SOAK // 2, SOAK]))
            soaked |= bool(well_since and hub.now - well_since >= timedelta(seconds=SOAK))
            if set(written) - {"canary"}:
                assert soaked
                assert well_since
                passed += 1
    assert passed > 20


def test_whatever_a_cluster_reports_the_status_stays_small():
    hub = Hub().soaking()
    hub.report("canary", items=[{"item": "x" * 10**5, "state": "Failed", "reason": "y" * 10**5}] * 5)
    hub.step()
    assert hub.status["state"] == "Halted"
    assert len(json.dumps(hub.status)) < 3000
    assert len(json.dumps(trim_assignment(hub["canary"]))) < 3000


def test_a_removal_is_repeated_until_the_cluster_has_heard_it():
    hub = Hub(rollout={}, applications=applications("crm", "erp", "hr"))
    hub.step()
    first = hub["main"]["spec"]
    for remaining in (["erp", "hr"], ["hr"]):
        hub.report("canary")
        hub.spec["applications"] = applications(*remaining)
        hub.step()
    assert hub.removed("canary") == ["Application/erp"]
    assert hub["main"]["spec"]["removed"] == [
        {"item": item, "id": first["ids"][item]} for item in ("Application/crm", "Application/erp")
    ]

    hub.spec["applications"] = applications("erp", "hr")
    hub.step(-3600)
    last = hub["main"]["spec"]
    assert last["ids"]["Application/hr"] == first["ids"]["Application/hr"]
    assert last["ids"]["Application/erp"] != first["ids"]["Application/erp"]
    assert last["issuedAt"] > first["issuedAt"]


def test_removals_for_a_cluster_that_stays_away_are_bounded():
    hub = Hub(rollout={})
    for edit in range(6):
        hub.spec["applications"] = applications(*(f"a{edit}-{number}" for number in range(500)))
        hub.step()
    assert len(hub.removed("main")) == MAX_REMOVALS
    assert hub.removed("main")[0] == "Application/a0-0"


@pytest.mark.parametrize(("on_removal", "removed"), [("Keep", []), ("Delete", ["Application/erp"])])
def test_deselection_and_deletion_follow_on_removal(on_removal, removed):
    hub = Hub(rollout={}, applications=applications("erp"), onRemoval=on_removal)
    hub.step()
    hub.spec["clusterSelector"] = {"matchLabels": CANARY}
    assert hub.step() == ["main"]
    assert hub.step() == []
    assert hub.delete() == ["canary"]
    for name in hub.labels:
        assert hub[name]["spec"]["released"]
        assert hub.removed(name) == removed


def test_a_missing_cluster_record_or_a_refused_policy_removes_nothing():
    hub = Hub(rollout={}, applications=applications("erp"), onRemoval="Delete")
    hub.step()
    del hub.labels["main"]
    assert hub.step() == []
    hub.spec["applications"] = [{"name": "crm", "spec": {"description": "x" * 300_000}}]
    assert hub.step() == []
    assert hub.status["state"] == "Refused"
    assert "holds 294 KiB, and the limit is 256 KiB" in hub.status["description"]


def test_an_omitted_selector_selects_nothing():
    hub = Hub()
    del hub.spec["clusterSelector"]
    assert hub.step() == []
    assert hub.status["description"] == "The policy selects no cluster."


@pytest.mark.parametrize(
    ("stamped", "reported", "state"),
    [
        ("2029-12-31T23:59:00Z", "Ready", "Ready"),
        ("2029-12-31T23:59:00Z", "anything else", "Unknown"),
        ("2029-12-31T23:58:59Z", "Ready", "Silent"),
        ("2031-01-01T00:00:00Z", "Ready", "Silent"),
        ("9999-12-31T23:59:59Z", "Ready", "Silent"),
        ("0000-01-01T00:00:00Z", "Ready", "Silent"),
        (None, "Ready", "Silent"),
    ],
)
def test_a_heartbeat_counts_by_the_hubs_stamp(stamped, reported, state):
    lease = names.heartbeat("one").new(spec={"renewTime": "2040-01-01T00:00:00Z", "leaseDurationSeconds": 60})
    lease["metadata"]["managedFields"] = [
        {"time": stamped, "fieldsV1": {"f:spec": {"f:renewTime": {}}}},
        {"time": "2030-01-01T00:00:00Z", "fieldsV1": {"f:metadata": {"f:labels": {}}}},
    ]
    records = [names.CLUSTER.named(name).new(status={"moduleState": reported}) for name in ("one", "two")]
    assert [member.state for member in members(records, [lease], START)] == [state, "Silent"]

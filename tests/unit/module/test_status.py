"""How conditions fold into a status, and which resource gets served."""

from datetime import UTC, datetime, timedelta
from itertools import permutations

import pytest

from application_connector.api import names
from application_connector.api.reasons import ConditionType as Type
from application_connector.api.reasons import Reason, State
from application_connector.module import refs
from application_connector.module.conditions import Condition, failed, fine, waiting, warning
from application_connector.module.events import transitions
from application_connector.module.served import choose_served
from application_connector.module.status import compose_status, summarize

NOW = datetime(2030, 1, 1, tzinfo=UTC)
LATER = NOW + timedelta(hours=1)
SERVING = fine(Type.GATEWAY, "serving")
ROLLING = waiting(Type.GATEWAY, Reason.ROLLING_OUT, "rolling")
CRASHING = failed(Type.VALIDATOR, Reason.ROLLOUT_FAILED, "crashing")
NO_ISTIO = failed(Type.ISTIO, Reason.ISTIO_MISSING, "no Istio")
AGENT_OFF = Condition(Type.RUNTIME_AGENT, False, Reason.NOT_CONFIGURED, "off")
EXPIRING = Condition(Type.CERTIFICATE, True, Reason.EXPIRING, "expiring", State.WARNING)
CONTESTED = warning(Type.READY, Reason.CONTESTED, "contested")
SUSPENDED = warning(Type.READY, Reason.SUSPENDED, "suspended")
INVALID = failed(Type.READY, Reason.INVALID_SPEC, "invalid")
BLOCKED = warning(Type.READY, Reason.DELETION_BLOCKED, "blocked")


def connector(after=None):
    return {"metadata": {"generation": 1}} | ({"status": after.to_wire()} if after else {})


def compose(*judged, now=NOW, after=None, details={}, revision=None, is_installed=False):  # noqa: B006
    summary = summarize(list(judged), is_installed=is_installed)
    return compose_status(connector(after), summary, details, revision, now)


def conditions(status):
    return {each.type: f"{each.status} {each.reason}" for each in status.conditions}


@pytest.mark.parametrize(
    ("judged", "state", "ready", "installed"),
    [
        ([SERVING, AGENT_OFF], "Ready", "True Ready", "True Verified"),
        ([ROLLING, EXPIRING], "Processing", "False RollingOut", "Unknown Verification"),
        ([ROLLING, CRASHING], "Error", "False RolloutFailed", "False VerificationErr"),
        ([CRASHING, NO_ISTIO], "Error", "False IstioMissing", "False ApplyObjError"),
        ([SERVING, EXPIRING], "Warning", "True Ready", "True Verified"),
        ([SERVING, CONTESTED], "Warning", "False Contested", "True Verified"),
        ([CRASHING, CONTESTED], "Error", "False RolloutFailed", "False VerificationErr"),
        ([CRASHING, SUSPENDED], "Warning", "False Suspended", "Unknown Initialized"),
        ([CRASHING, BLOCKED], "Warning", "False DeletionBlocked", "False VerificationErr"),
    ],
)
def test_the_gravest_condition_decides(judged, state, ready, installed):
    status = compose(*judged)
    assert (status.state, conditions(status)["Ready"], conditions(status)["Installed"]) == (
        state,
        ready,
        installed,
    )


@pytest.mark.parametrize(
    ("judged", "ready", "installed", "words"),
    [
        ([BLOCKED], "DeletionBlocked", "True Verified", "is applied"),
        ([BLOCKED, INVALID], "DeletionBlocked", "False ApplyObjError", "invalid"),
        ([BLOCKED, SUSPENDED], "DeletionBlocked", "Unknown Deletion", "suspended"),
        ([SUSPENDED, SERVING], "Suspended", "True Verified", "not compared"),
        ([SUSPENDED, CRASHING], "Suspended", "False VerificationErr", "crashing"),
        ([SUSPENDED, INVALID], "Suspended", "False ApplyObjError", "invalid"),
    ],
)
def test_what_blocks_a_pass_hides_no_problem_and_claims_no_work(judged, ready, installed, words):
    status = compose(*judged, is_installed=True)
    assert (status.state, conditions(status)["Ready"]) == ("Warning", f"False {ready}")
    assert conditions(status)["Installed"] == installed
    assert words in status.conditions[1].message


def test_the_same_conditions_give_the_same_status_later():
    first = compose(SERVING, revision="a")
    assert compose(SERVING, revision="a", after=first, now=LATER).to_wire() == first.to_wire()


def test_only_a_changed_condition_gets_a_new_time_and_an_event():
    before = compose(SERVING, fine(Type.VALIDATOR, "serving"))
    after = compose(SERVING, CRASHING, after=before, now=LATER)

    changed = ["Ready", "Installed", "ValidatorReady"]
    assert [each.type for each in after.conditions if each.last_transition_time == LATER] == changed
    events = transitions(connector(before), summarize([SERVING, CRASHING], is_installed=True))
    assert [each.message.split()[0] for each in events if each.is_warning] == changed


def test_a_pass_that_was_cut_short_keeps_what_it_did_not_judge():
    before = compose(SERVING, details={"domain_name": "example.com"})
    cut_short, whole = (compose(CRASHING, after=before, details=each) for each in (None, {}))
    assert (cut_short.domain_name, conditions(cut_short)["GatewayReady"]) == ("example.com", "True Ready")
    assert (whole.domain_name, conditions(whole).get("GatewayReady")) == (None, None)


def test_history_holds_the_last_five_distinct_revisions():
    status = None
    for revision in "abcdefd":
        status = compose(SERVING, revision=revision, after=status)
    assert [entry.revision for entry in status.history] == list("dfecb")


@pytest.mark.parametrize(
    ("first", "then", "outcome"),
    [
        (ROLLING, SERVING, "Ready"),
        (ROLLING, CRASHING, "Error"),
        (CRASHING, SERVING, "Ready"),
        (CRASHING, ROLLING, "Error"),
        (EXPIRING, ROLLING, "Warning"),
        (SERVING, ROLLING, "Ready"),
        (SERVING, NO_ISTIO, "Ready"),
    ],
)
def test_the_outcome_of_a_revision_is_that_of_its_own_rollout(first, then, outcome):
    status = compose(then, revision="a", after=compose(first, revision="a"))
    status = compose(ROLLING, revision="b", after=status)
    assert [each.outcome for each in status.history] == ["Processing", outcome]


def resource(name, day, namespace=names.NAMESPACE, served="", **metadata):
    obj = refs.CONNECTOR.named(name, namespace).new(status={"served": served})
    obj["metadata"] |= {"creationTimestamp": f"2030-01-0{day}T00:00:00Z", **metadata}
    return obj


OURS = {"finalizers": [names.FINALIZER]}
GOING = {"deletionTimestamp": "2030-02-01T00:00:00Z"}


@pytest.mark.parametrize(
    ("winner", "loser"),
    [
        (resource("older", 1), resource("a", 2)),
        (resource("served", 2, served="True"), resource("older", 1)),
        (resource("begun", 1, **OURS), resource("a", 1)),
        (resource("a", 1), resource("b", 1)),
        (resource("here", 2), resource("elsewhere", 1, "default", served="True")),
        (resource("uninstalling", 2, served="True", **OURS, **GOING), resource("next", 1)),
        (resource("next", 2), resource("uninstalled", 1, served="True", finalizers=["a.b/c"], **GOING)),
    ],
    ids=lambda each: each["metadata"]["name"],
)
def test_election_does_not_depend_on_the_order(winner, loser):
    assert [choose_served(list(each))[0] for each in permutations([winner, loser])] == [winner, winner]

"""When a Deployment counts as rolled out, and why one fails."""

import pytest

from application_connector.engine.health import find_failure, is_rolled_out
from application_connector.engine.rollouts import RolloutJudge
from application_connector.module import refs


def why_it_fails(deployment, pods):
    failure = find_failure(deployment, pods)
    return failure.detail if failure else ""


def deployment(total=2, updated=2, available=2, *, observed=1, image="a", conditions=()):
    obj = refs.GATEWAY.new(
        spec={"replicas": 2, "selector": {"matchLabels": {"app": "a"}}, "template": {"image": image}},
        status={
            "observedGeneration": observed,
            "replicas": total,
            "updatedReplicas": updated,
            "availableReplicas": available,
            "conditions": list(conditions),
        },
    )
    obj["metadata"] |= {"generation": 1, "uid": "1"}
    return obj


def pod(phase="Pending", conditions=(), **container):
    status = {"phase": phase, "conditions": list(conditions), "containerStatuses": [container]}
    return {"metadata": {"name": "p"}, "status": status}


def waits(reason):
    return {"waiting": {"reason": reason}}


KILLED = {"terminated": {"reason": "OOMKilled", "exitCode": 137}}
NO_ROOM = {"type": "PodScheduled", "status": "False", "reason": "Unschedulable"}
OVERDUE = {"type": "Progressing", "status": "False", "reason": "ProgressDeadlineExceeded"}
QUOTA = {"type": "ReplicaFailure", "status": "True", "reason": "FailedCreate", "message": "over quota."}


def test_rolled_out_means_observed_updated_available_and_no_old_pod():
    unfinished = [deployment(observed=0), deployment(total=3), deployment(updated=1), deployment(available=1)]
    assert is_rolled_out(deployment())
    assert not any(map(is_rolled_out, unfinished))


@pytest.mark.parametrize(
    ("conditions", "its_pod", "expected"),
    [
        ([], pod(state=waits("ContainerCreating")), ""),
        ([], pod(state=waits("ErrImagePull")), "pod p has ErrImagePull"),
        ([], pod(restartCount=1, lastState=KILLED), ""),
        (
            [],
            pod(restartCount=2, lastState=KILLED),
            "pod p has CrashLoopBackOff, last ended with OOMKilled 137",
        ),
        ([], pod("Failed", restartCount=2, lastState=KILLED), ""),
        ([], pod(conditions=[NO_ROOM]), ""),
        ([OVERDUE], pod(conditions=[NO_ROOM]), "pod p is Unschedulable"),
        ([OVERDUE], pod(), "ProgressDeadlineExceeded"),
        ([QUOTA], pod(), "FailedCreate (over quota)"),
    ],
)
def test_why_a_rollout_fails(conditions, its_pod, expected):
    assert why_it_fails(deployment(available=1, conditions=conditions), [its_pod]) == expected
    assert why_it_fails(deployment(observed=0, conditions=conditions), [its_pod]) == ""


def ended(start, end):
    return {"terminated": {"reason": "Error", "exitCode": 1, "startedAt": start, "finishedAt": end}}


LAST_MONTH = ["2026-01-01T00:00:00Z", "2026-01-01T00:00:05Z", "2026-01-01T00:00:30Z"]
TODAY = ["2026-02-01T00:00:00Z", "2026-02-01T00:00:05Z", "2026-02-01T00:00:30Z"]
RUNS_SINCE_LAST_MONTH, RUNS_AGAIN = ({"running": {"startedAt": day[2]}} for day in (LAST_MONTH, TODAY))


@pytest.mark.parametrize(
    ("state", "last_state", "is_looping"),
    [
        pytest.param(RUNS_SINCE_LAST_MONTH, ended(*LAST_MONTH[:2]), False, id="unready for a moment"),
        pytest.param(ended(LAST_MONTH[2], TODAY[1]), ended(*LAST_MONTH[:2]), False, id="a first exit"),
        pytest.param(RUNS_AGAIN, ended(LAST_MONTH[2], TODAY[1]), False, id="starting after a long run"),
        pytest.param(waits("ContainerCreating"), ended(LAST_MONTH[2], TODAY[1]), False, id="a reboot"),
        pytest.param(waits("CrashLoopBackOff"), ended(*TODAY[:2]), True, id="backing off"),
        pytest.param(RUNS_AGAIN, ended(*TODAY[:2]), True, id="running between back-offs"),
        pytest.param(ended(*TODAY[1:]), ended(*TODAY[:2]), True, id="exited between back-offs"),
        pytest.param(ended("1970-01-01T00:00:00Z", TODAY[2]), ended(None, TODAY[1]), True, id="cannot start"),
    ],
)
def test_only_a_pod_that_is_crashing_now_is_in_a_crash_loop(state, last_state, is_looping):
    unready = {"type": "Ready", "status": "False", "lastTransitionTime": TODAY[1]}
    its_pod = pod("Running", [unready], restartCount=2, state=state, lastState=last_state)
    expected = "pod p has CrashLoopBackOff, last ended with Error 1" if is_looping else ""
    assert why_it_fails(deployment(available=1), [its_pod]) == expected


async def test_a_lost_pod_is_no_rollout_while_another_serves():
    class NoPods:
        async def list(self, *_, **__):
            return []

    judge = RolloutJudge(NoPods())
    story = [
        (deployment(available=1), False),
        (deployment(), True),
        (deployment(available=1), True),
        (deployment(available=0), False),
        (deployment(updated=1, image="b"), False),
        (deployment(updated=1), False),
    ]
    assert [(await judge.judge(step)).is_done for step, _ in story] == [is_done for _, is_done in story]

"""What the status says about the Deployments."""

import pytest

from application_connector import refs
from application_connector.api import names
from application_connector.engine.changeset import Action, ChangeSet, ChangeSetEntry
from application_connector.engine.health import Rollout
from application_connector.lifecycle.facts import Unknown
from application_connector.lifecycle.workloads import (
    ObservedWorkload,
    after_changes,
    components,
    workload_conditions,
)
from tests.dashboards.test_extension import view
from tests.harness.program import program
from tests.harness.waiting import eventually


def deployment(image="a", replicas=2, uid="1", **spec):
    template = {"spec": {"containers": [{"name": names.GATEWAY, "image": image}]}}
    obj = refs.GATEWAY.new(
        spec={"replicas": replicas, "template": template, **spec}, status={"readyReplicas": 2}
    )
    obj["metadata"]["uid"] = uid
    return obj


SERVING = ObservedWorkload(deployment(), Rollout(is_done=True, updated=2))
FAILING = ObservedWorkload(deployment(), Rollout(is_done=False, has_failed=True))


@pytest.mark.parametrize(
    ("before", "action", "result", "words", "updated"),
    [
        (SERVING, Action.UNCHANGED, deployment(), "is rolled out", [2]),
        (SERVING, Action.UPDATED, deployment(revisionHistoryLimit=1), "is rolled out", [2]),
        (SERVING, Action.DEFERRED, None, "is rolled out", [2]),
        (SERVING, Action.UPDATED, deployment(image="b"), "to roll out", [0]),
        (SERVING, Action.UPDATED, deployment(replicas=3), "to roll out", [2]),
        (SERVING, Action.CREATED, deployment(uid="2"), "to roll out", [0]),
        (SERVING, Action.REPLACING, None, "to be created", [0]),
        (SERVING, Action.FAILED, None, "could not be applied", [2]),
        (FAILING, Action.FAILED, None, "is failing", [0]),
        (FAILING, Action.UPDATED, deployment(image="b"), "to roll out", [0]),
        (ObservedWorkload(None, is_missing=True), Action.CREATED, deployment(), "to roll out", [0]),
        (Unknown("refused"), Action.UPDATED, deployment(), "A read failed", []),
    ],
)
def test_what_a_pass_wrote_counts_at_once(before, action, result, words, updated):
    changes = ChangeSet((ChangeSetEntry(refs.GATEWAY, action, result=result),))
    after = after_changes({refs.GATEWAY: before}, changes)
    [condition] = workload_conditions(after, False)
    assert words in condition.message
    assert bool(condition.status) == (words == "is rolled out")
    assert [each.updated for each in components(after)] == updated


def remedy(ref, detail, container=None):
    rollout = Rollout(is_done=False, has_failed=True, detail=detail, pod="p", container=container or ref.name)
    [condition] = workload_conditions({ref: ObservedWorkload(deployment(), rollout)}, True)
    return condition.message.partition(f"{detail}; ")[2]


@pytest.mark.parametrize(
    ("detail", "words"),
    [
        (
            "pod p has ImagePullBackOff",
            "spec.appGateway.image, spec.images.registry and spec.images.pullSecrets",
        ),
        ("pod p has ErrImagePull (pull quota exceeded)", "spec.images.pullSecrets"),
        ("pod p has InvalidImageName", "spec.appGateway.image"),
        ('pod p has CreateContainerConfigError (secret "s" not found)', "spec.appGateway.env"),
        (
            "pod p has CrashLoopBackOff, last ended with OOMKilled 137",
            "memory limit in spec.appGateway.resources",
        ),
        ("pod p has CrashLoopBackOff, last ended with Error 1", "logs --previous p`"),
        ("pod p is Unschedulable (1 had untolerated taint, 2 Insufficient cpu)", "spec.appGateway.resources"),
        (
            "pod p is Unschedulable (didn't match Pod's node affinity/selector)",
            "spec.appGateway.nodeSelector",
        ),
        ("pod p is Unschedulable (3 node(s) had untolerated taint)", "spec.appGateway.tolerations"),
        ("FailedCreate (forbidden: exceeded quota: small, requested: pods=1)", "ResourceQuota"),
        ("FailedCreate (forbidden: maximum cpu usage per Container is 1)", "LimitRange"),
        ('FailedCreate (failed calling webhook "object.sidecar-injector.istio.io")', "istiod"),
        ("FailedCreate (denied by a policy)", "describe replicasets"),
        ("ProgressDeadlineExceeded", "describe pods"),
    ],
)
def test_the_remedy_fits_the_cause(detail, words):
    assert words in remedy(refs.GATEWAY, detail)


@pytest.mark.parametrize(
    ("ref", "container", "words"),
    [
        (refs.VALIDATOR, None, "spec.appConnValidator.resources"),
        (refs.RUNTIME_AGENT, None, "spec.runtimeAgent.resources"),
        (refs.CATALOG, None, "spec.patches"),
        (refs.GATEWAY, "istio-proxy", "the container istio-proxy"),
    ],
)
def test_the_remedy_names_only_a_field_that_reaches_the_container(ref, container, words):
    assert words in remedy(ref, "pod p has CrashLoopBackOff, last ended with OOMKilled 137", container)


def test_a_broken_image_is_not_green_while_old_pods_serve(module, cluster):
    def gateway():
        component = module.status()["components"][0]
        return component["ready"], component["updated"], component["desired"]

    assert gateway() == (2, 2, 2)
    module.set_spec(appGateway={"image": "example.com/gateway:broken"})
    assert "spec.appGateway.image" in module.wait_for("Error", "RolloutFailed")["description"]
    assert gateway() == (2, 0, 2)
    assert "2/2 (0 updated)" in program("status", on=cluster).stdout
    shown = view(module.get())
    assert shown["body"]["Components"][0]["Pods"] == ("2 / 2 (0 updated)", "warning")
    assert shown["health"]["Pods"] == {"Ready": 4, "Updated": 2, "Desired": 4}

    module.set_spec(appGateway={"image": None})
    eventually(lambda: gateway() == (2, 2, 2))

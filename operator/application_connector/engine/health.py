"""Whether a Deployment has rolled out, and if not, why not."""

from dataclasses import dataclass, replace
from datetime import datetime

from application_connector.kube import kinds
from application_connector.kube.client import Reader
from application_connector.kube.objects import Object, Ref, condition, dig, is_terminating, selector

_REVISION = "deployment.kubernetes.io/revision"
_STARTING = ("ContainerCreating", "PodInitializing")
_POD_COUNTS = ("replicas", "updatedReplicas", "availableReplicas")
# The kubelet resets the back-off of a container that has run for this long.
_STABLE_SECONDS = 600


@dataclass(frozen=True)
class Rollout:
    is_done: bool
    has_failed: bool = False
    detail: str = ""
    pod: str = ""
    container: str = ""
    """With `pod`, the container that fails, if one does."""
    updated: int = 0
    """How many ready pods have the current pod template."""


class RolloutJudge:
    """Remembers which pod templates have rolled out, so that scaling or losing a pod is not a rollout."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._rolled_out: dict[Ref, Object] = {}

    async def judge(self, deployment: Object) -> Rollout:
        ref, template = Ref.of(deployment), deployment["spec"]["template"]
        ready = dig(deployment, "status", "readyReplicas", default=0)
        if is_rolled_out(deployment):
            self._rolled_out[ref] = template
            return Rollout(is_done=True, updated=ready)
        if self._rolled_out.get(ref) != template:
            self._rolled_out.pop(ref, None)

        pods = await self._newest_pods(deployment) if _is_observed(deployment) else []
        # Not updatedReplicas, which also counts new pods that never start.
        newest_ready = sum(condition(pod, "Ready").get("status") == "True" for pod in pods)
        updated = ready if ref in self._rolled_out else min(ready, newest_ready)
        if failure := _failure(deployment, pods):
            return replace(failure, updated=updated)
        if ref in self._rolled_out and dig(deployment, "status", "availableReplicas"):
            return Rollout(is_done=True, updated=updated)
        return Rollout(is_done=False, detail=_unscheduled(pods), updated=updated)

    async def _newest_pods(self, deployment: Object) -> list[Object]:
        namespace, labels = (
            Ref.of(deployment).namespace,
            selector(deployment["spec"]["selector"]["matchLabels"]),
        )
        newest = {
            replica_set["metadata"]["uid"]
            for replica_set in await self._reader.list(kinds.REPLICA_SET, namespace, labels=labels)
            if _owner(replica_set) == deployment["metadata"]["uid"]
            and _revision(replica_set) == _revision(deployment)
        }
        pods = await self._reader.list(kinds.POD, namespace, labels=labels)
        return sorted((pod for pod in pods if _owner(pod) in newest and not is_terminating(pod)), key=Ref.of)


def is_rolled_out(deployment: Object) -> bool:
    counts = {dig(deployment, "status", name, default=0) for name in _POD_COUNTS}
    return _is_observed(deployment) and counts == {deployment["spec"]["replicas"]}


def why_it_fails(deployment: Object, pods: list[Object]) -> str:
    """The most telling sign that a rollout will not finish unaided; empty if there is none."""
    failure = _failure(deployment, pods)
    return failure.detail if failure else ""


def _failure(deployment: Object, pods: list[Object]) -> Rollout | None:
    if not _is_observed(deployment):
        return None
    failed = Rollout(is_done=False, has_failed=True)
    # An evicted pod stays listed long after its successor has started.
    for pod in (each for each in pods if dig(each, "status", "phase") != "Failed"):
        for container in container_statuses(pod):
            if why := _container_failure(container, pod):
                name = pod["metadata"]["name"]
                return replace(
                    failed, detail=f"pod {name} has {why}", pod=name, container=container.get("name", "")
                )
    if (refusal := condition(deployment, "ReplicaFailure")).get("status") == "True":
        return replace(failed, detail=_explained(refusal))
    if (progress := condition(deployment, "Progressing")).get("reason") == "ProgressDeadlineExceeded":
        return replace(failed, detail=_unscheduled(pods) or _explained(progress))
    return None


def container_statuses(pod: Object) -> list[Object]:
    status = pod.get("status", {})
    return [*status.get("initContainerStatuses", []), *status.get("containerStatuses", [])]


def _container_failure(container: Object, pod: Object) -> str:
    waiting = dig(container, "state", "waiting")
    if waiting and waiting.get("reason", _STARTING[0]) not in _STARTING:
        return _explained(waiting) + _last_exit(_last_run(container))
    if _is_between_back_offs(container, pod):
        return "CrashLoopBackOff" + _last_exit(_last_run(container))
    return ""


def _is_between_back_offs(container: Object, pod: Object) -> bool:
    """The kubelet says CrashLoopBackOff only during the wait, and `restartCount` never goes down."""
    if container.get("ready") or container.get("restartCount", 0) < 2:
        return False
    started, last_run = dig(container, "state", "running", "startedAt"), _last_run(container)
    was_ready_in_this_run = _seconds(started, condition(pod, "Ready").get("lastTransitionTime")) > 0
    lasted = _seconds(dig(last_run, "startedAt"), dig(last_run, "finishedAt"))
    return not was_ready_in_this_run and lasted < _STABLE_SECONDS


def _last_run(container: Object) -> Object | None:
    return dig(container, "state", "terminated") or dig(container, "lastState", "terminated") or None


def _seconds(start: str | None, end: str | None) -> float:
    # A container that could not start has the epoch as its start time.
    if not start or not end or start.startswith("1970-"):
        return 0
    return (datetime.fromisoformat(end) - datetime.fromisoformat(start)).total_seconds()


def _last_exit(terminated: Object | None) -> str:
    return (
        f", last ended with {terminated.get('reason', 'Error')} {terminated['exitCode']}"
        if terminated
        else ""
    )


def _unscheduled(pods: list[Object]) -> str:
    for pod in pods:
        if (scheduled := condition(pod, "PodScheduled")).get("status") == "False":
            return f"pod {pod['metadata']['name']} is {_explained(scheduled)}"
    return ""


def _explained(state: Object) -> str:
    reason = state.get("reason", "failing")
    return f"{reason} ({state['message'].rstrip('.')})" if state.get("message") else str(reason)


def _is_observed(deployment: Object) -> bool:
    return bool(
        dig(deployment, "status", "observedGeneration", default=0) >= deployment["metadata"]["generation"]
    )


def _revision(obj: Object) -> str:
    return str(dig(obj, "metadata", "annotations", _REVISION))


def _owner(obj: Object) -> str | None:
    owners = obj["metadata"].get("ownerReferences", [])
    return next((owner["uid"] for owner in owners if owner.get("controller")), None)

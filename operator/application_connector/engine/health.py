"""Whether a Deployment has rolled out, and if not, why not."""

from dataclasses import dataclass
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


class RolloutJudge:
    """Once a pod template has rolled out, scaling or a drained node is no rollout while a pod serves."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._rolled_out: dict[Ref, Object] = {}

    async def judge(self, deployment: Object) -> Rollout:
        ref, template = Ref.of(deployment), deployment["spec"]["template"]
        if is_rolled_out(deployment):
            self._rolled_out[ref] = template
            return Rollout(is_done=True)
        if self._rolled_out.get(ref) != template:
            self._rolled_out.pop(ref, None)

        pods = await self._newest_pods(deployment) if _is_observed(deployment) else []
        if failure := why_it_fails(deployment, pods):
            return Rollout(is_done=False, has_failed=True, detail=failure)
        if ref in self._rolled_out and dig(deployment, "status", "availableReplicas"):
            return Rollout(is_done=True)
        return Rollout(is_done=False, detail=_unscheduled(pods))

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
    if not _is_observed(deployment):
        return ""
    # An evicted pod stays listed long after its successor has started.
    for pod in (each for each in pods if dig(each, "status", "phase") != "Failed"):
        if failure := _container_failure(pod):
            return f"pod {pod['metadata']['name']} has {failure}"
    if (refusal := condition(deployment, "ReplicaFailure")).get("status") == "True":
        return _explained(refusal)
    if (progress := condition(deployment, "Progressing")).get("reason") == "ProgressDeadlineExceeded":
        return _unscheduled(pods) or _explained(progress)
    return ""


def _container_failure(pod: Object) -> str:
    status = pod.get("status", {})
    for container in status.get("initContainerStatuses", []) + status.get("containerStatuses", []):
        waiting = dig(container, "state", "waiting")
        if waiting and waiting.get("reason", _STARTING[0]) not in _STARTING:
            return _explained(waiting) + _last_exit(dig(container, "lastState", "terminated"))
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

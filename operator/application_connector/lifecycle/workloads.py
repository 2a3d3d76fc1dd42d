"""The conditions of the Deployments, and of the agent's connection to Compass."""

from application_connector import refs
from application_connector.api import names
from application_connector.api.reasons import ConditionType, Reason
from application_connector.api.status import Component
from application_connector.engine.health import RolloutJudge
from application_connector.kube.objects import Object, Ref, dig, is_terminating
from application_connector.lifecycle.conditions import Condition, failed, fine, unreadable, waiting, warning
from application_connector.lifecycle.facts import Unknown

WORKLOADS = {
    refs.GATEWAY: ConditionType.GATEWAY,
    refs.VALIDATOR: ConditionType.VALIDATOR,
    refs.RUNTIME_AGENT: ConditionType.RUNTIME_AGENT,
}
_CONDITIONS = WORKLOADS | {refs.CATALOG: ConditionType.CATALOG}
_CONNECTED = (Reason.CONNECTED, Reason.SYNCHRONIZED)
_DISCONNECTED = (
    Reason.CONNECTION_FAILED,
    Reason.MAINTENANCE_FAILED,
    Reason.SYNCHRONIZATION_FAILED,
    Reason.APPLICATION_FAILED,
    Reason.METADATA_UPDATE_FAILED,
)


def workloads_of(resource: Object | None) -> dict[Ref, ConditionType]:
    """Read from the raw spec, as the rest of it may be invalid."""
    return _CONDITIONS if dig(resource, "spec", "catalog", "enabled") is True else WORKLOADS


async def judge_workload(ref: Ref, live: Object | None, judge: RolloutJudge) -> Condition:
    type_ = _CONDITIONS[ref]
    if live is None or is_terminating(live):
        return waiting(type_, Reason.ROLLING_OUT, f"Waiting for {ref} to be created.")
    rollout = await judge.judge(live)
    if rollout.has_failed:
        remedy = f"see `kubectl -n {ref.namespace} describe pods -l app={ref.name}`"
        return failed(type_, Reason.ROLLOUT_FAILED, f"{ref} is failing: {rollout.detail}; {remedy}.")
    if not rollout.is_done:
        detail = f": {rollout.detail}" if rollout.detail else ""
        return waiting(type_, Reason.ROLLING_OUT, f"Waiting for {ref} to roll out{detail}.")
    return fine(type_, f"{ref} is rolled out.")


def why_the_agent_is_off(configured: bool | Unknown, live: Object | None) -> Condition | None:
    type_ = ConditionType.RUNTIME_AGENT
    if isinstance(configured, Unknown):
        return unreadable(type_, configured)
    # While the module stands still, the Secret may have come or gone without the agent following.
    if dig(live, "spec", "replicas") != 0:
        return None
    message = (
        "The runtime agent is off until there is a domain, and a valid spec that is not suspended."
        if configured
        else f"The runtime agent is off; to connect to Compass, create the {refs.AGENT_CONFIGURATION}."
    )
    return Condition(type_, False, Reason.NOT_CONFIGURED, message)


def component(deployment: Object) -> Component:
    name, containers = Ref.of(deployment).name, deployment["spec"]["template"]["spec"]["containers"]
    return Component(
        name=name,
        image=next((each for each in containers if each["name"] == name), containers[0])["image"],
        ready=dig(deployment, "status", "readyReplicas", default=0),
        desired=deployment["spec"]["replicas"],
    )


def judge_compass(connection: Object | Unknown | None, *, is_redacted: bool = False) -> Condition:
    """The agent's error may hold its token, so only a redacted one is quoted."""
    type_ = ConditionType.COMPASS
    if isinstance(connection, Unknown):
        return unreadable(type_, connection)
    state = dig(connection, "status", "connectionState")
    if not state:
        return Condition(type_, None, Reason.CONNECTING, "The runtime agent has not reported on Compass yet.")
    if state in _CONNECTED:
        return Condition(type_, True, Reason(state), "The runtime agent is connected to Compass.")
    error = dig(connection, "status", "connectionStatus", "error") or dig(
        connection, "status", "synchronizationStatus", "error"
    )
    said = f" ({' '.join(error.split())[:300]})" if error and is_redacted else ""
    details = "its log" if is_redacted else "`application-connector diagnose` for its error"
    return warning(
        type_,
        Reason(state) if state in _DISCONNECTED else Reason.CONNECTION_FAILED,
        f"The runtime agent reports {state}{said}; see {details}, and check the Secret "
        f"{names.AGENT_CONFIGURATION_SECRET}.",
    )

"""The condition of the runtime agent's connection to Compass."""

from contextlib import suppress
from datetime import datetime, timedelta

from application_connector.api import names
from application_connector.api.durations import whole_seconds
from application_connector.api.reasons import ConditionType, Reason
from application_connector.api.spec import RuntimeAgent
from application_connector.kube.objects import Object, dig
from application_connector.module.conditions import Condition, unreadable, warning
from application_connector.module.facts import Unknown

_CONNECTED = (Reason.CONNECTED, Reason.SYNCHRONIZED)
# Where each failed state has its error. The agent leaves old errors in the other block.
_ERROR_BLOCKS = {
    Reason.CONNECTION_FAILED: "connectionStatus",
    Reason.MAINTENANCE_FAILED: "connectionStatus",
    Reason.SYNCHRONIZATION_FAILED: "synchronizationStatus",
    Reason.APPLICATION_FAILED: "synchronizationStatus",
    Reason.METADATA_UPDATE_FAILED: "synchronizationStatus",
}
# The agent stamps these at every poll, even if nothing has changed in Compass.
_POLL_TIMES = (("connectionStatus", "lastSync"), ("synchronizationStatus", "lastAttempt"))
# The agent polls at the longer of these two intervals.
_PERIOD_VARIABLES = ("APP_CONTROLLER_SYNC_PERIOD", "APP_MINIMAL_COMPASS_SYNC_TIME")
_STALE_AFTER_PERIODS = 5


def compass_condition(
    connection: Object | Unknown | None, agent: Object | None, now: datetime, *, is_redacted: bool = False
) -> Condition:
    """The agent's error may hold its token, so only a redacted one is quoted."""
    type_ = ConditionType.COMPASS
    if isinstance(connection, Unknown):
        return unreadable(type_, connection)
    state = dig(connection, "status", "connectionState")
    if not state:
        return Condition(type_, None, Reason.CONNECTING, "The runtime agent has not reported on Compass yet.")
    if (stale_at := compass_stale_at(connection, agent)) and now >= stale_at:
        message = (
            f"The runtime agent has not polled Compass for {_STALE_AFTER_PERIODS} sync periods, so "
            "Applications may be out of date; "
            f"see `kubectl -n {names.NAMESPACE} logs deployment/{names.RUNTIME_AGENT}`."
        )
        return warning(type_, Reason.CONNECTION_STALE, message)
    if state in _CONNECTED:
        return Condition(type_, True, Reason(state), "The runtime agent is connected to Compass.")
    error = dig(connection, "status", _ERROR_BLOCKS[state], "error") if state in _ERROR_BLOCKS else None
    said = f" ({' '.join(error.split())[:300]})" if error and is_redacted else ""
    details = "its log" if is_redacted else "`application-connector diagnose` for its error"
    return warning(
        type_,
        Reason(state) if state in _ERROR_BLOCKS else Reason.CONNECTION_FAILED,
        f"The runtime agent reports {state}{said}; see {details}, and check the Secret "
        f"{names.AGENT_CONFIGURATION_SECRET}.",
    )


def compass_stale_at(connection: Object | Unknown | None, agent: Object | None) -> datetime | None:
    """When a working connection counts as stale, which may be in the past. None if it never does."""
    if isinstance(connection, Unknown) or dig(connection, "status", "connectionState") not in _CONNECTED:
        return None
    stamps = [stamp for path in _POLL_TIMES if (stamp := dig(connection, "status", *path))]
    with suppress(ValueError, OverflowError):  # No timestamp, or an unusable one.
        last_poll = max(datetime.fromisoformat(stamp.upper()) for stamp in stamps)
        return last_poll + _STALE_AFTER_PERIODS * _sync_period(agent)
    return None


def _sync_period(agent: Object | None) -> timedelta:
    periods = [
        variable.get("value", "")
        for container in dig(agent, "spec", "template", "spec", "containers", default=[])
        for variable in container.get("env", [])
        if variable["name"] in _PERIOD_VARIABLES
    ]
    try:
        return timedelta(seconds=max(map(whole_seconds, periods)))
    except ValueError:  # No Deployment, or one that was edited by hand.
        return timedelta(seconds=whole_seconds(RuntimeAgent().controller_sync_period))
